#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "trace/import/accel_sim_code.hpp"
#include "trace/import/accel_sim_header.hpp"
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

  /// Reads a line from its source line or, if the file has none, its PC.
  void read(Tokens& tokens, WarpId warp);
  /// Appends what is held back; needed after each warp of a grouped file.
  void flush();
  /// Completes the code, and adds notes on what the trace lacks.
  void finish();

  std::uint64_t exited_threads() const { return exited_threads_; }

 private:
  static constexpr std::size_t kRecentSites = 4096;
  static constexpr unsigned kStridedBits = 3;

  struct Site {
    std::uint32_t pc = 0;
    std::uint32_t source_line = 0;
    std::string text;
    AccelSimFields fields;
    bool is_generic = false;
    LaneMask addressing_lanes = kAllLanes;
    Site* successor = nullptr;
    /// Its latest line, up to the addresses if it has any, unless that line's mask was new.
    std::string latest_text;
    LaneMask latest_mask = 0;
    std::uint64_t immediate = 0;
    /// Its place in the code, for each space that it has reached.
    std::array<std::optional<std::uint32_t>, 6> places;

    bool ends_line() const { return !fields.has_addresses && !fields.is_bulk_copy; }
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

  Site& read_site(Tokens& tokens);
  Site& read_unexpected_site(Tokens& tokens);
  [[gnu::noinline]] Site& find_site(Tokens& tokens, std::uint32_t pc, std::uint32_t source_line);
  /// The offsets last until the next call.
  LaneAddresses read_addresses(Tokens& tokens, LaneMask mask);
  std::uint64_t read_immediates(Tokens& tokens) const;
  [[gnu::noinline]] std::uint64_t read_unusual_immediates(Tokens& tokens) const;
  std::uint32_t place_of(Site& site, Space space);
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
  std::unordered_multimap<std::uint32_t, Site> sites_;
  std::vector<Site*> recent_sites_ = std::vector<Site*>(kRecentSites);  ///< By PC.
  Site* previous_ = nullptr;
  LaneArray listed_{};
  std::array<LaneArray, 1U << kStridedBits> strided_{};  ///< By a hash of the stride.
  Run run_;
  std::map<WarpId, HeldCopy> held_copies_;

  std::uint64_t exited_threads_ = 0;
  std::uint64_t copies_without_destination_ = 0;
  std::uint64_t bulk_copies_ = 0;
};

}  // namespace gpusim
