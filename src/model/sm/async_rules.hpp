// What the arguments of Hopper's asynchronous instructions amount to, apart from their timing.
#pragma once

#include <cstdint>

#include "isa/arguments.hpp"
#include "sm/decoded.hpp"

namespace gpusim {

constexpr bool goes_to_another_block(BulkCopy::Kind kind) {
  return kind == BulkCopy::Kind::ClusterStore || kind == BulkCopy::Kind::ClusterReduce;
}

constexpr RequestKind request_kind_of(BulkCopy::Kind kind) {
  switch (kind) {
    case BulkCopy::Kind::Store:
      return RequestKind::Write;
    case BulkCopy::Kind::Reduce:
      return RequestKind::Reduction;
    case BulkCopy::Kind::Prefetch:
      return RequestKind::Prefetch;
    default:
      return RequestKind::Read;
  }
}

constexpr MachineCount byte_counter_of(BulkCopy::Kind kind) {
  switch (kind) {
    case BulkCopy::Kind::Load:
      return MachineCount::TmaLoadBytes;
    case BulkCopy::Kind::Store:
      return MachineCount::TmaStoreBytes;
    case BulkCopy::Kind::Reduce:
      return MachineCount::TmaReduceBytes;
    default:
      return MachineCount::TmaPrefetchBytes;
  }
}

/// What a warpgroup reads from shared memory: 64 rows of A, and B once for its four warps.
inline std::uint32_t operand_bytes(const Decoded& decoded, const WarpgroupMma& product) {
  constexpr std::uint32_t kBytesOfA = 64 * 32;
  return (product.a ? kBytesOfA : 0) + decoded.bytes_of_b;
}

/// Calls `visit` with each run of lanes that do the same to the same mbarrier, as one action.
template <typename Visit>
void for_each_action(const LaneAddresses& addresses, const LaneAddresses& actions, Visit visit) {
  for (LaneMask left = addresses.mask & actions.mask; left != 0;) {
    const unsigned first = lowest_bit(left);
    std::int32_t lanes = 0;
    for (const unsigned lane : SetBits(left)) {
      if (addresses[lane] == addresses[first] && actions[lane] == actions[first]) {
        left &= ~(LaneMask{1} << lane);
        ++lanes;
      }
    }
    MbarrierAction action = unpack_mbarrier_action(actions[first]);
    if (action.kind != MbarrierAction::Kind::Init && action.kind != MbarrierAction::Kind::Wait) {
      action.count *= lanes;
      action.bytes *= lanes;
    }
    visit(static_cast<ClusterAddress>(addresses[first]), action);
  }
}

}  // namespace gpusim
