#include "sweep/axis_words.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "config/value.hpp"
#include "render/wording.hpp"
#include "sweep/ranges.hpp"

namespace gpusim::sweep {
namespace {

/// Takes KEY=VALUE.
std::string override_in_words(std::string_view assignment) {
  const std::vector<std::string_view> sides = split(assignment, '=');
  const Key& key = all_keys()[find_key(sides.front())];
  const double amount = parse_value(key, sides.back());
  const ScaledLabel scaled = label_of(key, {amount});
  return scaled.label.setting(has_scale(key) ? scaled.number(amount) : std::string(sides.back()));
}

}  // namespace

AxisWords words_of(const Axis& axis) {
  const auto as_typed = [](const Level& level) { return printable(level.label); };
  if (axis.name == kVariantAxis || axis.name == kConfigKey) {
    return {axis.name == kConfigKey ? Label{"GPU", "", axis.name} : Label{"variant"},
            transformed(axis.levels, as_typed)};
  }
  const auto amounts =
      transformed(axis.levels, [](const Level& level) { return level.amount.value_or(0); });
  const ScaledLabel scaled = label_of(all_keys()[find_key(axis.name)], amounts);
  const auto as_number = [&scaled](double amount) { return scaled.number(amount); };
  return {scaled.label,
          axis.has_scale() ? transformed(amounts, as_number) : transformed(axis.levels, as_typed)};
}

std::string baseline_in_words(const Plan& plan, const std::vector<std::size_t>& without) {
  std::vector<std::string> settings;
  for (std::size_t axis = 0; axis < plan.axes.size(); ++axis) {
    if (std::ranges::count(without, axis) == 0) {
      const AxisWords words = words_of(plan.axes[axis]);
      const std::string& level = words.levels[plan.points[plan.baseline].levels[axis]];
      settings.push_back(plan.axes[axis].name == kVariantAxis ? level : words.label.setting(level));
    }
  }
  return join(settings, ", ");
}

std::string baseline_in_words(const Results& results) {
  const Plan& plan = results.plan();
  // The description starts with the point, and goes on to the config and its changes.
  std::string rest = results.describe_baseline().substr(plan.describe_point(plan.baseline).size());
  for (const std::string& change : overrides_of(plan.points[plan.baseline].config)) {
    rest = replace_all(rest, " " + change, " " + override_in_words(change));
  }
  return baseline_in_words(plan, {}) + rest;
}

}  // namespace gpusim::sweep
