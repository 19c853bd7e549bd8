#include "capture/profile_plan.hpp"

#include <algorithm>
#include <set>

#include "base/lists.hpp"
#include "base/text.hpp"

namespace gpusim::capture {
namespace {

using Names = std::set<std::string>;
using Words = std::vector<std::string>;

/// Profiling this many launches that are not wanted costs about as much as starting again.
constexpr std::size_t kMostUnwantedInARow = 200;
/// Linux limits one argument of a program to 128 KiB.
constexpr std::size_t kLongestPattern = 100'000;

std::string pattern_for(const Names& names) {
  const std::string choices = join({names.begin(), names.end()}, "|");
  return "regex:^(" + replace_all(replace_all(choices, "$", "\\$"), ".", "\\.") + ")$";
}

/// The run for the recorded launches from `first` to `last`, which have these names.
ProfileRun plan_run(const Journal& journal, bool profiler_range, const Names& names,
                    std::size_t first, std::size_t last) {
  // With several processes the launches come in another order in each run, so none can be skipped.
  const bool can_skip = journal.processes <= 1;
  const std::string pattern = pattern_for(names);
  const bool by_name = pattern.size() <= kLongestPattern;
  ProfileRun run;
  std::size_t skipped = 0;
  for (std::size_t index = 0; index < (can_skip ? last + 1 : journal.launches.size()); ++index) {
    const Launch& launch = journal.launches[index];
    if ((profiler_range && !launch.in_profiler_range) ||
        (by_name && !names.contains(launch.info.name))) {
      continue;
    }
    if (index < first && can_skip) {
      ++skipped;
    } else {
      run.launches.push_back(index);
    }
  }
  run.options = profiler_range ? Words{"--profile-from-start", "off"}
                               : Words{"--disable-profiler-start-stop"};
  if (by_name) {
    append_range(run.options, {"--kernel-name-base", "mangled", "-k", pattern});
  }
  if (can_skip) {
    append_range(run.options, {"--launch-skip", std::to_string(skipped), "--launch-count",
                               std::to_string(run.launches.size())});
  }
  return run;
}

}  // namespace

std::vector<ProfileRun> plan_profile_runs(const Journal& journal, bool profiler_range) {
  const std::vector<Launch>& launches = journal.launches;
  std::vector<ProfileRun> runs;
  Names names;
  std::size_t first = 0;
  std::size_t last = 0;
  for (std::size_t index = 0; index < launches.size(); ++index) {
    if (!launches[index].is_recorded()) {
      continue;
    }
    const std::string& name = launches[index].info.name;
    const auto unwanted = static_cast<std::size_t>(
        std::count_if(launches.data() + last, launches.data() + index, [&](const Launch& launch) {
          return (launch.in_profiler_range || !profiler_range) &&
                 (launch.info.name == name || names.contains(launch.info.name));
        }));
    if (!names.empty() && journal.processes <= 1 && unwanted > kMostUnwantedInARow) {
      runs.push_back(plan_run(journal, profiler_range, names, first, last));
      names.clear();
    }
    first = names.empty() ? index : first;
    last = index;
    names.insert(name);
  }
  if (!names.empty()) {
    runs.push_back(plan_run(journal, profiler_range, names, first, last));
  }
  return runs;
}

}  // namespace gpusim::capture
