#include "device/simulate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/cores.hpp"
#include "device/allocations.hpp"
#include "device/kernel_result.hpp"
#include "device/program/program.hpp"
#include "gpusim/error.hpp"
#include "rules/occupancy.hpp"
#include "trace/trace_file.hpp"

namespace gpusim {
namespace {

/// A window has too little work for more threads than this to gain anything.
constexpr unsigned kMostUsefulThreads = 16;
constexpr unsigned kMostThreads = 64;

std::vector<std::size_t> chosen_kernels(const Trace& trace, const SimulationOptions& options) {
  std::vector<std::size_t> kernels(trace.kernels().size());
  std::iota(kernels.begin(), kernels.end(), std::size_t{0});
  if (!options.kernels) {
    return kernels;
  }
  if (!std::ranges::is_sorted(*options.kernels) ||
      !std::ranges::includes(kernels, *options.kernels)) {
    throw InputError(fmt::format("the kernels to simulate must be distinct, ascending and below {}",
                                 kernels.size()));
  }
  return *options.kernels;
}

AllocationMap map_of(const std::vector<const Event*>& allocations) {
  std::vector<AllocationMap::Range> ranges;
  ranges.reserve(allocations.size());
  for (const Event* allocation : allocations) {
    ranges.push_back({allocation->address, allocation->bytes});
  }
  return AllocationMap(ranges);
}

bool link_is_estimated(const Config& config) {
  return std::ranges::any_of(config.settings(), [](const Setting& setting) {
    return setting.key.starts_with("copy.") && setting.key.ends_with("bandwidth") &&
           setting.source == Setting::Source::Estimated;
  });
}

}  // namespace

ProgramResult simulate(const Trace& trace, const GpuConfig& gpu, const SimulationOptions& options,
                       const HostOptions& host,
                       const std::function<void(KernelResult)>& on_result) {
  const std::vector<std::size_t> kernels = chosen_kernels(trace, options);
  Progress progress;
  for (const std::size_t index : kernels) {
    // A kernel that cannot fit is refused before any time is spent on the others.
    find_occupancy(trace.kernels()[index], gpu);
    progress.instructions_total += trace.kernels()[index].warp_instructions;
  }
  const auto report_progress = [&](std::uint64_t done_in_kernel) {
    if (options.on_progress) {
      options.on_progress(
          {progress.instructions_done + done_in_kernel, progress.instructions_total});
    }
  };

  Gpu machine(gpu, host);
  LiveAllocations live(trace.file().events());
  Program program(trace, gpu);
  for (const std::size_t index : kernels) {
    for (const Program::Range& range : program.advance_to(index)) {
      if (options.caches == Caches::Carried) {
        machine.pass_through_l2(range.address, range.bytes);
      }
    }
    const KernelReader kernel = trace.file().open_kernel(index);
    const std::vector<const Event*> allocations = live.at_launch_of(index);
    const KernelRun run =
        machine.run({kernel, map_of(allocations), options.caches == Caches::Carried,
                     options.timeline, options.blocks, report_progress});
    progress.instructions_done += kernel.info().warp_instructions;
    report_progress(0);
    KernelResult result = make_result(kernel, gpu, run, allocations);
    program.launch(kernel, result.metrics["time_us"]);
    if (on_result) {
      on_result(std::move(result));
    }
  }
  return program.finish(options.timeline);
}

ProgramResult simulate(const Trace& trace, const Config& config, const SimulationOptions& options,
                       const std::function<void(KernelResult)>& on_result) {
  const unsigned threads = options.threads != 0
                               ? std::min(options.threads, kMostThreads)
                               : std::clamp(available_cores(), 1U, kMostUsefulThreads);
  ProgramResult program = simulate(trace, config.gpu(), options, {.threads = threads}, on_result);
  if (program.copy_time_us > 0 && link_is_estimated(config)) {
    program.notes.push_back(
        {.text = "Copy times rest on estimates, not on measurements of this GPU and its host; "
                 "'gpusim calibrate' measures them."});
  }
  return program;
}

std::vector<KernelResult> simulate(const Trace& trace, const Config& config,
                                   const SimulationOptions& options) {
  std::vector<KernelResult> results;
  simulate(trace, config, options,
           [&results](KernelResult result) { results.push_back(std::move(result)); });
  return results;
}

}  // namespace gpusim
