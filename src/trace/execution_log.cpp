#include "trace/execution_log.hpp"

#include <algorithm>

#include "base/cores.hpp"
#include "base/host_instructions.hpp"

namespace gpusim {

void ExecutionLog::append(std::uint32_t instruction, LaneMask mask,
                          std::span<const LaneAddresses> sets) {
  if (instruction >= last_shapes_.size()) {
    last_shapes_.resize(instruction + 1);
  }
  for (std::size_t set = 0; set < sets.size(); ++set) {
    LaneAddresses& kept =
        sets_.emplace_back(shapes_.classify(sets[set], last_shapes_[instruction].at(set)));
    if (kept.shape == LaneAddresses::kNoShape) {
      kept.offsets = &lists_.emplace_back(*kept.offsets);
    }
  }
  steps_.push_back({instruction, 1, mask, static_cast<std::uint32_t>(sets.size())});
}

std::size_t ExecutionLog::bytes() const {
  return steps_.size() * sizeof(LoggedStep) + sets_.size() * sizeof(LaneAddresses) +
         lists_.size() * sizeof(LaneArray);
}

void ExecutionLog::replay(Mark from, Mark to, WarpId warp, KernelWriter& kernel) const {
  run_optimized([&] {
    std::array<LaneAddresses, 2> sets;
    for (const LoggedStep& step : std::span(steps_).first(to.step).subspan(from.step)) {
      if (step.sets == 0) {
        kernel.append_run(warp, step.first, step.count, step.mask);
        continue;
      }
      for (LaneAddresses& set : std::span(sets).first(step.sets)) {
        set = sets_[from.set++];
        set.offsets = set.offsets != nullptr ? set.offsets : &shapes_.shapes()[set.shape];
      }
      kernel.append(warp, step.first, step.mask, std::span(sets).first(step.sets));
    }
  });
}

unsigned logging_threads(unsigned threads) {
  // Any more would only wait for the one that appends.
  constexpr unsigned kMostThreads = 15;
  threads = threads != 0 ? threads : available_cores();
  return threads <= 1 ? 0 : std::min(threads, kMostThreads);
}

}  // namespace gpusim
