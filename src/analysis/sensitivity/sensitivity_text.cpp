#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "gpusim/sensitivity.hpp"
#include "render/figures.hpp"
#include "render/wording.hpp"
#include "scenario/output.hpp"
#include "sensitivity/resources.hpp"

namespace gpusim::what_if {
namespace {

/// Any change reorders requests and moves lines between slices, which alters the time this much.
constexpr double kLeastGain = 0.02;

std::string bottleneck_of(const WorkloadTotals& totals) {
  return totals.bottleneck.empty() ? "no verdict" : totals.bottleneck;
}

class RankingScreen {
 public:
  RankingScreen(const Sensitivity& sensitivity, const Style& style, bool every_trial)
      : sensitivity_(sensitivity), style_(style), every_trial_(every_trial) {}

  std::string render() const {
    const Scenario& scenario = sensitivity_.scenario;
    const WorkloadTotals& baseline = sensitivity_.baseline;
    std::string text = entry("Trace", describe_selection(scenario));
    text += entry("GPU", describe(scenario.config));
    text += entry("Caches", describe(scenario.caches));
    for (const Note& warning : sensitivity_.warnings) {
      text += note_entry(warning, "", style_);
    }
    text += entry("As it is",
                  fmt::format("{}; bottleneck: {}", format_time(baseline.metrics["time_us"]),
                              bottleneck_of(baseline)));
    text += entry("Answer", answer());
    text += ranking(ResourceTrial::Change::Doubled, "Doubled") +
            ranking(ResourceTrial::Change::Ideal, "Made ideal");
    return text + not_tried();
  }

 private:
  static bool matters(const ResourceTrial& trial) {
    return std::abs(trial.speedup - 1) >= kLeastGain;
  }

  /// The trial of this kind that gains most, if any gains.
  const ResourceTrial* best(ResourceTrial::Change change) const {
    const auto found = std::ranges::find(sensitivity_.trials, change, &ResourceTrial::change);
    const bool gains =
        found != sensitivity_.trials.end() && found->totals && found->speedup >= 1 + kLeastGain;
    return gains ? &*found : nullptr;
  }

  std::string answer() const {
    const ResourceTrial* doubled = best(ResourceTrial::Change::Doubled);
    const ResourceTrial* ideal = best(ResourceTrial::Change::Ideal);
    std::string text = doubled == nullptr
                           ? "Doubling any one of the resources tried gains next to nothing."
                           : fmt::format("Doubling the {} gains most: {}.", doubled->description,
                                         format_speedup(doubled->speedup));
    if (ideal != nullptr) {
      text += fmt::format(" The best ideal case is {}: {}.", format_speedup(ideal->speedup),
                          ideal->description);
    }
    return text;
  }

  /// The trial's --set flags, wrapped with backslashes so that they can be pasted into a shell.
  static std::string flags(const ResourceTrial& trial) {
    const std::string margin(4, ' ');
    const std::string continued = " \\";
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

  static std::string row(std::string_view name, std::string_view speedup, std::string_view time,
                         std::string_view bottleneck) {
    return fmt::format("{:<30} {:>8}  {:>8}  {}", name, speedup, time, bottleneck);
  }

  static std::string row_of(const ResourceTrial& trial) {
    return row(trial.description, format_speedup(trial.speedup),
               format_time(trial.totals->metrics["time_us"]), bottleneck_of(*trial.totals));
  }

  std::string ranking(ResourceTrial::Change change, std::string_view title) const {
    std::string rows;
    std::vector<std::string> small;
    for (const ResourceTrial& trial : sensitivity_.trials) {
      if (trial.change != change || !trial.totals) {
        continue;
      }
      if (every_trial_ || matters(trial)) {
        rows += row_of(trial) + "\n" + flags(trial);
      } else {
        small.emplace_back(trial.description);
      }
    }
    if (rows.empty() && small.empty()) {
      return "";
    }
    const std::string heading =
        rows.empty() ? std::string(title) : row(title, "Speed-up", "Time", "Bottleneck then");
    const std::string rest =
        fmt::format("Within {:.0f}%: {}.", 100 * kLeastGain, join(small, "; "));
    return "\n" + style_.strong(heading) + "\n" + rows +
           (small.empty() ? "" : wrap("", rest, kWidth));
  }

  /// A resource is named once for each reason.
  std::string not_tried() const {
    std::map<std::string, std::vector<std::string>> by_reason;
    for (const ResourceTrial& trial : sensitivity_.trials) {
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
    return text.empty() ? "" : "\n" + style_.strong("Not tried") + "\n" + text;
  }

  const Sensitivity& sensitivity_;
  const Style& style_;
  bool every_trial_;
};

}  // namespace

}  // namespace gpusim::what_if

namespace gpusim {

std::string sensitivity_as_text(const Sensitivity& sensitivity, const Style& style,
                                bool every_trial) {
  return what_if::RankingScreen(sensitivity, style, every_trial).render();
}

}  // namespace gpusim
