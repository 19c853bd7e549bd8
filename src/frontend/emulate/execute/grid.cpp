#include "emulate/execute/grid.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "emulate/execute/warp.hpp"
#include "isa/checks.hpp"

namespace gpusim::ptx {
namespace {

/// Runs the warps of one block, each for as long as it can go on.
class BlockRunner {
 public:
  explicit BlockRunner(Launch& launch) {
    const auto count = divide_up<Word>(launch.geometry.block.volume(), kWarpSize);
    for (unsigned warp = 0; warp < count; ++warp) {
      warps_.emplace_back(launch, warp);
    }
  }

  void run(std::uint64_t block) {
    for (Warp& warp : warps_) {
      warp.start(block);
    }
    barriers_.fill({});
    live_ = runnable_ = low_bits(static_cast<unsigned>(warps_.size()));
    while (runnable_ != 0) {
      for (const unsigned warp : SetBits(runnable_)) {
        take_turn(warp);
      }
    }
    if (live_ != 0) {
      const Warp& stuck = warps_[lowest_bit(live_)];
      stuck.fail_at_barrier(fmt::format("waits for ever at barrier {}: too few threads can arrive",
                                        stuck.arrival().barrier.number));
    }
  }

 private:
  struct Barrier {
    unsigned arrived = 0;  ///< Warps.
    std::uint64_t waiting = 0;
    Arrival total;
  };

  void take_turn(unsigned warp) {
    const Warp::Pause pause = warps_[warp].run();
    if (pause == Warp::Pause::Finished) {
      live_ &= ~bit(warp);
      runnable_ &= ~bit(warp);
      for (Barrier& barrier : barriers_) {
        release_if_full(barrier);
      }
    } else if (pause == Warp::Pause::Barrier) {
      arrive(warp);
    }
  }

  void arrive(unsigned warp) {
    const Arrival& arrival = warps_[warp].arrival();
    Barrier& barrier = barriers_[arrival.barrier.number];
    ++barrier.arrived;
    barrier.total = {arrival.barrier, barrier.total.voters + arrival.voters,
                     barrier.total.true_votes + arrival.true_votes};
    if (arrival.barrier.waits) {
      barrier.waiting |= bit(warp);
      runnable_ &= ~bit(warp);
    } else {
      warps_[warp].release(arrival);
    }
    release_if_full(barrier);
  }

  void release_if_full(Barrier& barrier) {
    const std::uint32_t threads = barrier.total.barrier.threads;
    const unsigned needed = threads == 0 ? count_bits(live_) : divide_up(threads, kWarpSize);
    if (barrier.arrived == 0 || barrier.arrived < needed) {
      return;
    }
    for (const unsigned warp : SetBits(barrier.waiting)) {
      warps_[warp].release(barrier.total);
    }
    runnable_ |= barrier.waiting;
    barrier = {};
  }

  std::deque<Warp> warps_;
  std::array<Barrier, kBarrierCount> barriers_;
  std::uint64_t live_ = 0;
  std::uint64_t runnable_ = 0;
};

}  // namespace

bool warps_take_turns(const Program& program) {
  const auto may_wait = [](const BasicBlock& block) {
    return block.polls || block.ending() >= Role::Barrier;
  };
  return std::ranges::any_of(program.functions, [&](const Function& function) {
    return std::ranges::any_of(function.blocks, may_wait);
  });
}

Word run_grid(Launch& launch, const std::function<void(Word)>& on_block) {
  for (const Function& function : launch.program.functions) {
    for (const BasicBlock& block : function.blocks) {
      launch.records.resize(std::max<std::size_t>(launch.records.size(), block.accesses));
    }
  }
  BlockRunner runner(launch);
  Word instructions = 0;
  for (std::uint64_t block = 0; block < launch.geometry.grid.volume(); ++block) {
    launch.memory.shared.clear();
    launch.block_instructions = 0;
    runner.run(block);
    instructions += launch.block_instructions;
    on_block(block + 1);
  }
  return instructions;
}

}  // namespace gpusim::ptx
