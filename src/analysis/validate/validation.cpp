#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/kernel_name.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "batch/batch.hpp"
#include "config/gpu_config.hpp"
#include "gpusim/error.hpp"
#include "render/figures.hpp"
#include "render/wording.hpp"
#include "validate/counter_check.hpp"
#include "validate/judgement.hpp"
#include "validate/pairing.hpp"
#include "validate/polling.hpp"

namespace gpusim {
namespace {

/// The launches that pair with one measured kernel: several only for a row of a summary.
struct LaunchGroup {
  KernelInfo first;
  std::vector<Metrics> metrics;
  bool incomplete = false;
  double widest_strong_load = 0;
};

/// One trace, opened and paired with its counters.
struct Job {
  const ValidationCase* source = nullptr;
  Trace trace;
  Profile profile;
  std::vector<std::size_t> traced;    ///< The places of the launches that have a partner,
  std::vector<std::size_t> measured;  ///< and of their partners.
  std::vector<std::size_t> partners;  ///< For each measured kernel, how many launches pair with it.
  std::size_t simulated = 0;
  std::map<std::size_t, LaunchGroup> groups;  ///< Those that still lack some of their launches.
  std::vector<KernelValidation> results;
  std::vector<std::string> warnings;
};

std::string describe(const MeasuredShape& shape) {
  if (shape.dimensions) {
    return format_shape(*shape.dimensions);
  }
  return shape.volume ? with_thousands(*shape.volume) : "?";
}

Job prepare(const ValidationCase& source, const ImportOptions& import,
            std::vector<std::string>& unpaired) {
  Job job{&source, Trace::open(source.trace, import), read_profile(source.counters)};
  const std::vector<KernelInfo>& kernels = job.trace.kernels();
  const auto pairs = pair_kernels(kernels, job.profile.kernels);
  job.partners.resize(job.profile.kernels.size());
  for (std::size_t place = 0; place < kernels.size(); ++place) {
    const KernelInfo& kernel = kernels[place];
    if (pairs[place]) {
      job.traced.push_back(place);
      job.measured.push_back(*pairs[place]);
      ++job.partners[*pairs[place]];
    } else {
      unpaired.push_back(printable(fmt::format(
          "{}: kernel {}, {} (grid {}, block {}), was not measured", source.name, kernel.number,
          base_kernel_name(kernel.name), format_shape(kernel.grid), format_shape(kernel.block))));
    }
  }
  for (std::size_t place = 0; place < job.partners.size(); ++place) {
    if (const MeasuredKernel& kernel = job.profile.kernels[place]; job.partners[place] == 0) {
      unpaired.push_back(printable(fmt::format("{}: ID {}, {} (grid {}, block {}), was not traced",
                                               source.counters.filename().string(), kernel.id,
                                               base_kernel_name(kernel.name), describe(kernel.grid),
                                               describe(kernel.block))));
    }
  }
  return job;
}

/// Empty unless the file shows that it was measured on another GPU than the config's.
std::string warn_of_other_gpu(const MeasuredDevice& device, const Config& config) {
  const GpuConfig gpu = config.gpu();
  std::string difference;
  if (!device.name.empty() && !contains_ignoring_case(device.name, config.preset()) &&
      !contains_ignoring_case(device.name, config.name())) {
    difference = fmt::format("on {}, but the config is {}", quote(device.name), config.name());
  } else if (device.sm_count != 0 && device.sm_count != gpu.sm.count) {
    difference = fmt::format("on {} SMs, but the config has {}", device.sm_count, gpu.sm.count);
  } else if (device.architecture != 0 && device.architecture != gpu.sm.architecture) {
    difference = fmt::format("on sm_{}, but the config is of sm_{}", device.architecture,
                             gpu.sm.architecture);
  }
  return difference.empty() ? ""
                            : fmt::format(
                                  "A DIFFERENT GPU: the counters were measured {}. "
                                  "Only the counts that a trace fixes can be compared.",
                                  printable(difference));
}

void warn_of_partial_summaries(const Job& job, std::vector<std::string>& warnings) {
  for (std::size_t place = 0; place < job.partners.size(); ++place) {
    const MeasuredKernel& kernel = job.profile.kernels[place];
    if (job.partners[place] > 0 && job.partners[place] < kernel.invocations.value_or(1)) {
      warnings.push_back(printable(fmt::format(
          "{}: the counters of {} are the averages of {} launches, of which the trace has {}.",
          job.source->name, base_kernel_name(kernel.name), kernel.invocations.value_or(1),
          job.partners[place])));
    }
  }
}

void add_result(Job& job, KernelResult result) {
  const ValidationCase& source = *job.source;
  const std::size_t partner = job.measured[job.simulated++];
  LaunchGroup& group = job.groups.try_emplace(partner, LaunchGroup{result.kernel}).first->second;
  group.incomplete = group.incomplete || is_incomplete(result);
  group.widest_strong_load =
      std::max(group.widest_strong_load, widest_strong_load(result.instructions));
  group.metrics.push_back(std::move(result.metrics));
  const std::size_t count = group.metrics.size();
  if (count < job.partners[partner]) {
    return;
  }
  std::string label = printable(source.name);
  label += job.trace.kernels().size() > 1 ? fmt::format(" #{}", group.first.number) : "";
  label += count > 1 ? fmt::format(" (mean of {})", count) : "";
  const Metrics metrics = count > 1 ? mean_of(group.metrics) : group.metrics.front();
  std::vector<CounterCheck> checks =
      check_counters(metrics, job.profile.kernels[partner], source.timing_dependent);
  if (allow_for_polling(checks, group.widest_strong_load)) {
    job.warnings.push_back(label +
                           " seems to poll: the two runs made different numbers of strong loads, "
                           "so the requests and sectors of its global loads are not judged.");
  }
  job.results.push_back({source.name, label, std::move(group.first), source.group,
                         source.timing_dependent, group.incomplete, std::move(checks)});
  job.groups.erase(partner);
}

void collect(Job& job, const BatchOutcome& outcome, Validation& validation) {
  try {
    if (outcome.error) {
      std::rethrow_exception(outcome.error);
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", printable(job.source->trace.string()), error.what()));
  }
  append_range(validation.warnings, job.warnings);
  for (KernelValidation& result : job.results) {
    const bool has_counters = !result.checks.empty();
    if (result.incomplete) {
      validation.warnings.push_back(
          result.label +
          " is INCOMPLETE: its trace misses some work, so its time is not compared.");
      std::erase_if(result.checks,
                    [](const CounterCheck& check) { return std::isnan(check.simulated); });
    }
    if (!has_counters) {
      validation.unpaired.push_back(
          fmt::format("{}: {} has none of the counters that 'gpusim metrics' lists", result.label,
                      printable(job.source->counters.filename().string())));
    } else {
      validation.kernels.push_back(std::move(result));
    }
  }
}

}  // namespace

Validation validate(const Suite& suite, const Config& config, const ValidationOptions& options) {
  Validation validation{config, options.caches, suite.tolerances};
  validation.unpaired = suite.without_counters;
  std::vector<Job> jobs;
  std::vector<Simulation> simulations;
  for (const ValidationCase& source : suite.cases) {
    Job job = prepare(source, options.import, validation.unpaired);
    append_range(validation.trace_files, job.trace.sources());
    if (job.traced.empty()) {
      continue;
    }
    const std::string warning = warn_of_other_gpu(job.profile.device, config);
    if (!warning.empty() && std::ranges::count(validation.warnings, warning) == 0) {
      validation.warnings.push_back(warning);
    }
    warn_of_partial_summaries(job, validation.warnings);
    simulations.push_back(
        {job.trace,
         config,
         {.caches = options.caches, .kernels = job.traced, .serialize = true, .replayed = true}});
    jobs.push_back(std::move(job));
  }
  const std::vector<BatchOutcome> outcomes = simulate_batch(
      simulations, {options.threads, options.on_progress},
      [&](std::size_t place, KernelResult result) { add_result(jobs[place], std::move(result)); });
  for (std::size_t place = 0; place < jobs.size(); ++place) {
    collect(jobs[place], outcomes[place], validation);
  }
  if (validation.kernels.empty()) {
    constexpr std::size_t kMostReasons = 10;
    validation.unpaired.resize(std::min(validation.unpaired.size(), kMostReasons));
    throw InputError("there is nothing to compare; launches pair by name, grid and block:\n  " +
                     join(validation.unpaired, "\n  "));
  }
  judge(validation);
  return validation;
}

}  // namespace gpusim
