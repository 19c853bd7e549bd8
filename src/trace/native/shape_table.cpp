#include "trace/native/shape_table.hpp"

#include <bit>
#include <utility>

#include "base/bits.hpp"
#include "trace/native/stream_format.hpp"

namespace gpusim {
namespace {

constexpr std::size_t kSeenOnceSize = 4096;
/// Irregular patterns leave room for the strides that a kernel may use later.
constexpr std::size_t kMaxIrregularShapes = stream_format::kMaxShapes * 3 / 4;
/// Any two lanes have a stride, and three often do by chance.
constexpr unsigned kLanesThatProveAStride = 4;

std::uint64_t hash_of(const LaneArray& offsets) {
  // Each lane is mixed by itself, so that the multiplications overlap.
  std::uint64_t hash = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const std::uint64_t mixed = (offsets[lane] + lane * 0xd6e8feb86659fd93) * 0x9e3779b97f4a7c15;
    hash += mixed ^ (mixed >> 29);
  }
  return hash;
}

LaneArray offsets_from_first_lane(const LaneAddresses& addresses) {
  LaneArray offsets{};
  const Address first = addresses[std::countr_zero(addresses.mask)];
  for (const unsigned lane : SetBits(addresses.mask)) {
    offsets[lane] = addresses[lane] - first;
  }
  return offsets;
}

}  // namespace

ShapeTable::ShapeTable() : shapes_(1) {
  by_hash_.emplace(hash_of(shapes_[0]), 0);
}

LaneAddresses ShapeTable::classify(const LaneAddresses& addresses, std::uint32_t& hint) {
  if (addresses.mask == 0) {
    return {.shape = 0};
  }
  const int first = std::countr_zero(addresses.mask);
  if (!fits(addresses, first, hint)) {
    const std::uint32_t shape = find_or_admit(addresses);
    if (shape == LaneAddresses::kNoShape) {
      return {.mask = addresses.mask, .base = addresses.base, .offsets = addresses.offsets};
    }
    hint = shape;
  }
  return {.mask = addresses.mask, .shape = hint, .base = addresses[first] - shapes_[hint][first]};
}

bool ShapeTable::fits(const LaneAddresses& addresses, int first_lane, std::uint32_t shape) const {
  const LaneArray& given = *addresses.offsets;
  const LaneArray& known = shapes_[shape];
  const Address distance = given[first_lane] - known[first_lane];
  Address differences = 0;
  if (addresses.mask == kAllLanes) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      differences |= given[lane] - known[lane] - distance;
    }
    return differences == 0;
  }
  for (const unsigned lane : SetBits(addresses.mask)) {
    differences |= given[lane] - known[lane] - distance;
  }
  return differences == 0;
}

std::uint32_t ShapeTable::find_or_admit(const LaneAddresses& addresses) {
  const auto stride = stride_of(addresses);
  const LaneArray offsets = stride ? strided_offsets(*stride) : offsets_from_first_lane(addresses);
  const std::uint64_t hash = hash_of(offsets);
  if (const auto found = by_hash_.find(hash); found != by_hash_.end()) {
    return shapes_[found->second] == offsets ? found->second : LaneAddresses::kNoShape;
  }
  const bool regular = stride && count_bits(addresses.mask) >= kLanesThatProveAStride;
  if (shapes_.size() >= (regular ? stream_format::kMaxShapes : kMaxIrregularShapes)) {
    return LaneAddresses::kNoShape;
  }
  if (!regular) {
    seen_once_.resize(kSeenOnceSize);
    if (std::exchange(seen_once_[hash % kSeenOnceSize], hash) != hash) {
      return LaneAddresses::kNoShape;
    }
  }
  const auto shape = static_cast<std::uint32_t>(shapes_.size());
  shapes_.push_back(offsets);
  by_hash_.emplace(hash, shape);
  return shape;
}

}  // namespace gpusim
