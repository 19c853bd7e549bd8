#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gpusim/trace.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim {

/// What a bare file says of an access, besides its address.
struct AccessKind {
  Operation operation = Operation::Load;
  Space space = Space::Global;
  std::optional<std::uint8_t> bytes;
  std::optional<std::uint32_t> pc;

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

/// Makes a kernel of single accesses. Consecutive ones of the same kind form one instruction of a
/// warp. Where the file names no warps, instructions go to the warps round robin, so that the
/// whole GPU moves through the list from its start to its end.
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
  /// Adds notes on what was assumed.
  void finish();

 private:
  struct Group {
    std::uint32_t instruction = 0;
    LaneMask mask = 0;
    bool closed = false;
    LaneArray addresses{};
  };
  struct OpenWarp {
    std::vector<Group> groups;
    /// For each lane, the first group after its latest access.
    std::array<std::uint32_t, kWarpSize> next_group{};
  };

  std::uint32_t instruction_for(const AccessKind& kind);
  Group& new_group(OpenWarp& warp, std::uint32_t instruction);
  void write_groups(bool keep_unfinished);
  void write(WarpId warp, const Group& group);

  KernelWriter kernel_;
  ImportOptions options_;
  unsigned lanes_;
  std::map<AccessKind, std::uint32_t> instructions_;
  std::map<std::optional<WarpId>, OpenWarp> open_warps_;
  std::size_t held_groups_ = 0;
  std::uint64_t next_turn_ = 0;
  std::uint32_t assumed_warps_ = 0;  ///< How many take turns, where the file names none.
  bool assumed_bytes_ = false;
  bool assumed_lanes_ = false;
};

}  // namespace gpusim
