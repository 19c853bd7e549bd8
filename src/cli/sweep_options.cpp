#include "cli/sweep_options.hpp"

#include <fmt/core.h>

#include <set>

#include "base/text.hpp"
#include "cli/common_options.hpp"
#include "cli/launch_options.hpp"
#include "gpusim/error.hpp"

namespace gpusim::cli {
namespace {

void add_traces(const Arguments& arguments, sweep::Study& study) {
  std::vector<sweep::TracePath> traces;
  for (const std::string& operand : arguments.operands()) {
    if (!sweep::is_study_file(operand)) {
      traces.push_back({operand, operand});
    }
  }
  if (!traces.empty()) {
    study.traces = traces;
  }
  for (const sweep::TracePath& trace : study.traces) {
    refuse_kernel_source(trace.path);
  }
}

/// A key that the study file varies is then fixed.
void add_settings(const Arguments& arguments, sweep::Study& study) {
  const auto set = [&study](std::string_view key, std::string_view value) {
    study.set(key, value);
    std::erase_if(study.varied, [key](const sweep::Axis& axis) { return axis.name == key; });
  };
  if (const std::optional<std::string> config = arguments.value("config")) {
    set(sweep::kConfigKey, *config);
  }
  for (const std::string& text : arguments.values("set")) {
    const auto [key, value] =
        sweep::split_assignment(text, "--set takes KEY=VALUE, as in l2.size=25MiB");
    set(key, value);
  }
}

void add_varied_keys(const Arguments& arguments, sweep::Study& study) {
  std::set<std::string> keys;
  for (const std::string& text : arguments.values("vary")) {
    const auto [key, values] =
        sweep::split_assignment(text, "--vary takes KEY=A,B,C, as in l2.size=25MiB,50MiB");
    study.vary(key, {values});
    if (!keys.insert(key).second) {
      throw InputError(fmt::format("{} is varied twice; give all its values in one list", key));
    }
  }
}

void add_variants(const Arguments& arguments, sweep::Study& study) {
  constexpr std::string_view kForm =
      "--variant takes NAME:KEY=VALUE,KEY=VALUE, as in half:l2.size=25MiB";
  for (const std::string& text : arguments.values("variant")) {
    const std::size_t colon = text.rfind(':', text.find('='));
    if (colon == std::string::npos) {
      throw InputError(fmt::format("{}, not {}", kForm, quote(text)));
    }
    for (const std::string_view piece : split(std::string_view(text).substr(colon + 1), ',')) {
      const auto [key, value] = sweep::split_assignment(piece, kForm);
      study.set_in_variant(text.substr(0, colon), key, value);
    }
  }
}

}  // namespace

Options study_options() {
  const Options own = {
      {"vary", "KEY=A,B,C", "values or ranges of a key; several keys are crossed", true},
      {"variant", "NAME:KEY=VALUE,...", "a named set of changes, beside the unchanged GPU", true},
      {"baseline", "KEY=VALUE|NAME", "the point that speed-ups are measured from", true},
      kernel_option(),
      {"time", "kernels|program", "time the kernels alone (default), or with the copies"},
      {"plot", "METRIC", "a metric to plot beside the speed-up", true},
      {"title", "TEXT", "the heading of the summary and the page"},
  };
  return own + config_options();
}

std::optional<std::string> study_file_of(const Arguments& arguments) {
  std::optional<std::string> file;
  for (const std::string& operand : arguments.operands()) {
    if (sweep::is_study_file(operand)) {
      if (file) {
        throw InputError(fmt::format("{} is a second study file; give one", quote(operand)));
      }
      file = operand;
    }
  }
  return file;
}

sweep::Study study_from(const Arguments& arguments) {
  const std::optional<std::string> file = study_file_of(arguments);
  sweep::Study study = file ? sweep::read_study(*file) : sweep::Study();
  add_traces(arguments, study);
  add_settings(arguments, study);
  add_varied_keys(arguments, study);
  add_variants(arguments, study);
  for (const std::string& metric : arguments.values("plot")) {
    study.plot(metric);
  }
  for (const std::string& option : arguments.values("sbatch")) {
    study.sbatch.push_back(option);  // Of two that disagree, sbatch takes the later.
  }
  study.baseline = arguments.has("baseline") ? arguments.values("baseline") : study.baseline;
  study.set_timing(arguments.value("time").value_or(std::string(name_of(study.timing))));
  study.title = arguments.value("title").value_or(study.title);
  study.kernels = arguments.has("kernel") ? arguments.values("kernel") : study.kernels;
  study.caches = arguments.has("caches") ? caches_from(arguments) : study.caches;
  study.import = import_options_from(arguments);
  return study;
}

}  // namespace gpusim::cli
