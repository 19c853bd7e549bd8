#include "gpusim/study.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/lists.hpp"
#include "base/suggest.hpp"
#include "base/text.hpp"
#include "base/thousands.hpp"
#include "config/value.hpp"
#include "gpusim/error.hpp"
#include "sweep/ranges.hpp"

namespace gpusim::sweep {
namespace {

std::string locate_config(const std::string& name, const std::filesystem::path& folder) {
  const std::vector<std::string> presets = Config::preset_names();
  const bool is_preset = std::ranges::find(presets, name) != presets.end();
  std::string located = is_preset ? name : (folder / name).string();
  Config::load(located);
  return located;
}

Level checked_level(std::string_view key, std::string_view value,
                    const std::filesystem::path& folder) {
  const std::string label(trim(value));
  if (trim(key) == kConfigKey) {
    return {label, {{std::string(kConfigKey), locate_config(label, folder)}}};
  }
  const Key& row = all_keys()[find_key(trim(key))];
  const double amount = parse_value(row, label);
  return {label,
          {{std::string(row.name), label}},
          has_scale(row) ? std::optional(amount) : std::nullopt};
}

/// The item whose `member` is `name`, which is added if there is none.
template <typename Item>
Item& entry_named(std::vector<Item>& items, std::string Item::*member, std::string_view name) {
  const auto found = std::ranges::find(items, name, member);
  if (found != items.end()) {
    return *found;
  }
  items.emplace_back().*member = name;
  return items.back();
}

void assign(std::vector<Assignment>& assignments, const Level& level) {
  const Assignment& assignment = level.assignments.front();
  entry_named(assignments, &Assignment::key, assignment.key) = assignment;
}

std::vector<std::string> values_in(std::string_view key, const std::vector<std::string>& items) {
  std::vector<std::string> values;
  for (const std::string& item : items) {
    if (key != kConfigKey && has_thousands_comma(item)) {
      throw InputError(fmt::format(
          "{} could be one value of {} or several; write it with no separator or no leading zero",
          quote(item), key));
    }
    for (const std::string_view piece : split(item, ',')) {
      if (key != kConfigKey && piece.find(kThrough) != std::string_view::npos) {
        append_range(values, expand_range(all_keys()[find_key(key)], piece));
      } else {
        values.emplace_back(piece);
      }
    }
  }
  return values;
}

}  // namespace

std::string_view name_of(Timing timing) {
  return timing == Timing::Kernels ? "kernels" : "program";
}

void Study::set(std::string_view key, std::string_view value, const std::filesystem::path& folder) {
  assign(settings, checked_level(key, value, folder));
}

void Study::vary(std::string_view key, const std::vector<std::string>& items,
                 const std::filesystem::path& folder) {
  std::vector<Level> levels;
  // Ranges that meet, such as 1..4,4..64:x2, name their common end once.
  for (const std::string& value : values_in(trim(key), items)) {
    entry_named(levels, &Level::label, value) = checked_level(key, value, folder);
  }
  if (levels.empty()) {
    throw InputError(fmt::format("{} is varied over no value", printable(key)));
  }
  const std::string name = levels.front().assignments.front().key;
  entry_named(varied, &Axis::name, name).levels = std::move(levels);
}

void Study::set_in_variant(std::string_view name, std::string_view key, std::string_view value,
                           const std::filesystem::path& folder) {
  if (trim(name).empty() || name.find('=') != std::string_view::npos) {
    throw InputError(
        fmt::format("a variant cannot be called {}: it needs a name with no '='", quote(name)));
  }
  const Level level = checked_level(key, value, folder);
  assign(entry_named(variants, &Level::label, trim(name)).assignments, level);
}

void Study::set_timing(std::string_view name) {
  timing = name == name_of(Timing::Program) ? Timing::Program : Timing::Kernels;
  if (name != name_of(timing)) {
    throw InputError(fmt::format("time cannot be {}: it takes kernels or program", quote(name)));
  }
}

void Study::plot(std::string_view metric) {
  const auto keys =
      transformed(kernel_metrics(), [](const auto& each) { return std::string(each.key); });
  if (std::ranges::find(keys, metric) == keys.end()) {
    throw InputError(fmt::format("there is no metric {} to plot{}; 'gpusim metrics' lists them",
                                 quote(metric), did_you_mean(metric, keys)));
  }
  if (std::ranges::find(plotted, metric) == plotted.end()) {
    plotted.emplace_back(metric);
  }
}

Assignment split_assignment(std::string_view text, std::string_view form) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) {
    throw InputError(fmt::format("{}, not {}", form, quote(text)));
  }
  return {std::string(trim(text.substr(0, equals))), std::string(trim(text.substr(equals + 1)))};
}

}  // namespace gpusim::sweep
