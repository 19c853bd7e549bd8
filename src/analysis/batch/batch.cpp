#include "batch/batch.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>

#include "base/cores.hpp"
#include "base/lists.hpp"
#include "base/parallel.hpp"

namespace gpusim {

std::uint64_t instructions_of(const Simulation& simulation) {
  const std::vector<KernelInfo>& kernels = simulation.trace.kernels();
  const std::optional<std::vector<std::size_t>>& chosen = simulation.options.kernels;
  std::uint64_t instructions = 0;
  for (std::size_t place = 0; place < kernels.size(); ++place) {
    if (!chosen || std::ranges::binary_search(*chosen, place)) {
      instructions += kernels[place].warp_instructions;
    }
  }
  return instructions;
}

void run_batch(const std::vector<Simulation>& simulations, const BatchOptions& options,
               const std::function<void(std::size_t place, const SimulationOptions&)>& task) {
  const std::vector<std::uint64_t> sizes = transformed(simulations, instructions_of);
  // The largest go first, so that the cores finish together.
  std::vector<std::size_t> order(simulations.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t place) { return sizes[place]; });

  const CoreShares shares = share_cores(options.threads, simulations.size());
  std::mutex mutex;
  Progress overall{.instructions_total = std::reduce(sizes.begin(), sizes.end())};
  std::exception_ptr cancellation;
  parallel_for(order.size(), shares.workers, [&](std::size_t turn) {
    const std::size_t place = order[turn];
    std::uint64_t reported = 0;
    SimulationOptions own = simulations[place].options;
    own.threads = shares.threads_each;
    own.on_progress = [&](const Progress& progress) {
      const std::scoped_lock lock(mutex);
      overall.instructions_done += progress.instructions_done - reported;
      reported = progress.instructions_done;
      try {
        if (options.on_progress && !cancellation) {
          options.on_progress(overall);
        }
      } catch (...) {
        cancellation = std::current_exception();
      }
      if (cancellation) {
        std::rethrow_exception(cancellation);
      }
    };
    task(place, own);
    own.on_progress({sizes[place]});
  });
}

std::vector<BatchOutcome> simulate_batch(
    const std::vector<Simulation>& simulations, const BatchOptions& options,
    const std::function<void(std::size_t place, KernelResult)>& on_result) {
  std::mutex mutex;
  std::vector<BatchOutcome> outcomes(simulations.size());
  run_batch(simulations, options, [&](std::size_t place, const SimulationOptions& own) {
    const auto hand_over = [&](KernelResult result) {
      const std::scoped_lock lock(mutex);
      on_result(place, std::move(result));
    };
    try {
      outcomes[place].program =
          simulate(simulations[place].trace, simulations[place].config, own, hand_over);
    } catch (...) {
      outcomes[place].error = std::current_exception();
    }
  });
  return outcomes;
}

}  // namespace gpusim
