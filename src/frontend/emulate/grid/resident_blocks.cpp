// The part of GridRunner that lets blocks wait for each other, as at a grid-wide barrier.

#include "emulate/grid/grid_runner.hpp"

namespace gpusim::ptx {
namespace {

/// More than any GPU holds at once.
constexpr Word kMostResidentWarps = 16384;

}  // namespace

/// The resident blocks take turns, and another starts whenever the newest must wait too.
void GridRunner::run_resident(std::unique_ptr<ClusterRunner> waiting) {
  std::deque<Resident> residents;
  residents.push_back({std::move(waiting)});
  Word fruitless_instructions = 0;
  while (!residents.empty()) {
    bool has_moved = false;
    while (admit(residents)) {
      has_moved = true;
      if (residents.back().has_ended) {
        break;
      }
    }
    for (Resident& resident : residents) {
      if (!resident.has_ended) {
        const Word before = resident.runner->instructions();
        resident.has_ended = resident.runner->advance(1);
        has_moved = has_moved || resident.runner->has_moved();
        fruitless_instructions += resident.runner->instructions() - before;
        report_progress();
      }
    }
    retire_ended(residents);
    fruitless_instructions = has_moved ? 0 : fruitless_instructions;
    if (fruitless_instructions > grid_.warp_instruction_limit) {
      residents.front().runner->fail_polling(
          endless_loop(0, "grid", grid_.warp_instruction_limit, true));
    }
  }
}

/// Starts the next block, if there is one and room for it, and runs it until it ends or waits.
bool GridRunner::admit(std::deque<Resident>& residents) {
  const std::uint64_t block = next_ + residents.size();
  const Word warps = Word{grid_.geometry.warps()} * grid_.geometry.cluster_blocks();
  if (block == clusters_ || (residents.size() + 1) * warps > kMostResidentWarps) {
    return false;
  }
  Resident& resident = residents.emplace_back(Resident{take_runner()});
  if (options_.steps != nullptr && !options_.interleaves_blocks) {
    resident.log = std::make_unique<StepLog>();
  }
  resident.runner->start(block, turn_of(block, resident.log ? resident.log.get() : options_.steps));
  resident.has_ended = resident.runner->advance(1);
  return true;
}

/// The oldest block that is left writes its steps straight to the trace.
void GridRunner::retire_ended(std::deque<Resident>& residents) {
  for (; !residents.empty(); residents.pop_front()) {
    Resident& oldest = residents.front();
    if (const std::unique_ptr<StepLog> log = std::move(oldest.log)) {
      log->replay(*options_.steps);
      oldest.runner->send_steps_to(options_.steps);
    }
    if (!oldest.has_ended) {
      return;
    }
    retire(oldest.runner->report());
    idle_.push_back(std::move(oldest.runner));
  }
}

}  // namespace gpusim::ptx
