#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "trace/execution_log.hpp"
#include "trace/import/accel_sim_code.hpp"
#include "trace/import/accel_sim_header.hpp"
#include "trace/import/accel_sim_hopper.hpp"
#include "trace/import/tokens.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim {

/// Turns the instruction lines of one Accel-Sim kernel into executions.
///
/// Most of a line's text is the same at each execution. That part is decoded once, as a site. A
/// line is first compared with the one that came next last time, and seldom needs more than that.
class AccelSimLines {
 public:
  AccelSimLines(const AccelSimHeader& header, KernelWriter& kernel)
      : header_(header), kernel_(kernel) {}

  /// Makes one for another thread, which must be given a log before each warp. It leaves the kernel
  /// alone, and throws InputError at a line that would change more than the log.
  std::unique_ptr<AccelSimLines> make_follower();
  void start_warp_in(ExecutionLog& log);

  /// Reads a line from its source line or, if the file has none, its PC.
  void read(Tokens& tokens, WarpId warp);
  /// The rank in its cluster of the block whose lines follow.
  void set_rank(unsigned rank) { rank_ = rank; }
  /// Appends what is held back; needed after each warp of a grouped file.
  void flush();
  /// Completes the code, and adds notes on what the trace lacks. The launch's cluster is set first.
  void finish();

  std::uint64_t exited_threads() const { return exited_threads_; }
  /// The highest that an access to another block has named.
  unsigned highest_peer() const { return highest_peer_; }

 private:
  static constexpr std::size_t kRecentSites = 4096;
  static constexpr unsigned kStridedBits = 3;

  struct Site {
    std::uint32_t pc = 0;
    std::uint32_t source_line = 0;
    std::string text;
    AccelSimFields fields;
    bool is_generic = false;
    /// Its lines are read in full each time: Hopper's operations, markers and barriers whose
    /// number or count is in a register.
    bool is_special = false;
    LaneMask addressing_lanes = kAllLanes;
    Site* successor = nullptr;
    /// Its latest line, up to the addresses if it has any, unless that line's mask was new.
    std::string latest_text;
    LaneMask latest_mask = 0;
    Immediates immediates;
    /// Its place in the code, for each space that it has reached.
    std::array<std::optional<std::uint32_t>, 7> places;
    std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint32_t> places_by_barrier;

    bool ends_line() const { return !fields.has_addresses && !is_special; }
    bool take_latest(Tokens& tokens) const;
  };
  /// Consecutive instructions without addresses, not yet appended.
  struct Run {
    WarpId warp;
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    LaneMask mask = 0;
  };
  /// A line of LDGSTS, which may be the shared half of a pair or a global half on its own.
  struct HeldCopy {
    Site* site = nullptr;
    LaneMask mask = 0;
    LaneArray addresses{};
  };

  /// The places in the code that followers may use: by PC, source line, text and space.
  struct SharedPlaces {
    std::mutex mutex;
    std::map<std::tuple<std::uint32_t, std::uint32_t, std::string, Space>, std::uint32_t> places;
  };

  bool is_follower() const { return sink_.is_log(); }
  Site& read_site(Tokens& tokens);
  Site& read_unexpected_site(Tokens& tokens);
  [[gnu::noinline]] Site& find_site(Tokens& tokens, std::uint32_t pc, std::uint32_t source_line);
  /// The offsets last until the next call.
  LaneAddresses read_addresses(Tokens& tokens, LaneMask mask);
  [[gnu::noinline]] void read_special(Tokens& tokens, Site& site, WarpId warp);
  void append_barrier(Site& site, WarpId warp, const RegisterValues& values);
  /// False if all of its lanes are in the block's own memory.
  [[gnu::noinline]] bool append_cluster_access(Site& site, WarpId warp, const LaneAddresses& set);
  void settle_barriers();
  Immediates read_immediates(Tokens& tokens) const;
  [[gnu::noinline]] Immediates read_unusual_immediates(Tokens& tokens) const;
  std::uint32_t place_of(Site& site, Space space);
  [[gnu::noinline]] std::uint32_t find_place(const Site& site, Space space);
  [[gnu::noinline]] std::uint32_t add_to_code(const Site& site, Space space);
  void append_plain(Site& site, WarpId warp);
  void end_run();
  void append_access(Site& site, WarpId warp, LaneAddresses set);
  /// True if the line was the second of a pair, and is now appended.
  [[gnu::noinline]] bool release_copy(const Site& site, WarpId warp, const LaneAddresses& set);
  [[gnu::noinline]] void append_copy(WarpId warp, const HeldCopy& source,
                                     const LaneArray* destination);

  const AccelSimHeader& header_;
  KernelWriter& kernel_;
  ExecutionSink sink_{kernel_};
  std::shared_ptr<SharedPlaces> shared_ = std::make_shared<SharedPlaces>();
  std::unordered_multimap<std::uint32_t, Site> sites_;
  std::vector<Site*> recent_sites_ = std::vector<Site*>(kRecentSites);  ///< By PC.
  Site* previous_ = nullptr;
  LaneArray listed_{};
  std::array<LaneArray, 1U << kStridedBits> strided_{};  ///< By a hash of the stride.
  Run run_;
  std::map<WarpId, HeldCopy> held_copies_;
  HopperArguments hopper_{kernel_};
  std::optional<unsigned> rank_;
  unsigned highest_peer_ = 0;

  std::uint64_t exited_threads_ = 0;
  std::uint64_t copies_without_destination_ = 0;
};

}  // namespace gpusim
