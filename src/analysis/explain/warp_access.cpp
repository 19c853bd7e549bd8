#include "explain/warp_access.hpp"

#include <algorithm>

#include "base/bits.hpp"

namespace gpusim::explain {

Hardware hardware_of(const GpuConfig& gpu) {
  const AccessWay way = gpu.l1.enabled ? AccessWay::LoadThroughL1 : AccessWay::Other;
  return {.banks = banks_of(gpu.shared),
          .shared_bytes = gpu.shared.size,
          .coalescing = rule_for(gpu.load_store.coalescing, way)};
}

Cost& Cost::operator+=(const Cost& more) {
  taken += more.taken;
  ideal += more.ideal;
  return *this;
}

Cost WarpAccess::cost(const Hardware& hardware) const {
  if (space == Space::Shared) {
    const BankCost cost = bank_cost(lanes(), bytes, kind, hardware.banks);
    return {cost.wavefronts, cost.ideal_wavefronts};
  }
  if (space == Space::Constant) {
    return {count_bits(distinct_lanes(lanes())), mask != 0 ? 1U : 0U};
  }
  const Footprint touched = footprint(coalescing(hardware));
  return {touched.sectors, touched.ideal_sectors};
}

Coalescing WarpAccess::coalescing(const Hardware& hardware) const {
  const bool through_l1 = kind == BankAccess::Load && !bypasses_l1;
  const AccessWay way = through_l1 ? AccessWay::LoadThroughL1 : AccessWay::Other;
  return rule_for(hardware.coalescing, space == Space::Texture ? AccessWay::Texture : way);
}

Footprint WarpAccess::footprint(Coalescing rule, LaneMask of_lanes) const {
  Footprint touched;
  const auto apply = space == Space::Local ? coalesce_local : coalesce;
  apply({.mask = mask & of_lanes, .offsets = &addresses}, bytes, touched, rule);
  return touched;
}

Address WarpAccess::lowest() const {
  Address least = ~Address{0};
  for (const unsigned lane : SetBits(mask)) {
    least = std::min(least, addresses[lane]);
  }
  return least;
}

std::optional<std::int64_t> WarpAccess::stride() const {
  const LaneMask others = mask & (mask - 1);
  if (others == 0) {
    return std::nullopt;
  }
  const unsigned first = lowest_bit(mask);
  const unsigned second = lowest_bit(others);
  const std::int64_t step =
      static_cast<std::int64_t>(addresses[second] - addresses[first]) / (second - first);
  for (const unsigned lane : SetBits(others)) {
    if (addresses[lane] - addresses[first] != static_cast<Address>(step) * (lane - first)) {
      return std::nullopt;
    }
  }
  return step;
}

bool moves_sectors(Space space) {
  return space != Space::Shared && space != Space::Constant;
}

std::string_view unit_of(Space space) {
  return moves_sectors(space) ? "sector" : "wavefront";
}

std::string_view name_of(Space space) {
  constexpr std::array<std::string_view, 6> kNames = {"",      "global",   "shared",
                                                      "local", "constant", "texture"};
  return kNames.at(static_cast<std::size_t>(space));
}

std::optional<Space> space_named(std::string_view name) {
  for (const Space space : {Space::Shared, Space::Global, Space::Constant, Space::Local}) {
    if (name == name_of(space)) {
      return space;
    }
  }
  return std::nullopt;
}

std::string_view name_of(BankAccess kind) {
  constexpr std::array<std::string_view, 4> kNames = {"load", "store", "matrix access", "atomic"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string list_lanes(LaneMask lanes) {
  std::string list;
  while (lanes != 0) {
    const unsigned first = lowest_bit(lanes);
    const auto count = static_cast<unsigned>(std::countr_one(lanes >> first));
    list += (list.empty() ? "" : ",") + std::to_string(first);
    list += count > 1 ? "-" + std::to_string(first + count - 1) : "";
    lanes &= static_cast<LaneMask>(~low_bits(first + count));
  }
  return list;
}

}  // namespace gpusim::explain
