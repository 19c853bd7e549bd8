#include "capture/profile_plan.hpp"

#include <algorithm>
#include <set>

namespace gpusim::capture {
namespace {

using Names = std::set<std::string>;

/// Profiling this many launches that are not wanted costs about as much as starting again.
constexpr std::size_t kMostUnwantedInARow = 200;
/// Linux limits one argument of a program to 128 KiB.
constexpr std::size_t kLongestPattern = 100'000;

std::string pattern_for(const Names& names) {
  std::string pattern;
  for (const std::string& name : names) {
    pattern += pattern.empty() ? "regex:^(" : "|";
    for (const char letter : name) {
      pattern += letter == '$' || letter == '.' ? std::string{'\\', letter} : std::string{letter};
    }
  }
  return pattern + ")$";
}

class Planner {
 public:
  Planner(const Journal& journal, bool profiler_range)
      : launches_(journal.launches),
        profiler_range_(profiler_range),
        is_one_process_(journal.processes <= 1) {}

  /// The run for the recorded launches from `first` to `last`.
  ProfileRun plan(std::size_t first, std::size_t last) const;
  std::vector<ProfileRun> plan_all() const;

 private:
  Names recorded_names(std::size_t first, std::size_t last) const;
  bool is_eligible(const Launch& launch) const {
    return launch.in_profiler_range || !profiler_range_;
  }

  const std::vector<Launch>& launches_;
  bool profiler_range_;
  /// With several processes the launches come in another order in each run, so none can be skipped.
  bool is_one_process_;
};

Names Planner::recorded_names(std::size_t first, std::size_t last) const {
  Names names;
  for (std::size_t index = first; index <= last; ++index) {
    if (launches_[index].is_recorded()) {
      names.insert(launches_[index].info.name);
    }
  }
  return names;
}

ProfileRun Planner::plan(std::size_t first, std::size_t last) const {
  const Names names = recorded_names(first, last);
  const std::string pattern = pattern_for(names);
  const bool by_name = pattern.size() <= kLongestPattern;
  ProfileRun run;
  std::size_t skipped = 0;
  for (std::size_t index = 0; index < (is_one_process_ ? last + 1 : launches_.size()); ++index) {
    const Launch& launch = launches_[index];
    if (!is_eligible(launch) || (by_name && !names.contains(launch.info.name))) {
      continue;
    }
    if (index < first && is_one_process_) {
      ++skipped;
    } else {
      run.launches.push_back(index);
    }
  }
  if (profiler_range_) {
    run.options = {"--profile-from-start", "off"};
  } else {
    run.options = {"--disable-profiler-start-stop"};
  }
  if (by_name) {
    run.options.insert(run.options.end(), {"--kernel-name-base", "mangled", "-k", pattern});
  }
  if (is_one_process_) {
    run.options.insert(run.options.end(), {"--launch-skip", std::to_string(skipped),
                                           "--launch-count", std::to_string(run.launches.size())});
  }
  return run;
}

std::vector<ProfileRun> Planner::plan_all() const {
  std::vector<ProfileRun> runs;
  Names names;
  std::size_t first = 0;
  std::size_t last = 0;
  for (std::size_t index = 0; index < launches_.size(); ++index) {
    if (!launches_[index].is_recorded()) {
      continue;
    }
    const bool is_first = names.empty();
    names.insert(launches_[index].info.name);
    const auto unwanted = static_cast<std::size_t>(
        std::count_if(launches_.data() + last, launches_.data() + index, [&](const Launch& launch) {
          return is_eligible(launch) && names.contains(launch.info.name);
        }));
    if (is_first) {
      first = index;
    } else if (is_one_process_ && unwanted > kMostUnwantedInARow) {
      runs.push_back(plan(first, last));
      first = index;
      names = {launches_[index].info.name};
    }
    last = index;
  }
  if (!names.empty()) {
    runs.push_back(plan(first, last));
  }
  return runs;
}

}  // namespace

std::vector<ProfileRun> plan_profile_runs(const Journal& journal, bool profiler_range) {
  return Planner(journal, profiler_range).plan_all();
}

}  // namespace gpusim::capture
