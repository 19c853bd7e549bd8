#include "render/labels/labels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "render/labels/phrases.hpp"
#include "stats/metrics.hpp"

namespace gpusim {
namespace {

struct NamedUnit {
  std::string_view name;
  double size = 1;
};

/// From the smallest up.
using NamedUnits = std::vector<NamedUnit>;

NamedUnits byte_units() {
  return {{"bytes"}, {"KiB", kKiB}, {"MiB", kMiB}, {"GiB", kGiB}};
}

NamedUnits units_of(const Key& key) {
  switch (key.kind) {
    case ValueKind::Size:
      return byte_units();
    case ValueKind::Frequency:
      return {{"MHz", kMegahertz}};
    case ValueKind::Cycles:
      return {{key.description.starts_with("L2 cycles") ? "L2 cycles" : "cycles"}};
    case ValueKind::Duration:
      return {{"ns", kNanosecond}, {"µs", kMicrosecond}};
    case ValueKind::Rate:
      return {{"B/cycle"}};
    case ValueKind::Bandwidth:
      return {{"GB/s", kGigabytePerSecond}};
    default:
      return {{""}};
  }
}

NamedUnits units_of(const MetricDefinition& metric) {
  switch (metric.unit) {
    case MetricUnit::Bytes:
      return byte_units();
    case MetricUnit::Cycles:
      return {{"cycles"}};
    case MetricUnit::Microseconds:
      return {{"µs"}, {"ms", 1e3}, {"s", 1e6}};
    case MetricUnit::Microjoules:
      return {{"µJ"}, {"mJ", 1e3}, {"J", 1e6}};
    case MetricUnit::Percent:
      return {{"%"}};
    default:
      return {{""}};
  }
}

/// With the largest of the units whose size `suits`, unless the key's phrase has its own.
template <typename Suits>
ScaledLabel derive_label(std::string_view key, std::span<const Phrase> phrases,
                         const NamedUnits& units, Suits suits) {
  const Phrase* const phrase = find_phrase(phrases, key);
  NamedUnit unit = units.front();
  for (const NamedUnit& larger : units) {
    unit = suits(larger.size) ? larger : unit;
  }
  if (phrase != nullptr && !phrase->unit.empty()) {
    unit = {phrase->unit};
  }
  return {{words_for(key, phrase), std::string(unit.name), std::string(key)}, unit.size};
}

/// Resources and stalls have names of their own. `lead` comes before them.
template <typename Part>
void name_if_share(Label& label, std::string_view lead) {
  for (const Part part : enum_values<Part>()) {
    if (name_of(part).key == label.key) {
      label.words = fmt::format("{}{}", lead, name_of(part).label);
    }
  }
}

}  // namespace

std::string Label::heading() const {
  return words.empty() ? "" : to_upper(words.substr(0, 1)) + words.substr(1);
}

std::string Label::title() const {
  const bool says_unit = unit.empty() || contains_word(words, unit);
  return says_unit ? heading() : fmt::format("{} ({})", heading(), unit);
}

std::string Label::with_unit(std::string_view number) const {
  const bool is_bare = unit.empty() || unit == "fraction";
  return is_bare ? std::string(number) : fmt::format("{} {}", number, unit);
}

std::string Label::setting(std::string_view value) const {
  return (words.empty() ? "" : words + " = ") + with_unit(value);
}

std::string ScaledLabel::number(double amount) const {
  return fmt::format("{:.12g}", amount / unit_size);
}

ScaledLabel label_of(const Key& key, const std::vector<double>& amounts) {
  return derive_label(key.name, key_phrases(), units_of(key), [&amounts](double size) {
    const auto has_two_decimals = [size](double each) { return std::fmod(100 * each, size) == 0; };
    return std::ranges::all_of(amounts, has_two_decimals) &&
           std::ranges::any_of(amounts, [size](double each) { return each >= size; });
  });
}

ScaledLabel label_of(const MetricDefinition& metric, double most) {
  ScaledLabel scaled = derive_label(metric.key, metric_phrases(), units_of(metric),
                                    [most](double size) { return most >= size; });
  name_if_share<Resource>(scaled.label, "use of ");
  name_if_share<Stall>(scaled.label, "warp time: ");
  return scaled;
}

}  // namespace gpusim
