// What a sweep varies and on which traces, as given by flags, by a study file or in code.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpusim/simulate.hpp"

namespace gpusim::sweep {

/// Stands where a key can, and chooses the preset or file that the other keys change.
constexpr std::string_view kConfigKey = "config";
/// The name of the axis that the variants form.
constexpr std::string_view kVariantAxis = "variant";

struct Assignment {
  std::string key;
  std::string value;
};

/// One value of a varied key, or one variant.
struct Level {
  std::string label;  ///< As typed.
  std::vector<Assignment> assignments;
  std::optional<double> amount;  ///< Its place on a scale, if its key has one.
};

/// A varied key, or the variants.
struct Axis {
  std::string name;
  std::vector<Level> levels;

  bool has_scale() const { return levels.front().amount.has_value(); }
};

/// What a workload's speed-up is of.
enum class Timing : std::uint8_t {
  Kernels,  ///< The time in which any kernel runs.
  Program,  ///< From its first step to its last, with copies and page faults.
};

/// "kernels" or "program".
std::string_view name_of(Timing timing);

struct TracePath {
  std::string written;  ///< As reports show it. In a study file, it starts from the file's folder.
  std::filesystem::path path;
};

/// Each function checks what it is given and throws InputError. A later value of a key, or of a
/// variant's key, replaces an earlier one, which is how flags override a file.
struct Study {
  std::string title = "Sweep";
  std::vector<TracePath> traces;
  std::vector<std::string> kernels;  ///< As select_kernels() takes them.
  Caches caches = Caches::Carried;
  bool sample = false;  ///< SimulationOptions::sample.
  Timing timing = Timing::Kernels;
  ImportOptions import;
  std::vector<Assignment> settings;  ///< For every point.
  std::vector<Level> variants;
  std::vector<Axis> varied;
  std::vector<std::string> baseline;  ///< Each is KEY=VALUE, or a variant's name.
  std::vector<std::string> plotted;   ///< Keys of metrics.
  std::vector<std::string> sbatch;    ///< Options for Slurm.

  void add_trace(const std::filesystem::path& path) { traces.push_back({path.string(), path}); }
  // `folder` is where the path of a config file starts.
  void set(std::string_view key, std::string_view value, const std::filesystem::path& folder = {});
  /// Each of the items is a value or a range, or several with commas between.
  void vary(std::string_view key, const std::vector<std::string>& items,
            const std::filesystem::path& folder = {});
  void set_in_variant(std::string_view name, std::string_view key, std::string_view value,
                      const std::filesystem::path& folder = {});
  void set_timing(std::string_view name);
  void plot(std::string_view metric);
};

/// Splits KEY=VALUE. `form` says in an error what was expected.
Assignment split_assignment(std::string_view text, std::string_view form);

/// Whether an operand names a study file rather than a trace.
bool is_study_file(const std::filesystem::path& path);
/// Throws InputError, naming the file and the line.
Study read_study(const std::filesystem::path& path);

}  // namespace gpusim::sweep
