// Sampled runs against exact ones: how much faster they are, and how wrong.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <map>
#include <optional>

#include "base/cores.hpp"
#include "base/parallel.hpp"
#include "base/temporary_folder.hpp"
#include "benchmarks.hpp"
#include "cost.hpp"
#include "gpusim/simulate.hpp"

namespace gpusim::bench {
namespace {

namespace fs = std::filesystem;

/// The second GPU is an H100 with these changes, so that any kernel's time moves.
constexpr std::array<std::pair<const char*, const char*>, 2> kChanges{
    {{"sm.count", "99"}, {"dram.channels", "40"}}};
constexpr std::array kGpuNames{"h100", "smaller"};
/// Sampling is for runs that take longer than this exactly.
constexpr double kLongSeconds = 10;

/// One metric of a kernel, an instruction or an allocation.
struct Reading {
  double value = 0;
  bool is_estimate = false;
  std::array<char, 39> key{};
};

/// The sum of the kernels' times, so that copies cannot hide an error.
struct KernelTime {
  double microseconds = 0;
  Interval interval;  ///< Both ends are the time if nothing was skipped.
};

template <typename Record>
void write_record(std::ostream& out, const Record& record) {
  out.write(reinterpret_cast<const char*>(&record), sizeof record);
}

template <typename Record>
std::optional<Record> read_record(std::istream& in) {
  Record record;
  in.read(reinterpret_cast<char*>(&record), sizeof record);
  return in ? std::optional(record) : std::nullopt;
}

void write_readings(std::ostream& out, const Metrics& metrics) {
  for (std::size_t place = 0; place < metrics.values().size(); ++place) {
    Reading reading{metrics.values()[place],
                    !metrics.intervals().empty() && metrics.intervals()[place].has_value()};
    metrics.definitions()[place].key.copy(reading.key.data(), reading.key.size() - 1);
    write_record(out, reading);
  }
}

/// One simulation. It has a process of its own, and leaves its results in two files.
struct Run {
  fs::path trace;
  std::size_t gpu = 0;
  bool is_sampled = false;
  fs::path readings_file;
  fs::path time_file;
  std::optional<Cost> cost;  ///< Absent if it failed.

  void simulate_into_files() const {
    Config config = Config::load("h100");
    for (const auto& [key, value] : std::span(kChanges).first(gpu == 0 ? 0 : kChanges.size())) {
      config.set(key, value);
    }
    std::ofstream readings(readings_file, std::ios::binary);
    readings.exceptions(std::ios::failbit | std::ios::badbit);
    const auto keep = [&readings](const KernelResult& result) {
      write_readings(readings, result.metrics);
      for (const InstructionResult& instruction : result.instructions) {
        write_readings(readings, instruction.metrics);
      }
      for (const AllocationResult& allocation : result.allocations) {
        write_readings(readings, allocation.metrics);
      }
    };
    const ProgramResult program =
        simulate(Trace::open(trace), config, {.threads = 1, .sample = is_sampled}, keep);
    readings.close();
    const double time = program.kernel_time_us;
    std::ofstream out(time_file, std::ios::binary);
    write_record(out, KernelTime{time, program.intervals ? program.intervals->kernel_time_us
                                                         : Interval{time, time}});
  }

  void measure() {
    const std::string name = fmt::format("{} on {}, {}", trace.stem().string(), kGpuNames.at(gpu),
                                         is_sampled ? "sampled" : "exact");
    try {
      cost = cost_apart([this] { simulate_into_files(); });
      fmt::print(stderr, "{}: {:.3f} us in {:.2f} s\n", name, time().microseconds,
                 cost->cpu_seconds);
    } catch (const std::runtime_error& error) {
      cost.reset();
      fmt::print(stderr, "{}: {}\n", name, error.what());
    }
  }

  KernelTime time() const {
    std::ifstream in(time_file, std::ios::binary);
    if (const std::optional<KernelTime> time = read_record<KernelTime>(in)) {
      return *time;
    }
    throw std::runtime_error("its result could not be written");
  }
};

/// "equal", or the first metric that the sampled run gives as exact and that is not.
std::string compare_counts(const Run& exact, const Run& sampled) {
  std::ifstream exact_readings(exact.readings_file, std::ios::binary);
  std::ifstream sampled_readings(sampled.readings_file, std::ios::binary);
  for (;;) {
    const std::optional<Reading> truth = read_record<Reading>(exact_readings);
    const std::optional<Reading> claim = read_record<Reading>(sampled_readings);
    if (!truth && !claim) {
      return "equal";
    }
    if (!truth || !claim || truth->key != claim->key) {
      return "other rows";
    }
    const bool are_unknown = std::isnan(truth->value) && std::isnan(claim->value);
    if (!claim->is_estimate && claim->value != truth->value && !are_unknown) {
      return truth->key.data();
    }
  }
}

/// A trace on one GPU, sampled against exact.
struct Trial {
  Cost exact;
  Cost sampled;
  double exact_us = 0;
  KernelTime estimate;
  std::string counts;

