#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpusim/simulate.hpp"
#include "validate/comparison.hpp"
#include "validate/suite.hpp"

namespace gpusim {

struct KernelValidation {
  std::string trace;
  std::string label;  ///< The trace's name, with the launch's number if it has several.
  KernelInfo kernel;
  Group group = Group::Tuning;
  bool timing_dependent = false;
  bool incomplete = false;
  std::vector<Comparison> comparisons;
};

/// One metric's absolute errors, over the kernels on which it is judged.
struct MetricSummary {
  MetricDefinition metric;
  std::size_t kernels = 0;
  double mean_error = 0;
  double worst_error = 0;
  std::string worst_kernel;
};

struct GroupSummary {
  Group group = Group::Tuning;
  std::size_t kernels = 0;
  std::vector<MetricSummary> metrics;
};

/// The simulator held against the hardware's counters.
struct Validation {
  Config config;
  Caches caches = Caches::Cold;
  Tolerances tolerances;
  std::vector<KernelValidation> kernels;
  std::vector<GroupSummary> groups;
  std::vector<std::filesystem::path> trace_files;  ///< All that the traces were read from.
  // In printable words, a line each.
  std::vector<std::string> unpaired;
  std::vector<std::string> warnings;
  std::vector<std::string> failures;  ///< The tolerances that were exceeded.
};

/// Fills in the groups and the failures from the kernels and the tolerances.
void judge(Validation& validation);
/// Whether a comparison breaks the tolerance on a single kernel.
bool exceeds(const Comparison& comparison, const Tolerances& tolerances);
/// "+3.1%", or "+3.1 pt" for a rate. An error that is not 0 never looks as if it were.
std::string format_error(MetricUnit unit, double error, bool with_sign);

struct ValidationOptions {
  Caches caches = Caches::Cold;
  unsigned threads = 0;  ///< Shared out between the traces; 0 for all cores.
  ImportOptions import;
  /// Called from one thread at a time.
  std::function<void(const Progress&)> on_progress;
};

/// Simulates the launches that pair with measured ones, and judges the result.
/// Throws InputError, also if there is nothing to compare.
Validation validate(const Suite& suite, const Config& config, const ValidationOptions& options);

}  // namespace gpusim
