#include <algorithm>
#include <unordered_map>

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

/// Hands out places for packed accesses, going round a range of global memory.
class Packer {
 public:
  void cover(const WarpAccess& access) {
    begin_ = std::min(begin_, access.lowest() / kLineBytes * kLineBytes);
    end_ = std::max(end_, std::ranges::max(access.addresses) + access.bytes);
  }

  Address place_of(const WarpAccess& access, std::uint64_t sectors) {
    std::uint64_t hash = access.mask;
    for (const Address address : access.addresses) {
      hash = scramble(hash ^ address);
    }
    if (places_.size() == kMostRemembered) {
      places_.clear();
    }
    const auto [entry, is_new] = places_.emplace(hash, 0);
    if (is_new) {
      const std::uint64_t bytes = sectors * kSectorBytes;
      used_ = used_ + bytes > end_ - begin_ ? 0 : used_;
      entry->second = begin_ + used_;
      used_ += bytes;
    }
    return entry->second;
  }

 private:
  /// More executions than this fill any cache, so forgetting them loses no reuse.
  static constexpr std::size_t kMostRemembered = std::size_t{1} << 22;

  Address begin_ = ~Address{0};
  Address end_ = 0;
  Address used_ = 0;
  std::unordered_map<std::uint64_t, Address> places_;
};

LaneArray in_sequence(Address start, unsigned step) {
  LaneArray addresses{};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    addresses[lane] = start + Address{lane} * step;
  }
  return addresses;
}

LaneArray ideal_addresses(const WarpAccess& access, const AccessCost& cost,
                          const Hardware& hardware, Packer& packer) {
  LaneArray ideal{};
  if (access.space == Space::Shared && hardware.banks.rule == ConflictRule::HalfWarp) {
    // Each word is a request of its own, which an odd stride spreads over the banks.
    ideal = in_sequence(0, (divide_up(access.bytes, kWordBytes) | 1U) * kWordBytes);
  } else if (access.space == Space::Shared) {
    const unsigned group = lanes_per_group(access.lanes(), access.bytes, access.kind);
    for (unsigned first = 0; first < kWarpSize; first += group) {
      const auto lanes = static_cast<LaneMask>(access.mask & (low_bits(group) << first));
      pack(access, lanes, Address{first} * access.bytes, ideal);
    }
  } else if (access.space == Space::Constant || access.space == Space::Local) {
    ideal.fill(access.addresses[lowest_bit(access.mask)]);
  } else if (access.coalescing(hardware) != Coalescing::Sectors) {
    const unsigned sectors = round_up(kWarpSize * access.bytes, kLineBytes) / kSectorBytes;
    ideal = in_sequence(packer.place_of(access, sectors), access.bytes);
  } else {
    pack(access, access.mask, packer.place_of(access, cost.ideal), ideal);
  }
  return ideal;
}

}  // namespace

bool can_be_coalesced(const WarpAccess& access, const Hardware& hardware) {
  return !moves_sectors(access.space) || access.coalescing(hardware) != Coalescing::Strict ||
         access.bytes >= kWordBytes;
}

Trace without_waste(const KernelReader& kernel, const TracedSite& site, const Hardware& hardware) {
  const auto access_of = [&site](const Execution& execution) -> std::optional<WarpAccess> {
    if (!std::ranges::binary_search(site.code_indices, execution.instruction) ||
        execution.address_sets[site.address_set].mask == 0) {
      return std::nullopt;
    }
    return with_addresses(site.worst, execution.address_sets[site.address_set]);
  };
  Packer packer;
  if (moves_sectors(site.worst.space)) {
    for_each_execution(kernel, [&](const Execution& execution) {
      if (const std::optional<WarpAccess> access = access_of(execution)) {
        packer.cover(*access);
      }
    });
  }

  TraceWriter trace;
  KernelWriter writer(trace, kernel.info(), AppendOrder::WarpByWarp);
  writer.copy_tables(kernel);
  for_each_execution(kernel, [&](const Execution& execution) {
    const std::optional<WarpAccess> access = access_of(execution);
    const AccessCost cost = access ? access->cost(hardware) : AccessCost{};
    if (cost.excess() == 0) {
      writer.append(execution.warp, execution.instruction, execution.mask, execution.address_sets);
      return;
    }
    const LaneArray ideal = ideal_addresses(*access, cost, hardware, packer);
    std::vector<LaneAddresses> sets(execution.address_sets.begin(), execution.address_sets.end());
    sets[site.address_set] = {.mask = access->mask, .offsets = &ideal};
    writer.append(execution.warp, execution.instruction, execution.mask, sets);
  });
  writer.finish();
  return Trace(trace.finish());
}

}  // namespace gpusim::explain
