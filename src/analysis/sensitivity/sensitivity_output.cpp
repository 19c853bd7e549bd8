#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/text.hpp"
#include "gpusim/sensitivity.hpp"
#include "render/figures.hpp"
#include "render/margins.hpp"
#include "render/wording.hpp"
#include "scenario/output.hpp"
#include "sensitivity/resources.hpp"
#include "stats/limits.hpp"

namespace gpusim {
namespace {

using namespace what_if;
using Change = ResourceTrial::Change;

/// Any change reorders requests and moves lines between slices, which alters the time this much.
constexpr double kLeastGain = 0.02;

Figure gain_of(const ResourceTrial& trial) {
  return {trial.speedup, trial.speedup_interval};
}

std::string describe_gain(const ResourceTrial& trial) {
  return with_range(gain_of(trial), format_speedup) +
         (may_be_no_change(gain_of(trial)) ? ", which cannot be told from no change" : "");
}

/// The trial of this kind that gains most, if any gains.
const ResourceTrial* best(const Sensitivity& sensitivity, Change change) {
  const auto found = std::ranges::find(sensitivity.trials, change, &ResourceTrial::change);
  const bool gains =
      found != sensitivity.trials.end() && found->totals && found->speedup >= 1 + kLeastGain;
  return gains ? &*found : nullptr;
}

/// The doubled resources that the noise of a trial cannot tell from the first.
std::string describe_runners_up(const Sensitivity& sensitivity, const ResourceTrial& first) {
  constexpr std::size_t kMostNamed = 3;
  std::vector<std::string> close;
  for (const ResourceTrial& trial : sensitivity.trials) {
    if (&trial != &first && trial.change == Change::Doubled && trial.totals &&
        close.size() < kMostNamed && trial.speedup * (1 + kLeastGain) >= first.speedup &&
        trial.speedup >= 1 + kLeastGain) {
      close.push_back(
          fmt::format("the {}, {}", trial.description, marked(gain_of(trial), format_speedup)));
    }
  }
  return close.empty() ? "" : " " + describe_close(close);
}

/// The bottleneck is estimated from one run, so the trials have the last word.
std::string remark_on_bottleneck(const Sensitivity& sensitivity) {
  const ResourceTrial* const first = best(sensitivity, Change::Doubled);
  const WorkloadTotals& baseline = sensitivity.baseline;
  const auto is_named = [&](const std::string& name) {
    return name == baseline.bottleneck || std::ranges::count(baseline.close_bottlenecks, name) > 0;
  };
  const bool was_tried = std::ranges::any_of(sensitivity.trials, [&](const ResourceTrial& trial) {
    return trial.totals && std::ranges::count(trial.relieves, baseline.bottleneck) > 0;
  });
  return first == nullptr || !was_tried || std::ranges::any_of(first->relieves, is_named)
             ? ""
             : " The bottleneck above is an estimate from one run, and these trials overrule it.";
}

std::string answer(const Sensitivity& sensitivity) {
  const ResourceTrial* doubled = best(sensitivity, Change::Doubled);
  const ResourceTrial* ideal = best(sensitivity, Change::Ideal);
  std::string text = doubled == nullptr
                         ? "Doubling any one of the resources tried gains next to nothing."
                         : fmt::format("Doubling the {} gains most: {}.", doubled->description,
                                       describe_gain(*doubled));
  text += doubled == nullptr ? "" : describe_runners_up(sensitivity, *doubled);
  if (ideal != nullptr) {
    text +=
        fmt::format(" The best ideal case is {}: {}.", describe_gain(*ideal), ideal->description);
  }
  return text + remark_on_bottleneck(sensitivity);
}

/// The trial's --set flags, wrapped with backslashes so that they can be pasted into a shell.
std::string flags(const ResourceTrial& trial) {
  const std::string margin(4, ' ');
  const std::string continued = " \\";
  if (trial.assignments.empty()) {
    return fmt::format("{}{}\n", margin, resource_named(trial.resource).doubled.change);
  }
  std::string text;
  std::string line;
  for (const std::string& assignment : trial.assignments) {
    const std::string flag = "--set " + assignment;
    if (!line.empty() && line.size() + 1 + flag.size() + continued.size() > kWidth) {
      text += std::exchange(line, "") + continued + "\n";
    }
    line += (line.empty() ? margin : " ") + flag;
  }
  return text + line + "\n";
}

std::string row(std::string_view name, std::string_view speedup, std::string_view time,
                std::string_view bottleneck) {
  return fmt::format("{:<30} {:>8}  {:>8}  {}", name, speedup, time, bottleneck);
}

std::string ranking(const Sensitivity& sensitivity, Change change, const Style& style,
                    bool every_trial) {
  std::string rows;
  std::vector<std::string> small;
  Margins margins;
  for (const ResourceTrial& trial : sensitivity.trials) {
    if (trial.change != change || !trial.totals) {
      continue;
    }
    if (every_trial || std::abs(trial.speedup - 1) >= kLeastGain) {
      rows += row(trial.description, margins.speedup(gain_of(trial)),
                  margins.amount(time_in(*trial.totals), format_time), trial.totals->bottleneck);
      rows += "\n" + flags(trial);
    } else {
      small.emplace_back(trial.description);
      margins.amount(gain_of(trial), format_speedup);  // The footnote covers these too.
    }
  }
  if (rows.empty() && small.empty()) {
    return "";
  }
  const std::string title = change == Change::Doubled ? "Doubled" : "Made ideal";
  const std::string heading =
      rows.empty() ? title : row(title, "Speed-up", "Time", "Bottleneck then");
  const std::string rest = fmt::format("Within {}{:.0f}%: {}.",
                                       sensitivity.baseline.metrics.interval("time_us") ? "~" : "",
                                       100 * kLeastGain, join(small, "; "));
  return "\n" + style.strong(heading) + "\n" + rows +
         (small.empty() ? "" : wrap("", rest, kWidth)) + margins.footnote(style, kWidth);
}

/// A resource is named once for each reason.
std::string not_tried(const Sensitivity& sensitivity, const Style& style) {
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const ResourceTrial& trial : sensitivity.trials) {
    if (!trial.totals) {
      std::vector<std::string>& names = by_reason[printable(trial.reason)];
      const std::string_view name = resource_named(trial.resource).doubled.description;
      if (std::ranges::count(names, name) == 0) {
        names.emplace_back(trial.description);
      }
    }
  }
  std::string text;
  for (const auto& [reason, names] : by_reason) {
    text += wrap("- ", fmt::format("{}: {}.", join(names, "; "), reason), kWidth);
  }
  return text.empty() ? "" : "\n" + style.strong("Not tried") + "\n" + text;
}

}  // namespace

