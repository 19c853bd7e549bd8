// Reads from a warp's registers the arguments of the instructions that have Role::Asynchronous, in
// the form that a trace has them. Nothing here changes the warp.
#pragma once

#include <optional>
#include <vector>

#include "executor/warp.hpp"
#include "isa/arguments.hpp"

namespace gpusim::sass {

/// Turns the shared addresses in a block's registers into a trace's. In a register, the top byte
/// is the rank of the block that owns the memory, and the offset counts the system's bytes.
struct SharedWindow {
  unsigned rank = 0;
  std::uint32_t start = 0;  ///< The offset that a trace calls 0.

  /// For an instruction that can only reach its own block.
  ClusterAddress own(std::uint32_t address) const { return offset_of(address - start); }
  ClusterAddress any(std::uint32_t address) const {
    return cluster_address(address - start, address >> kRankShift, rank);
  }
};

struct BulkCopyArguments {
  BulkCopy copy;  ///< Without `map`, which only the caller can number.
  /// The generic address of the tensor map's 128 bytes, if the copy has one.
  std::optional<Address> map_address;
};

/// For UTMALDG, UTMASTG, UTMAREDG, UTMAPF, UBLKCP, UBLKRED and UBLKPF.
BulkCopyArguments bulk_copy_of(const Op& op, const Warp& warp, SharedWindow window);

/// For HGMMA, IGMMA, QGMMA and BGMMA.
WarpgroupMma warpgroup_mma_of(const Op& op, const Warp& warp, SharedWindow window);

/// The two sets of an execution, for every lane whether it executes or not.
using LaneSets = std::array<LaneArray, 2>;

/// For SYNCS and ARRIVES: the mbarriers, and the packed actions. A look at a phase is always a
/// Wait, since only the caller knows what came of it.
LaneSets mbarrier_sets_of(const Op& op, const Warp& warp, SharedWindow window);

/// For STAS and REDAS: the destinations, and the mbarriers.
LaneSets async_store_sets_of(const Op& op, const Warp& warp, SharedWindow window);

/// The registers that the function above for this instruction reads. That leaves out the guard, a
/// product's operands in general registers and a store's data.
std::vector<Register> argument_registers(const Instruction& instruction, const Op& op);

}  // namespace gpusim::sass
