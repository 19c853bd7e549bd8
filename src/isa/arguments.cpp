#include "isa/arguments.hpp"

#include <algorithm>

namespace gpusim {
namespace {

/// The lanes of a bulk copy's set.
enum BulkLane : std::uint8_t {
  kKindLane,
  kHintLane,
  kMapLane,  ///< One more than the index, or 0.
  kSharedLane,
  kMbarrierLane,
  kMulticastLane,
  kAddressLane,
  kBytesLane,
  kFirstCoordinateLane,
  kFirstOffsetLane = kFirstCoordinateLane + kMaxTensorRank,
};

enum ProductLane : std::uint8_t { kCommitsLane, kHasALane, kALane, kBLane };

constexpr unsigned kCountShift = 4;
constexpr unsigned kBytesShift = 24;

/// Fields that are 0 are left out, but for the first, so that the set is never empty.
LaneAddresses set_of(const LaneArray& lanes) {
  LaneMask mask = 1;
  for (unsigned lane = 1; lane < kWarpSize; ++lane) {
    mask |= lanes[lane] != 0 ? LaneMask{1} << lane : 0;
  }
  return {.mask = mask, .offsets = &lanes};
}

template <typename Field>
Field field(const LaneAddresses& set, unsigned lane) {
  return static_cast<Field>((set.mask >> lane & 1) != 0 ? set[lane] : 0);
}

}  // namespace

LaneAddresses pack(const BulkCopy& copy, LaneArray& lanes) {
  lanes = {static_cast<Address>(copy.kind),
           static_cast<Address>(copy.hint),
           copy.map ? Address{*copy.map} + 1 : 0,
           copy.shared,
           copy.mbarrier,
           copy.multicast,
           copy.address,
           copy.bytes};
  std::ranges::transform(copy.coordinates, &lanes[kFirstCoordinateLane],
                         [](std::int32_t each) { return static_cast<std::uint32_t>(each); });
  std::ranges::copy(copy.filter_offsets, &lanes[kFirstOffsetLane]);
  return set_of(lanes);
}

BulkCopy unpack_bulk_copy(const LaneAddresses& set) {
  BulkCopy copy{.kind = static_cast<BulkCopy::Kind>(field<std::uint8_t>(set, kKindLane)),
                .address = field<Address>(set, kAddressLane),
                .bytes = field<std::uint32_t>(set, kBytesLane),
                .shared = field<ClusterAddress>(set, kSharedLane),
                .mbarrier = field<ClusterAddress>(set, kMbarrierLane),
                .multicast = field<std::uint16_t>(set, kMulticastLane),
                .hint = static_cast<L2Hint>(field<std::uint8_t>(set, kHintLane))};
  if (const auto map = field<std::uint32_t>(set, kMapLane); map != 0) {
    copy.map = map - 1;
  }
  for (unsigned dimension = 0; dimension < kMaxTensorRank; ++dimension) {
    copy.coordinates[dimension] = field<std::int32_t>(set, kFirstCoordinateLane + dimension);
  }
  for (unsigned spatial = 0; spatial < kMaxSpatialRank; ++spatial) {
    copy.filter_offsets[spatial] = field<std::uint16_t>(set, kFirstOffsetLane + spatial);
  }
  return copy;
}

LaneAddresses pack(const WarpgroupMma& product, LaneArray& lanes) {
  lanes = {Address{product.commits}, Address{product.a.has_value()}, product.a.value_or(0),
           product.b};
  return set_of(lanes);
}

WarpgroupMma unpack_warpgroup_mma(const LaneAddresses& set) {
  WarpgroupMma product{.b = field<std::uint64_t>(set, kBLane),
                       .commits = field<bool>(set, kCommitsLane)};
  if (field<bool>(set, kHasALane)) {
    product.a = field<std::uint64_t>(set, kALane);
  }
  return product;
}

Address pack(const MbarrierAction& action) {
  return static_cast<Address>(action.kind) |
         Address{action.count & kMaxMbarrierCount} << kCountShift |
         Address{static_cast<std::uint32_t>(action.bytes)} << kBytesShift;
}

MbarrierAction unpack_mbarrier_action(Address number) {
  return {.kind = static_cast<MbarrierAction::Kind>(number % (1U << kCountShift)),
          .count = static_cast<std::uint32_t>(number >> kCountShift) & kMaxMbarrierCount,
          .bytes = static_cast<std::int32_t>(number >> kBytesShift)};
}

}  // namespace gpusim
