#include "sweep/ranges.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/text.hpp"
#include "config/value.hpp"
#include "gpusim/error.hpp"

namespace gpusim::sweep {
namespace {

/// The nth value is (first + n * step) * factor ^ n; only one of the two moves it.
struct Stride {
  double step = 0;
  double factor = 1;
};

[[noreturn]] void refuse_range(const Key& key, std::string_view text, std::string_view reason) {
  throw InputError(fmt::format("{} cannot range over {}: {}", key.name, quote(text), reason));
}

/// An amount in the key's units that need not be one of its values.
double amount_of(Key key, std::string_view text) {
  key.allowed.least = 0;
  return parse_value(key, text);
}

/// Drops the error in the last bits that leaves 0.1 + 0.2 beyond 0.3.
double without_noise(double value) {
  return std::stod(fmt::format("{:.13g}", value));
}

Stride stride_of(const Key& key, std::string_view range, std::string_view text) {
  if (text.empty()) {
    if (key.kind != ValueKind::Count && key.kind != ValueKind::Cycles) {
      refuse_range(key, range, "it needs a step, as in FIRST..LAST:STEP or FIRST..LAST:x2");
    }
    return {.step = 1};
  }
  if (text.find_first_of("xX*") == 0) {
    const double factor = parse_floating(trim(text.substr(1))).value_or(0);
    if (!std::isfinite(factor) || factor <= 1) {
      refuse_range(key, range, "its factor must be a number above 1, as in x2");
    }
    return {.factor = factor};
  }
  const double step = amount_of(key, text);
  if (step == 0) {
    refuse_range(key, range, "its step must be above 0");
  }
  return {.step = step};
}

/// In the unit of the range's start where that is shorter: 7.5MiB rather than 7680KiB.
std::string spell(const Key& key, double value, std::string_view first) {
  std::string usual = format_value(key, value);
  const std::string_view unit = trim(first.substr(first.find_last_of("0123456789.") + 1));
  if (unit.empty() || value == 0) {
    return usual;
  }
  const double scale = amount_of(key, fmt::format("1{}", unit));
  const std::string in_unit = fmt::format("{}{}", value / scale, unit);
  return in_unit.size() <= usual.size() ? in_unit : usual;
}

}  // namespace

bool has_scale(const Key& key) {
  return key.kind != ValueKind::Boolean && key.kind != ValueKind::Choice;
}

std::vector<std::string> expand_range(const Key& key, std::string_view text) {
  if (!has_scale(key)) {
    refuse_range(key, text, "it takes " + describe_allowed(key));
  }
  const std::string_view first_text = trim(text.substr(0, text.find(kThrough)));
  const std::vector<std::string_view> rest =
      split(text.substr(text.find(kThrough) + kThrough.size()), ':');
  if (rest.size() > 2 || rest.front().starts_with('.')) {
    refuse_range(key, text, "a range is FIRST..LAST:STEP or FIRST..LAST:xFACTOR");
  }
  const double first = parse_value(key, first_text);
  const double last = parse_value(key, rest.front());
  const Stride stride = stride_of(key, text, rest.size() == 2 ? rest.back() : "");
  if (last < first) {
    refuse_range(key, text, "the smaller end must come first");
  }
  if (first == 0 && stride.step == 0) {
    refuse_range(key, text, "no factor leads away from 0");
  }

  std::vector<std::string> values;
  while (values.size() <= kMostPoints) {
    const auto taken = static_cast<double>(values.size());
    const double exact = (first + taken * stride.step) * std::pow(stride.factor, taken);
    const double value = key.field.whole() ? std::round(exact) : without_noise(exact);
    if (value > last) {
      return values;
    }
    values.push_back(spell(key, value, first_text));
  }
  refuse_range(key, text, fmt::format("that is over {}", count_of(kMostPoints, "value")));
}

}  // namespace gpusim::sweep
