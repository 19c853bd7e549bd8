#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "config/document.hpp"
#include "gpusim/error.hpp"
#include "gpusim/validate.hpp"

namespace gpusim {
namespace {

namespace fs = std::filesystem;

bool exists(const fs::path& path) {
  std::error_code unreadable;
  return fs::exists(path, unreadable);
}

/// The lists of a suite.toml.
struct Labels {
  std::set<std::string> held_out;
  std::set<std::string> timing_dependent;
};

void read_entry(const DocumentEntry& entry, Labels& labels, Tolerances& tolerances) {
  const std::string_view table = std::string_view(entry.key).substr(0, entry.key.find('.'));
  if (entry.key == "held_out" || entry.key == "timing_dependent") {
    if (!entry.is_list) {
      throw InputError(
          fmt::format("{} takes a list of names, not {}", entry.key, quote(entry.text)));
    }
    (entry.key == "held_out" ? labels.held_out : labels.timing_dependent)
        .insert(entry.items.begin(), entry.items.end());
  } else if (table == "tolerance" || table == "mean_tolerance") {
    tolerances.set(table == "tolerance" ? Tolerances::Kind::Worst : Tolerances::Kind::Mean,
                   table == entry.key ? "*" : entry.key.substr(table.size() + 1), entry.text);
  }
}

/// Other keys are left alone: the file also tells how the traces were recorded.
Labels read_suite_file(const fs::path& folder, Tolerances& tolerances) {
  const fs::path path = folder / "suite.toml";
  Labels labels;
  for (const DocumentEntry& entry :
       gpusim::exists(path) ? read_document(path) : std::vector<DocumentEntry>{}) {
    try {
      read_entry(entry, labels, tolerances);
    } catch (const InputError& error) {
      throw InputError(path.string(), entry.line, error.what());
    }
  }
  return labels;
}

/// Empty for anything but a folder of native traces; an Accel-Sim folder is itself one trace.
std::vector<fs::path> native_traces_in(const fs::path& folder) {
  std::vector<fs::path> traces;
  std::error_code not_a_folder;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, not_a_folder)) {
    if (entry.path().extension() == ".gtrace") {
      traces.push_back(entry.path());
    }
  }
  std::sort(traces.begin(), traces.end());
  return traces;
}

/// Counters named for the config itself come before those named for its preset.
fs::path counters_beside(const fs::path& trace, const Config& config) {
  const auto named = [&trace](const std::string& gpu) {
    return trace.parent_path() / fmt::format("{}.{}.csv", trace.stem().string(), gpu);
  };
  return gpusim::exists(named(config.name())) ? named(config.name()) : named(config.preset());
}

void add_path(const fs::path& given, const Config& config, const SuiteOptions& options,
              Suite& suite) {
  const fs::path path = given.has_filename() ? given : given.parent_path();
  if (path != "-" && !gpusim::exists(path)) {
    throw InputError(fmt::format("there is no trace or folder '{}'", printable(path.string())));
  }
  const std::vector<fs::path> in_folder = native_traces_in(path);
  const bool is_folder = !in_folder.empty();
  const Labels labels = read_suite_file(is_folder ? path : path.parent_path(), suite.tolerances);
  for (const fs::path& trace : is_folder ? in_folder : std::vector{path}) {
    const std::string name = trace.stem().string();
    const ValidationCase found{
        name, trace, options.against.value_or(counters_beside(trace, config)),
        labels.held_out.contains(name) ? SuiteGroup::HeldOut : SuiteGroup::Tuning,
        labels.timing_dependent.contains(name)};
    if (options.group.value_or(found.group) != found.group) {
      continue;
    }
    if (options.against || gpusim::exists(found.counters)) {
      suite.cases.push_back(found);
    } else {
      suite.without_counters.push_back(
          fmt::format("{}: there is no {}", printable(name), printable(found.counters.string())));
    }
  }
}

}  // namespace

std::string_view name_of(SuiteGroup group) {
  return group == SuiteGroup::HeldOut ? "held-out" : "tuning";
}

Suite find_suite(const std::vector<fs::path>& paths, const Config& config,
                 const SuiteOptions& options) {
  Suite suite;
  for (const fs::path& path : paths) {
    add_path(path, config, options, suite);
  }
  if (options.against && suite.cases.size() > 1) {
    throw InputError(fmt::format("--against gives the counters of one trace, but there are {}",
                                 suite.cases.size()));
  }
  if (suite.cases.empty() && suite.without_counters.empty()) {
    throw InputError(fmt::format("none of these traces is in the group '{}'",
                                 name_of(options.group.value_or(SuiteGroup::Tuning))));
  }
  if (suite.cases.empty()) {
    throw InputError(fmt::format(
        "no counters for {}; name Nsight Compute's CSV with --against, or record it with "
        "'gpusim capture --profile'",
        suite.without_counters.front()));
  }
  return suite;
}

}  // namespace gpusim