std::string sensitivity_as_text(const Sensitivity& sensitivity, const Style& style,
                                bool every_trial) {
  const auto& [scenario, warnings, baseline, trials] = sensitivity;
  std::string text = entry("Trace", describe_selection(scenario));
  text += entry("GPU", describe(scenario.config));
  text += entry("Caches", describe(scenario.caches));
  if (baseline.sampling) {
    text += entry("Sampled",
                  fmt::format("{}. As it is, {}", kEstimateLegend, describe(*baseline.sampling)));
  }
  text += starting_state_entry(scenario);
  for (const Note& remark : notes_of(scenario.config)) {
    text += note_entry(remark, "", style);
  }
  for (const Note& warning : warnings) {
    text += note_entry(warning, "", style);
  }
  if (is_incomplete(baseline)) {
    return text + entry("Answer", fmt::format("None. The time is {}; --kernel chooses other "
                                              "launches.",
                                              kWhyTimeIsUnknown));
  }
  text += entry("As it is",
                fmt::format("{}; bottleneck: {}{}",
                            with_margin(time_in(baseline), format_time, style), baseline.bottleneck,
                            baseline.close_bottlenecks.empty()
                                ? ""
                                : ". " + describe_close(baseline.close_bottlenecks)));
  text += entry("Answer", answer(sensitivity));
  text += ranking(sensitivity, Change::Doubled, style, every_trial);
  text += ranking(sensitivity, Change::Ideal, style, every_trial);
  return text + not_tried(sensitivity, style);
}

std::string sensitivity_as_json(const Sensitivity& sensitivity) {
  Json document = header_of(sensitivity.scenario, sensitivity.warnings);
  add_totals(document["baseline"], sensitivity.baseline);
  document["ranking"] = Json::array();
  document["not_tried"] = Json::array();
  for (const ResourceTrial& trial : sensitivity.trials) {
    Json json = {{"resource", trial.resource},
                 {"change", trial.change == Change::Doubled ? "doubled" : "ideal"},
                 {"description", trial.description},
                 {"relieves", trial.relieves}};
    if (trial.totals) {
      json["speedup"] = trial.speedup;
      json["set"] = trial.assignments;
      add_totals(json, *trial.totals);
      add_speedup_interval(json, "speedup", trial.speedup_interval);
    } else {
      json["reason"] = trial.reason;
    }
    document[trial.totals ? "ranking" : "not_tried"].push_back(json);
  }
  return dump(document, 2) + "\n";
}

}  // namespace gpusim
