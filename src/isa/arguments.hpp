// What Hopper's asynchronous instructions take from registers, as each execution in a trace has it.
//
// A stream holds sets of one number for each lane. Arguments travel in such sets too, one field to
// a lane, so that everything that copies or regroups a stream can stay ignorant of them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "isa/lanes.hpp"
#include "isa/tensor_map.hpp"

namespace gpusim {

/// A place in the shared memory of a cluster. The low 24 bits are an offset, counted as in any
/// other shared access. The bits above are 0 for the block's own memory, or else one more than the
/// rank of the block that owns it.
using ClusterAddress = std::uint32_t;
constexpr unsigned kRankShift = 24;

constexpr std::uint32_t offset_of(Address address) {
  return static_cast<std::uint32_t>(address % (1U << kRankShift));
}
constexpr unsigned rank_of(Address address, unsigned own_rank) {
  const auto field = static_cast<std::uint8_t>(address >> kRankShift);
  return field == 0 ? own_rank : field - 1U;
}
constexpr ClusterAddress cluster_address(std::uint32_t offset, unsigned rank, unsigned own_rank) {
  return offset_of(offset) | (rank == own_rank ? 0 : (rank + 1) << kRankShift);
}

/// The eviction priority that a copy asks of the L2.
enum class L2Hint : std::uint8_t { Normal, EvictFirst, EvictLast };

/// The one set of an Operation::BulkCopy.
struct BulkCopy {
  enum class Kind : std::uint8_t {
    Load,           ///< From global to shared memory. Its bytes count at `mbarrier`.
    Store,          ///< From shared to global memory. It joins the warp's open group.
    Reduce,         ///< Likewise, but the L2 combines the values.
    Prefetch,       ///< From global memory into the L2.
    ClusterStore,   ///< From `shared` to the ClusterAddress in `address`; counts at `mbarrier`.
    ClusterReduce,  ///< Likewise.
  };

  Kind kind = Kind::Load;
  /// An index in the kernel's tensor maps. Without one, `bytes` are copied at `address`.
  std::optional<std::uint32_t> map;
  TensorCoordinates coordinates{};
  FilterOffsets filter_offsets{};
  Address address = 0;
  std::uint32_t bytes = 0;
  ClusterAddress shared = 0;
  ClusterAddress mbarrier = 0;
  /// If not 0, a bit for each rank that gets a load's data, at the offsets of the two above.
  std::uint16_t multicast = 0;
  L2Hint hint = L2Hint::Normal;

  /// What it moves, given its kernel's maps. A tile's bytes include those out of bounds.
  std::uint32_t moved_bytes(std::span<const TensorMap> maps) const {
    return map ? static_cast<std::uint32_t>(maps[*map].tile_bytes()) : bytes;
  }

  bool operator==(const BulkCopy&) const = default;
};

constexpr unsigned kWarpgroupWarps = 4;

/// The one set of an Operation::WarpgroupMma.
struct WarpgroupMma {
  /// Matrix descriptors as PTX defines them, with start addresses counted as in any shared access.
  std::optional<std::uint64_t> a;  ///< None if A is in registers.
  std::uint64_t b = 0;
  bool commits = false;  ///< It closes its group.

  bool operator==(const WarpgroupMma&) const = default;
};

/// What one lane does to an mbarrier. An Operation::Mbarrier has two sets: each lane's
/// ClusterAddress, and then these.
struct MbarrierAction {
  enum class Kind : std::uint8_t {
    Init,           ///< Each phase needs `count` arrivals.
    Arrive,         ///< Expects `bytes` more, or fewer if negative; then makes `count` arrivals.
    ArriveAndDrop,  ///< Likewise, and later phases need `count` fewer.
    ArriveAfterCopies,  ///< Does as Arrive once the warp's earlier cp.async have finished.
    Wait,               ///< Until the phase of parity `count` has ended.
    Test,               ///< Looks at it, and goes on whatever it finds.
    Invalidate,
  };

  Kind kind = Kind::Arrive;
  std::uint32_t count = 0;  ///< Up to kMaxMbarrierCount, as is the size of `bytes`.
  std::int32_t bytes = 0;

  bool operator==(const MbarrierAction&) const = default;
};
constexpr std::uint32_t kMaxMbarrierCount = (1U << 20) - 1;

// The set that is returned points into `lanes`.
LaneAddresses pack(const BulkCopy& copy, LaneArray& lanes);
LaneAddresses pack(const WarpgroupMma& product, LaneArray& lanes);
/// One lane's number.
Address pack(const MbarrierAction& action);

// Any numbers are accepted, but kinds, ranks and map indexes may then be out of range. An execution
// with no active lane has empty sets, which are not to be unpacked.
BulkCopy unpack_bulk_copy(const LaneAddresses& set);
WarpgroupMma unpack_warpgroup_mma(const LaneAddresses& set);
MbarrierAction unpack_mbarrier_action(Address number);

}  // namespace gpusim