  double gain() const { return exact.cpu_seconds / sampled.cpu_seconds; }
  /// How far a time is from the exact one.
  double percent_off(double microseconds) const { return 100 * (microseconds / exact_us - 1); }
  double error() const { return percent_off(estimate.microseconds); }
  bool is_covered() const {
    return estimate.interval.low <= exact_us && exact_us <= estimate.interval.high;
  }
};

using Trials = std::array<Trial, kGpuNames.size()>;

/// In percent, of the first GPU's speed-up over the second.
double error_of_speedup(const Trials& trials) {
  const double exact = trials[1].exact_us / trials[0].exact_us;
  const double sampled = trials[1].estimate.microseconds / trials[0].estimate.microseconds;
  return 100 * (sampled / exact - 1);
}

void print_rows(const std::string& name, const Trials& trials) {
  for (std::size_t gpu = 0; gpu < trials.size(); ++gpu) {
    const Trial& trial = trials[gpu];
    fmt::print(
        "{:<22}{:<8}{:>8.1f}{:>10.2f}{:>7.1f}{:>+9.2f}{:>+8.2f}{:>+7.2f}{:>7}{:>11}{:>10.0f}"
        "{:>8.0f}  {}\n",
        gpu == 0 ? name : "", kGpuNames.at(gpu), trial.exact.cpu_seconds, trial.sampled.cpu_seconds,
        trial.gain(), trial.error(), trial.percent_off(trial.estimate.interval.low),
        trial.percent_off(trial.estimate.interval.high), trial.is_covered() ? "yes" : "NO",
        gpu == 0 ? "" : fmt::format("{:+.2f}", error_of_speedup(trials)),
        trial.exact.peak_mebibytes, trial.sampled.peak_mebibytes, trial.counts);
  }
}

void print_summary(const std::string& title, const std::vector<Trials>& traces) {
  std::vector<Trial> all;
  double worst_speedup = 0;
  for (const Trials& trials : traces) {
    all.insert(all.end(), trials.begin(), trials.end());
    worst_speedup = std::max(worst_speedup, std::abs(error_of_speedup(trials)));
  }
  GeometricMean gain;
  double sum_of_errors = 0;
  double worst_error = 0;
  for (const Trial& trial : all) {
    gain.add(trial.gain());
    sum_of_errors += std::abs(trial.error());
    worst_error = std::max(worst_error, std::abs(trial.error()));
  }
  fmt::print(
      "\n{}: {} runs\n"
      "  {:.1f} times as fast in the geometric mean, and {:.1f} at the least\n"
      "  the time is off by {:.2f}% on average, and {:.2f}% at worst\n"
      "  the interval covers the exact time in {}, and what has no interval is equal in {}\n"
      "  the speed-up between the GPUs is off by {:.2f}% at worst\n",
      title, all.size(), gain.value(), std::ranges::min(all, {}, &Trial::gain).gain(),
      sum_of_errors / static_cast<double>(all.size()), worst_error,
      std::ranges::count_if(all, &Trial::is_covered),
      std::ranges::count(all, "equal", &Trial::counts), worst_speedup);
}

void print_summaries(const std::string& folder, std::vector<Trials> traces) {
  print_summary(folder, traces);
  const std::size_t short_ones = std::erase_if(
      traces, [](const Trials& trials) { return trials[0].exact.cpu_seconds <= kLongSeconds; });
  if (short_ones > 0 && !traces.empty()) {
    print_summary(fmt::format("{}, those of over {} s", folder, kLongSeconds), traces);
  }
}

/// The exact runs, which are the long ones, and then the sampled ones in the same order.
std::vector<Run> plan_runs(const Paths& traces, const fs::path& folder) {
  std::vector<Run> runs;
  for (const bool is_sampled : {false, true}) {
    for (const fs::path& trace : traces) {
      for (std::size_t gpu = 0; gpu < kGpuNames.size(); ++gpu) {
        runs.push_back({trace, gpu, is_sampled, folder / fmt::format("{}.readings", runs.size()),
                        folder / fmt::format("{}.time", runs.size())});
      }
    }
  }
  return runs;
}

/// Nothing if one of the trace's runs failed.
std::optional<Trials> trials_of(const std::vector<Run>& runs, std::size_t trace) {
  Trials trials;
  for (std::size_t gpu = 0; gpu < trials.size(); ++gpu) {
    const Run& exact = runs[trace * trials.size() + gpu];
    const Run& sampled = runs[runs.size() / 2 + trace * trials.size() + gpu];
    if (!exact.cost || !sampled.cost) {
      return std::nullopt;
    }
    trials[gpu] = {*exact.cost, *sampled.cost, exact.time().microseconds, sampled.time(),
                   compare_counts(exact, sampled)};
  }
  return trials;
}

}  // namespace

void measure_sampling(const Paths& traces) {
  if (traces.empty()) {
    throw std::runtime_error("--sampling needs traces");
  }
  const TemporaryFolder scratch;
  std::vector<Run> runs = plan_runs(traces, scratch.path());
  parallel_for(runs.size(), available_cores(), [&](std::size_t place) { runs[place].measure(); });

  fmt::print("{:<22}{:<8}{:>8}{:>10}{:>7}{:>9}{:>15}{:>7}{:>11}{:>10}{:>8}  {}\n", "Trace", "GPU",
             "Exact s", "Sampled s", "Gain", "Error %", "Interval, %", "Covers", "Speed-up %",
             "Exact MiB", "Sampled", "Counts");
  std::map<std::string, std::vector<Trials>> by_folder;
  std::size_t failures = 0;
  for (std::size_t trace = 0; trace < traces.size(); ++trace) {
    if (const std::optional<Trials> trials = trials_of(runs, trace)) {
      print_rows(traces[trace].stem(), *trials);
      by_folder[fs::absolute(traces[trace]).parent_path().filename()].push_back(*trials);
    } else {
      ++failures;
    }
  }
  for (const auto& [folder, trials] : by_folder) {
    print_summaries(folder, trials);
  }
  if (failures > 0) {
    throw std::runtime_error(fmt::format("{} of the traces failed, and are left out", failures));
  }
}

}  // namespace gpusim::bench
