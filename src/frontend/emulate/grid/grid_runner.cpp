#include "emulate/grid/grid_runner.hpp"

#include <algorithm>

namespace gpusim::ptx {
namespace {

constexpr std::uint64_t kCheckedStride = 17;  ///< Prime, to reach every column of a grid.

}  // namespace

GridRunner::GridRunner(Grid& grid, WarpFactory make_warps, Options options)
    : grid_(grid), make_warps_(std::move(make_warps)), options_(std::move(options)) {
  grid.on_long_block = [this] { report_progress(); };
}

GridReport GridRunner::run() {
  while (next_ < clusters_) {
    if (can_run_ahead()) {
      run_batch();
    } else {
      run_in_turn();
    }
    report_progress();
  }
  write_committed();
  return std::move(report_);
}

Turn GridRunner::turn_of(std::uint64_t cluster, StepSink* steps) const {
  return {.steps = options_.steps != nullptr ? steps : nullptr,
          .checks_races = cluster < checked_clusters_ || cluster % kCheckedStride == 0 ||
                          cluster + 1 == clusters_};
}

std::unique_ptr<ClusterRunner> GridRunner::take_runner() {
  if (idle_.empty()) {
    return std::make_unique<ClusterRunner>(grid_, make_warps_);
  }
  std::unique_ptr<ClusterRunner> runner = std::move(idle_.back());
  idle_.pop_back();
  return runner;
}

void GridRunner::retire(const GridReport& report) {
  if (next_++ == 0) {
    checked_clusters_ = options_.checked_instructions / std::max<Word>(report.instructions, 1) + 2;
  }
  longest_cluster_ = std::max(longest_cluster_, report.instructions);
  report_.add(report);
}

void GridRunner::run_in_turn() {
  write_committed();
  std::unique_ptr<ClusterRunner> runner = take_runner();
  runner->start(next_, turn_of(next_, options_.steps));
  if (runner->advance(grid_.workspace != 0 ? 1 : kPatience)) {
    retire(runner->report());
    idle_.push_back(std::move(runner));
  } else {
    run_resident(std::move(runner));
  }
}

}  // namespace gpusim::ptx
