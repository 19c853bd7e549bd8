#include "trace/import/lane_merger.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/bits.hpp"

namespace gpusim {

void LaneMerger::add(WarpId warp, unsigned lane, std::uint32_t kind, Address address) {
  const LaneAddresses set{.mask = 1U << lane, .shape = 0, .base = address};
  by_warp_.append(warp, {kind, 1, 1U << lane, {&set, 1}});
}

void LaneMerger::drain(const Sink& sink) {
  WarpId open;
  by_warp_.drain([&](WarpId warp, const Step& step) {
    if (warp != open) {
      merge_warp(std::exchange(open, warp), sink);
    }
    const unsigned lane = lowest_bit(step.mask);
    accesses_[lane].push_back({step.address_sets[0].base, step.first});
    ++left_[lane];
    ++left_by_kind_[step.first][lane];
  });
  merge_warp(open, sink);
}

void LaneMerger::merge_warp(WarpId warp, const Sink& sink) {
  Cursors cursors;
  LaneMask unfinished = 0;
  cursors.reserve(kWarpSize);
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    cursors.emplace_back(accesses_[lane], 0, left_[lane]);
    unfinished |= left_[lane] > 0 ? 1U << lane : 0;
  }
  while (unfinished != 0) {
    AccessGroup group{.mask = next_lanes(cursors, unfinished)};
    group.kind = static_cast<std::uint32_t>(cursors[lowest_bit(group.mask)].item().kind);
    LaneCounts& left_of_kind = left_by_kind_[group.kind];
    for (const unsigned lane : SetBits(group.mask)) {
      group.addresses[lane] = cursors[lane].item().address;
      cursors[lane].advance();
      --left_of_kind[lane];
      unfinished &= --left_[lane] == 0 ? ~(1U << lane) : kAllLanes;
    }
    sink(warp, group);
  }
  std::ranges::for_each(accesses_, &Spool<Access>::clear);
  // Not clear(), whose cost would follow the largest warp so far.
  left_by_kind_ = decltype(left_by_kind_)();
}

/// Lanes whose next accesses are of one kind go together. Where they diverge, a warp reconverges as
/// early as it can, so lanes wait if others have yet to reach an access of their kind.
LaneMask LaneMerger::next_lanes(const Cursors& cursors, LaneMask unfinished) const {
  LaneMask best = 0;
  std::tuple<unsigned, unsigned, std::int64_t> least_cost;
  for (LaneMask untried = unfinished; untried != 0;) {
    const std::uint64_t kind = cursors[lowest_bit(untried)].item().kind;
    const LaneCounts& left_of_kind = left_by_kind_.at(kind);
    LaneMask lanes = 0;
    std::uint64_t most_of_kind = 0;
    std::uint64_t longest = 0;
    for (const unsigned lane : SetBits(untried)) {
      if (cursors[lane].item().kind == kind) {
        lanes |= 1U << lane;
        most_of_kind = std::max(most_of_kind, left_of_kind[lane]);
        longest = std::max(longest, left_[lane]);
      }
    }
    // Going without a lane that has as many of the kind left costs the warp an extra instruction.
    unsigned stranded = 0;
    unsigned behind = 0;
    for (const unsigned lane : SetBits(unfinished & ~lanes)) {
      stranded += left_of_kind[lane] >= most_of_kind ? 1 : 0;
      behind += left_of_kind[lane] > 0 ? 1 : 0;
    }
    const std::tuple cost(stranded, behind, -static_cast<std::int64_t>(longest));
    if (best == 0 || cost < least_cost) {
      best = lanes;
      least_cost = cost;
    }
    untried &= ~lanes;
  }
  return best;
}

}  // namespace gpusim
