#include "explain/warp_access.hpp"

#include <algorithm>
#include <span>

#include "base/bits.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim::explain {
namespace {

constexpr std::array<std::string_view, 6> kSpaceNames = {"",      "global",   "shared",
                                                         "local", "constant", "texture"};
constexpr std::array<std::string_view, 4> kKindNames = {"load", "store", "matrix access", "atomic"};

std::size_t index_of_name(std::string_view name, std::span<const std::string_view> names,
                          const std::string& what) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (name.empty() || found == names.end()) {
    throw InputError(quote(name) + " is not " + what);
  }
  return found - names.begin();
}

}  // namespace

Hardware hardware_of(const GpuConfig& gpu) {
  const AccessWay way = gpu.l1.enabled ? AccessWay::LoadThroughL1 : AccessWay::Other;
  return {.banks = banks_of(gpu.shared),
          .shared_bytes = gpu.shared.size,
          .coalescing = rule_for(gpu.load_store.coalescing, way),
          .tag_banks = gpu.l1.tag_banks,
          .has_tma = gpu.sm.architecture >= 90};
}

AccessCost WarpAccess::cost(const Hardware& hardware) const {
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

std::string_view name_of(Space space) {
  return kSpaceNames.at(static_cast<std::size_t>(space));
}

std::string_view name_of(BankAccess kind) {
  return kKindNames.at(static_cast<std::size_t>(kind));
}

Space space_named(std::string_view name) {
  return static_cast<Space>(index_of_name(name, kSpaceNames, "a memory space"));
}

BankAccess kind_named(std::string_view name) {
  return static_cast<BankAccess>(index_of_name(name, kKindNames, "a kind of access"));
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
