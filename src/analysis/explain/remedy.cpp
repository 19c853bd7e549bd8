#include "explain/remedy.hpp"

#include <algorithm>
#include <map>

#include "base/bits.hpp"
#include "explain/survey.hpp"
#include "trace/kernel_walk.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim::explain {
namespace {

/// Moves the distinct addresses of `lanes` side by side from `start`, in the order of the lanes.
void pack(const WarpAccess& access, LaneMask lanes, Address start, LaneArray& packed) {
  const LaneMask firsts = distinct_lanes({.mask = lanes, .offsets = &access.addresses});
  for (const unsigned first : SetBits(firsts)) {
    for (const unsigned lane : SetBits(lanes)) {
      packed[lane] = access.addresses[lane] == access.addresses[first] ? start : packed[lane];
    }
    start += access.bytes;
  }
}

LaneArray in_sequence(Address start, unsigned step) {
  LaneArray addresses{};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    addresses[lane] = start + Address{lane} * step;
  }
  return addresses;
}

LaneArray ideal_addresses(const WarpAccess& access, const Hardware& hardware, Packer& packer) {
  if (access.space == Space::Shared) {
    return spread_over_banks(access, hardware);
  }
  if (access.space == Space::Constant || access.space == Space::Local) {
    LaneArray ideal{};
    ideal.fill(access.addresses[lowest_bit(access.mask)]);
    return ideal;
  }
  return packer.packed(access, hardware);
}

}  // namespace

LaneArray spread_over_banks(const WarpAccess& access, const Hardware& hardware) {
  if (hardware.banks.rule == ConflictRule::HalfWarp) {
    // Each word is a request of its own, which an odd stride spreads over the banks.
    return in_sequence(0, (divide_up(access.bytes, kWordBytes) | 1U) * kWordBytes);
  }
  LaneArray ideal{};
  const unsigned group = lanes_per_group(access.lanes(), access.bytes, access.kind);
  for (unsigned first = 0; first < kWarpSize; first += group) {
    const auto lanes = static_cast<LaneMask>(access.mask & (low_bits(group) << first));
    pack(access, lanes, Address{first} * access.bytes, ideal);
  }
  return ideal;
}

void Packer::cover(Address begin, Address end) {
  begin_ = std::min(begin_, begin / kLineBytes * kLineBytes);
  end_ = std::max(end_, end);
}

LaneArray Packer::packed(const WarpAccess& access, const Hardware& hardware) {
  if (access.coalescing(hardware) != Coalescing::Sectors) {
    const unsigned bytes = round_up(kWarpSize * access.bytes, kLineBytes);
    return in_sequence(place_of(access, bytes), access.bytes);
  }
  LaneArray ideal{};
  const unsigned bytes = count_bits(distinct_lanes(access.lanes())) * access.bytes;
  pack(access, access.mask, place_of(access, round_up(bytes, kSectorBytes)), ideal);
  return ideal;
}

Address Packer::place_of(const WarpAccess& access, std::uint64_t bytes) {
  // More executions than this fill any cache, so forgetting them loses no reuse.
  constexpr std::size_t kMostRemembered = std::size_t{1} << 22;
  std::uint64_t hash = access.mask;
  for (const Address address : access.addresses) {
    hash = scramble(hash ^ address);
  }
  if (places_.size() == kMostRemembered) {
    places_.clear();
  }
  const auto [entry, is_new] = places_.emplace(hash, 0);
  if (is_new) {
    used_ = used_ + bytes > end_ - begin_ ? 0 : used_;
    entry->second = begin_ + used_;
    used_ += bytes;
  }
  return entry->second;
}

bool can_be_coalesced(const WarpAccess& access, const Hardware& hardware) {
  return !moves_sectors(access.space) || access.coalescing(hardware) != Coalescing::Strict ||
         access.bytes >= kWordBytes;
}

void write_without_waste(TraceWriter& trace, const KernelReader& kernel,
                         const std::vector<TracedSite>& sites, const Hardware& hardware) {
  std::map<std::uint32_t, std::size_t> site_at;
  for (std::size_t index = 0; index < sites.size(); ++index) {
    for (const std::uint32_t place : sites[index].code_indices) {
      site_at.emplace(place, index);
    }
  }
  const auto access_of = [&](const Execution& execution) -> std::optional<WarpAccess> {
    const auto found = site_at.find(execution.instruction);
    if (found == site_at.end()) {
      return std::nullopt;
    }
    const TracedSite& site = sites[found->second];
    const LaneAddresses& lanes = execution.address_sets[site.address_set];
    return lanes.mask == 0 ? std::nullopt : std::optional(with_addresses(site.worst, lanes));
  };
  std::vector<Packer> packers(sites.size());
  for_each_execution(kernel, [&](const Execution& execution) {
    if (const std::optional<WarpAccess> access = access_of(execution)) {
      packers[site_at.at(execution.instruction)].cover(
          access->lowest(), std::ranges::max(access->addresses) + access->bytes);
    }
  });

  KernelWriter writer(trace, kernel.info(), AppendOrder::WarpByWarp);
  writer.copy_tables(kernel);
  for_each_execution(kernel, [&](const Execution& execution) {
    const std::optional<WarpAccess> access = access_of(execution);
    if (!access || access->cost(hardware).excess() == 0) {
      writer.append(execution.warp, execution.instruction, execution.mask, execution.address_sets);
      return;
    }
    const std::size_t index = site_at.at(execution.instruction);
    const LaneArray ideal = ideal_addresses(*access, hardware, packers[index]);
    std::vector<LaneAddresses> sets(execution.address_sets.begin(), execution.address_sets.end());
    sets[sites[index].address_set] = {.mask = access->mask, .offsets = &ideal};
    writer.append(execution.warp, execution.instruction, execution.mask, sets);
  });
  writer.finish();
}

}  // namespace gpusim::explain
