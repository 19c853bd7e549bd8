// Says what a warp waits for in the asynchronous units, when nothing more can happen.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "sm/async_units.hpp"

namespace gpusim {
namespace {

std::string what_is_missing(const Mbarriers::Mbarrier& mbarrier) {
  if (!mbarrier.initialised) {
    return "it has not been initialised";
  }
  std::vector<std::string> missing;
  if (mbarrier.pending_arrivals > 0) {
    missing.push_back(fmt::format("lacks {} of {}", mbarrier.pending_arrivals,
                                  count_of(mbarrier.expected_arrivals, "arrival")));
  }
  if (mbarrier.pending_bytes > 0) {
    missing.push_back("lacks " + count_of(mbarrier.pending_bytes, "byte"));
  } else if (mbarrier.pending_bytes < 0) {
    missing.push_back(
        fmt::format("has had {} more than it expects", count_of(-mbarrier.pending_bytes, "byte")));
  }
  return fmt::format("its phase {} {}", mbarrier.phase,
                     missing.empty() ? "has no arrival to end it" : join(missing, " and "));
}

unsigned first_late_rank(const ClusterBarrier& barrier, std::uint32_t phases) {
  unsigned rank = 0;
  while (barrier.phases_of(rank) >= phases) {
    ++rank;
  }
  return rank;
}

}  // namespace

std::vector<std::pair<std::uint32_t, std::string>> AsyncUnits::waits_of(const Warp& warp) const {
  const Block& block = blocks_[warp.block];
  const Decoded& last = warp.kernel->code[warp.last_instruction];
  std::vector<std::pair<std::uint32_t, std::string>> waits;
  if (warp.state == Warp::State::Suspended && last.route == Route::ResizeRegisters) {
    waits.emplace_back(warp.last_instruction,
                       fmt::format("for {} registers a thread, and can have only {}",
                                   last.registers, warp.async.registers + block.free_registers));
  } else if (warp.state == Warp::State::Suspended && last.route == Route::ClusterWait) {
    waits.emplace_back(warp.last_instruction,
                       fmt::format("at the cluster barrier, for the block of rank {}",
                                   first_late_rank(block.barrier, warp.async.cluster_phases)));
  } else if (warp.state == Warp::State::Suspended && last.route == Route::WarpgroupSync) {
    waits.emplace_back(warp.last_instruction, "for the rest of its warpgroup");
  }
  for (const Mbarriers::Mbarrier& mbarrier : block.mbarriers.all()) {
    const auto waiter = std::ranges::find(mbarrier.waiters, warp.index, &AccessOrigin::warp);
    if (waiter != mbarrier.waiters.end()) {
      waits.emplace_back(std::uint32_t{waiter->instruction},
                         fmt::format("at the mbarrier at shared address {:#x}: {}", mbarrier.offset,
                                     what_is_missing(mbarrier)));
    }
  }
  return waits;
}

}  // namespace gpusim
