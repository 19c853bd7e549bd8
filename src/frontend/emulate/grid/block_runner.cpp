#include "emulate/grid/block_runner.hpp"

#include "base/bits.hpp"

namespace gpusim::ptx {
namespace {

/// The compiler may copy a barrier, so only source lines tell two apart.
bool are_different_lines(Location one, Location other) {
  return one != other && one.file != kNoSourceFile && other.file != kNoSourceFile;
}

Deed deed_of(unsigned warp, unsigned lane, Location location = {}) {
  return {location, static_cast<std::uint16_t>(warp * kWarpSize + lane)};
}

}  // namespace

void Arrival::add(LaneMask more, Location where) {
  if (lanes == 0) {
    location = where;
    lane = lowest_bit(more);
  } else if (are_different_lines(location, where)) {
    elsewhere = deed_of(0, lowest_bit(more), where);
  }
  lanes |= more;
}

void BlockRunner::start(const Turn& turn) {
  state.start(turn);
  for (const std::unique_ptr<WarpExecutor>& warp : warps_) {
    warp->start();
  }
  std::fill_n(barriers_.begin(), std::exchange(used_barriers_, 0), Barrier{});
  live_ = runnable_ = low_bits(static_cast<unsigned>(warps_.size()));
}

Progress BlockRunner::run_round() {
  Progress most = Progress::None;
  for (const unsigned warp : SetBits(runnable_)) {
    const Progress progress = take_turn(warp);
    if (progress == Progress::Polled && most == Progress::None) {
      last_polling_ = warp;
    }
    most = std::max(most, progress);
  }
  if (live_ == 0 && !std::exchange(state.has_ended, true)) {
    report_races();
  }
  return most;
}

void BlockRunner::add_live_warps(std::vector<WarpExecutor*>& warps) const {
  for (const unsigned warp : SetBits(live_)) {
    warps.push_back(warps_[warp].get());
  }
}

void BlockRunner::fail_polling(const Fault& fault) const {
  warps_[last_polling_]->fail_waiting(fault);
  std::abort();  // The compiler cannot tell that every override throws.
}

Progress BlockRunner::take_turn(unsigned warp) {
  const Pause pause = warps_[warp]->run();
  if (pause == Pause::Finished) {
    live_ &= ~bit(warp);
    runnable_ &= ~bit(warp);
    for (Barrier& barrier : std::span(barriers_).first(used_barriers_)) {
      release_if_full(barrier);
    }
  } else if (pause == Pause::Barrier) {
    arrive(warp);
  } else if (pause == Pause::Polling) {
    state.races.excuse();
    return Progress::Polled;
  }
  return pause == Pause::Blocked ? Progress::None : Progress::Moved;
}

void BlockRunner::arrive(unsigned warp) {
  const Arrival& arrival = warps_[warp]->arrival();
  Barrier& barrier = barriers_[arrival.barrier.number];
  used_barriers_ = std::max(used_barriers_, arrival.barrier.number + 1U);
  ++barrier.arrivals;
  barrier.arrived |= bit(warp);
  barrier.total.barrier = arrival.barrier;
  barrier.total.voters += arrival.voters;
  barrier.total.true_votes += arrival.true_votes;
  if (state.turn.checks_races) {
    state.races.arrive(warp, barrier.clock);
  }
  if (arrival.barrier.waits) {
    barrier.waiting |= bit(warp);
    runnable_ &= ~bit(warp);
  } else {
    warps_[warp]->release(arrival);
  }
  release_if_full(barrier);
}

void BlockRunner::release_if_full(Barrier& barrier) {
  const BarrierFields& fields = barrier.total.barrier;
  const unsigned needed =
      fields.threads == 0 ? count_bits(live_) : divide_up(fields.threads, kWarpSize);
  if (barrier.arrivals == 0 || barrier.arrivals < needed) {
    return;
  }
  if (fields.number == 0 && fields.threads == 0 && barrier.waiting == barrier.arrived) {
    check_attendance(barrier);
  }
  const bool holds_everyone = barrier.waiting == live_;
  if (holds_everyone) {
    report_races();
  }
  for (const unsigned warp : SetBits(barrier.waiting)) {
    if (state.turn.checks_races && !holds_everyone) {
      state.races.depart(warp, barrier.clock);
    }
    warps_[warp]->release(barrier.total);
  }
  runnable_ |= barrier.waiting;
  barrier = {};
}

/// Every thread of the block should be at one __syncthreads().
void BlockRunner::check_attendance(const Barrier& barrier) {
  const unsigned first_warp = lowest_bit(barrier.waiting);
  const Arrival& first = warps_[first_warp]->arrival();
  const Deed waiter = deed_of(first_warp, first.lane, first.location);
  Finding skipped{Finding::Kind::SkippedBarrier, waiter};
  for (unsigned warp = 0; warp < warps_.size(); ++warp) {
    const bool is_here = (barrier.waiting >> warp & 1) != 0;
    const Arrival& arrival = warps_[warp]->arrival();
    const LaneMask missing =
        first_lanes(state.grid.geometry.block.volume() - Word{warp} * kWarpSize) &
        ~(is_here ? arrival.lanes : 0);
    if (missing != 0 && skipped.amount == 0) {
      skipped.second = deed_of(warp, lowest_bit(missing));
    }
    skipped.amount += count_bits(missing);
    if (is_here && are_different_lines(first.location, arrival.location)) {
      state.warn(
          {Finding::Kind::SplitBarrier, waiter, deed_of(warp, arrival.lane, arrival.location)});
    } else if (is_here && arrival.elsewhere) {
      state.warn({Finding::Kind::SplitBarrier, waiter,
                  deed_of(warp, arrival.elsewhere->thread, arrival.elsewhere->location)});
    }
  }
  if (skipped.amount != 0) {
    state.warn(std::move(skipped));
  }
}

void BlockRunner::report_races() {
  if (state.turn.checks_races) {
    for (Finding& race : state.races.meet()) {
      state.warn(std::move(race));
    }
  }
}

}  // namespace gpusim::ptx
