#include "isa/arguments.hpp"

#include <algorithm>

namespace gpusim {
namespace {

/// The lanes of a bulk copy's set.
enum BulkLane : std::uint8_t {
  KindLane,
  HintLane,
  MapLane,  ///< One more than the index, or 0.
  SharedLane,
  MbarrierLane,
  MulticastLane,
  AddressLane,
  BytesLane,
  FirstCoordinateLane,
  FirstOffsetLane = FirstCoordinateLane + kMaxTensorRank,
};

enum ProductLane : std::uint8_t { CommitsLane, HasALane, ALane, BLane };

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
  std::ranges::transform(copy.coordinates, &lanes[FirstCoordinateLane],
                         [](std::int32_t each) { return static_cast<std::uint32_t>(each); });
  std::ranges::copy(copy.filter_offsets, &lanes[FirstOffsetLane]);
  return set_of(lanes);
}

BulkCopy unpack_bulk_copy(const LaneAddresses& set) {
  BulkCopy copy{.kind = static_cast<BulkCopy::Kind>(field<std::uint8_t>(set, KindLane)),
                .address = field<Address>(set, AddressLane),
                .bytes = field<std::uint32_t>(set, BytesLane),
                .shared = field<ClusterAddress>(set, SharedLane),
                .mbarrier = field<ClusterAddress>(set, MbarrierLane),
                .multicast = field<std::uint16_t>(set, MulticastLane),
                .hint = static_cast<L2Hint>(field<std::uint8_t>(set, HintLane))};
  if (const auto map = field<std::uint32_t>(set, MapLane); map != 0) {
    copy.map = map - 1;
  }
  for (unsigned dimension = 0; dimension < kMaxTensorRank; ++dimension) {
    copy.coordinates[dimension] = field<std::int32_t>(set, FirstCoordinateLane + dimension);
  }
  for (unsigned spatial = 0; spatial < kMaxSpatialRank; ++spatial) {
    copy.filter_offsets[spatial] = field<std::uint16_t>(set, FirstOffsetLane + spatial);
  }
  return copy;
}

LaneAddresses pack(const WarpgroupMma& product, LaneArray& lanes) {
  lanes = {Address{product.commits}, Address{product.a.has_value()}, product.a.value_or(0),
           product.b};
  return set_of(lanes);
}

WarpgroupMma unpack_warpgroup_mma(const LaneAddresses& set) {
  WarpgroupMma product{.b = field<std::uint64_t>(set, BLane),
                       .commits = field<bool>(set, CommitsLane)};
  if (field<bool>(set, HasALane)) {
    product.a = field<std::uint64_t>(set, ALane);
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
