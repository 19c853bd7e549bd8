// Holds the simulator against the counters of a real GPU, as `gpusim validate` does.
//
//   const Validation validation = validate(find_suite({"app.gtrace"}, config), config);
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpusim/simulate.hpp"
#include "gpusim/terminal.hpp"

namespace gpusim {

/// How large a metric's absolute error may be, in percent, or in points for a rate.
class Tolerances {
 public:
  enum class Kind : std::uint8_t {
    Worst,  ///< On any one kernel.
    Mean,   ///< Over the kernels of a group.
  };

  /// What follows from a trace alone must be right; time must be near.
  static Tolerances defaults();

  /// `metrics` is a key, or a pattern such as "global.*"; `limit` is a number, or "none".
  /// Throws InputError.
  void set(Kind kind, std::string_view metrics, std::string_view limit);
  std::optional<double> limit(Kind kind, std::string_view metric) const;

 private:
  std::map<std::pair<Kind, std::string_view>, std::optional<double>> limits_;
};

enum class SuiteGroup : std::uint8_t {
  Tuning,   ///< The model may have been fitted to these.
  HeldOut,  ///< It never was.
};

/// "tuning" or "held-out".
std::string_view name_of(SuiteGroup group);

/// A trace, and the counters to hold it against.
struct ValidationCase {
  std::string name;
  std::filesystem::path trace;
  std::filesystem::path counters;
  SuiteGroup group = SuiteGroup::Tuning;
  bool timing_dependent = false;  ///< Its work differs from run to run, by polling or by races.
};

struct Suite {
  std::vector<ValidationCase> cases;
  std::vector<std::string> without_counters;  ///< Traces of a folder that cannot be validated.
  Tolerances tolerances = Tolerances::defaults();
};

struct SuiteOptions {
  std::optional<std::filesystem::path> against;  ///< The counters, if there is just one trace.
  std::optional<SuiteGroup> group;               ///< No file of the other group is opened.
};

/// Gathers traces, and folders of .gtrace files, with the NAME.PRESET.csv beside each and what a
/// suite.toml in their folder says of them. Throws InputError.
Suite find_suite(const std::vector<std::filesystem::path>& paths, const Config& config,
                 const SuiteOptions& options = {});

/// One metric of one kernel, simulated beside measured.
struct CounterCheck {
  MetricDefinition metric;
  double simulated = 0;
  double measured = 0;
  /// Simulated less measured: in points for a percentage, else in percent of the measured value.
  /// 0 within the file's rounding, and 100 where only the measured value is zero.
  double error = 0;
  /// Whether it counts towards means and tolerances. Zero against zero would only flatter a mean.
  bool judged = true;
  bool upper_bound = false;  ///< The counter also takes in work that the metric leaves out.
};

struct KernelValidation {
  std::string trace;
  std::string label;  ///< The trace's name, with the launch's number if it has several.
  KernelInfo kernel;
  SuiteGroup group = SuiteGroup::Tuning;
  bool timing_dependent = false;
  bool incomplete = false;
  std::vector<CounterCheck> checks;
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
  SuiteGroup group = SuiteGroup::Tuning;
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
  std::vector<std::string> failures;  ///< The tolerances that were exceeded; empty if it passed.
};

struct ValidationOptions {
  Caches caches = Caches::Cold;
  unsigned threads = 0;  ///< Shared out between the traces; 0 for all cores.
  ImportOptions import;
  /// Called from one thread at a time. If it throws, validate() stops and throws the same.
  std::function<void(const Progress&)> on_progress;
};

/// Simulates the launches that pair with measured ones, and judges the result.
/// Throws InputError, also if there is nothing to compare.
Validation validate(const Suite& suite, const Config& config,
                    const ValidationOptions& options = {});

/// For the terminal. A few kernels, or all with `each_kernel`, are shown metric by metric; several
/// get a row each, and the mean and worst error of each metric.
std::string validation_as_text(const Validation& validation, const Style& style = {},
                               bool each_kernel = false);

std::string validation_as_json(const Validation& validation);
/// An offline page that plots each metric, simulated against measured.
std::string validation_as_html(const Validation& validation);

}  // namespace gpusim
