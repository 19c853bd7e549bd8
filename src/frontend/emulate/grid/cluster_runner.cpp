#include "emulate/grid/cluster_runner.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gpusim::ptx {
namespace {

/// Warps that have polled for so many rounds may be waiting for one that need not wait.
constexpr Word kRoundsBeforeGivingUp = 64;

/// Once no warp can go on, one that is at none of Hopper's barriers is at an ordinary one.
Blockage blockage_of(WarpExecutor& warp) {
  return warp.blockage().value_or(Blockage{
      .description = fmt::format("waits for ever at barrier {}: too few threads can arrive",
                                 warp.arrival().barrier.number)});
}

}  // namespace

ClusterRunner::ClusterRunner(const Grid& grid, const WarpFactory& make_warps) : grid_(grid) {
  for (unsigned rank = 0; rank < grid.geometry.cluster_blocks(); ++rank) {
    blocks_.push_back(std::make_unique<BlockRunner>(grid, state_, rank, make_warps));
    state_.blocks.push_back(&blocks_.back()->state);
  }
}

void ClusterRunner::start(std::uint64_t cluster, Turn turn) {
  state_.barrier.start(grid_.geometry.cluster_blocks() * grid_.geometry.warps());
  polled_rounds_ = 0;
  for (const std::unique_ptr<BlockRunner>& block : blocks_) {
    turn.block = grid_.geometry.block_in(cluster, block->state.rank);
    block->start(turn);
  }
}

bool ClusterRunner::advance(unsigned patience) {
  has_moved_ = false;
  for (unsigned idle_rounds = 0; !has_ended();) {
    const Progress progress = run_round();
    if (progress == Progress::None && !give_up_a_wait(kNeverGivesUp - 1)) {
      fail_blocked();
    }
    const bool moved = progress != Progress::Polled;
    has_moved_ = has_moved_ || moved;
    idle_rounds = moved ? 0 : idle_rounds + 1;
    polled_rounds_ = moved ? 0 : polled_rounds_ + 1;
    if (!moved && polled_rounds_ % kRoundsBeforeGivingUp == 0) {
      give_up_a_wait(kSlightReluctance);
    }
    if (idle_rounds >= patience && grid_.conduct.may_wait_for_blocks) {
      return false;
    }
  }
  return true;
}

Progress ClusterRunner::run_round() {
  Progress most = Progress::None;
  for (const std::unique_ptr<BlockRunner>& block : blocks_) {
    const Progress progress = block->run_round();
    if (progress == Progress::Polled && most == Progress::None) {
      last_polling_ = block.get();
    }
    most = std::max(most, progress);
  }
  return most;
}

bool ClusterRunner::has_ended() const {
  return std::ranges::all_of(state_.blocks, &BlockState::has_ended);
}

std::vector<WarpExecutor*> ClusterRunner::live_warps() const {
  std::vector<WarpExecutor*> warps;
  for (const std::unique_ptr<BlockRunner>& block : blocks_) {
    block->add_live_warps(warps);
  }
  return warps;
}

bool ClusterRunner::give_up_a_wait(Word most_reluctance) {
  WarpExecutor* readiest = std::ranges::min(live_warps(), {}, &WarpExecutor::reluctance);
  if (readiest->reluctance() > most_reluctance) {
    return false;
  }
  readiest->give_up();
  return true;
}

void ClusterRunner::fail_blocked() const {
  WarpExecutor* blamed =
      std::ranges::min(live_warps(), {}, [](auto* warp) { return blockage_of(*warp).lack; });
  blamed->fail_waiting({0, blockage_of(*blamed).description, Fault::Kind::Hang});
}

void ClusterRunner::fail_polling(const Fault& fault) const {
  last_polling_->fail_polling(fault);
}

void ClusterRunner::send_steps_to(StepSink* steps) {
  for (BlockState* block : state_.blocks) {
    block->turn.steps = steps;
  }
}

Word ClusterRunner::instructions() const {
  Word total = 0;
  for (const BlockState* block : state_.blocks) {
    total += block->report.instructions;
  }
  return total;
}

GridReport ClusterRunner::report() const {
  GridReport total;
  for (const BlockState* block : state_.blocks) {
    total.add(block->report);
  }
  return total;
}

}  // namespace gpusim::ptx
