#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "gpusim/config.hpp"
#include "validate/tolerances.hpp"

namespace gpusim {

enum class Group : std::uint8_t {
  Tuning,   ///< The model may have been fitted to these.
  HeldOut,  ///< It never was.
};

/// "tuning" or "held-out".
std::string_view name_of(Group group);

/// A trace, and the counters to hold it against.
struct ValidationCase {
  std::string name;
  std::filesystem::path trace;
  std::filesystem::path counters;
  Group group = Group::Tuning;
  bool timing_dependent = false;  ///< Its work differs from run to run, by polling or by races.
};

struct Suite {
  std::vector<ValidationCase> cases;
  std::vector<std::string> without_counters;  ///< Traces of a folder that cannot be validated.
  Tolerances tolerances = Tolerances::defaults();
};

struct SuiteOptions {
  std::optional<std::filesystem::path> against;  ///< The counters, if there is just one trace.
  std::optional<Group> group;                    ///< No file of the other group is opened.
};

/// Gathers traces, and folders of .gtrace files, with the NAME.PRESET.csv beside each and what a
/// suite.toml in their folder says of them. Throws InputError.
Suite find_suite(const std::vector<std::filesystem::path>& paths, const Config& config,
                 const SuiteOptions& options);

}  // namespace gpusim
