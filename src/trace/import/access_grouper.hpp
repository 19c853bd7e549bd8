#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gpusim/trace.hpp"
#include "trace/import/lane_merger.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim {

enum class AccessRole : std::uint8_t {
  Plain,
  Modify,  ///< A load, and then a store to the same address.
  Fetch,   ///< Of an instruction.
};

/// What a bare file says of an access, besides its address.
struct AccessKind {
  Operation operation = Operation::Load;
  Space space = Space::Global;
  std::optional<std::uint8_t> bytes;
  std::optional<std::uint32_t> pc;
  AccessRole role = AccessRole::Plain;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang 14 mistakes the generated "< 0".
  auto operator<=>(const AccessKind&) const = default;
};

/// One thread's access.
struct BareAccess {
  AccessKind kind;
  Address address = 0;
  std::optional<WarpId> warp;
  std::optional<unsigned> lane;
};

/// Makes a kernel of single accesses. Where the file names no lanes, consecutive ones of the same
/// kind form one instruction of a warp. Where the file names no warps, instructions go to the warps
/// round robin, so that the whole GPU moves through the list from its start to its end.
class AccessGrouper {
 public:
  /// Warps that a file numbers through the grid, and those that it does not name, go this many
  /// to a block.
  static constexpr std::uint32_t kWarpsPerBlock = 8;

  AccessGrouper(TraceWriter& trace, const std::string& name, const ImportOptions& options);

  /// Throws InputError, with no line, if the kind of access cannot be.
  void add(const BareAccess& access);
  /// Adds a whole instruction, whose lanes lie `stride` apart.
  void add_strided(const BareAccess& access, Address stride, std::optional<LaneMask> mask);
  void add_assumption(std::string text) { assumptions_.push_back(std::move(text)); }
  /// Adds notes on what was assumed.
  void finish();

 private:
  /// The instructions for one kind of access. They join the code when first written, so that the
  /// order of different threads' rows does not move them.
  struct Site {
    Instruction instruction;
    AccessKind kind;
    std::optional<std::uint32_t> place;
  };
  struct OpenWarp {
    std::vector<AccessGroup> groups;
    bool last_is_closed = true;
  };

  std::uint32_t site_for(const AccessKind& kind);
  std::uint32_t place_of(Site& site);
  OpenWarp& hold(std::optional<WarpId> warp, const AccessGroup& group);
  void write_groups(bool keep_unfinished);
  void write(WarpId warp, const AccessGroup& group);

  KernelWriter kernel_;
  const ImportOptions& options_;
  unsigned lanes_;
  std::map<AccessKind, std::uint32_t> site_numbers_;
  std::vector<Site> sites_;
  LaneMerger merger_;
  bool lanes_have_warps_ = false;
  std::map<std::optional<WarpId>, OpenWarp> open_warps_;
  std::vector<std::string> assumptions_;
  std::size_t held_groups_ = 0;
  std::uint64_t next_turn_ = 0;
  std::uint32_t assumed_warps_ = 0;  ///< How many take turns, where the file names none.
  bool assumed_bytes_ = false;
  bool assumed_lanes_ = false;
};

}  // namespace gpusim
