#include "calibrate/draft.hpp"

#include <fmt/core.h>

#include <cmath>

#include "config/value.hpp"
#include "gpusim/error.hpp"

namespace gpusim {

double to_decimals(double value, int decimals) {
  const double scale = std::pow(10, decimals);
  return std::round(value * scale) / scale;
}

double nearest_power_of_two(double value) {
  return std::exp2(std::round(std::log2(value)));
}

double number_of(const Config& config, std::string_view key) {
  const std::size_t place = find_key(key);
  return parse_value(all_keys()[place], config.settings()[place].value);
}

void set_number(Config& config, std::string_view key, double value, Setting::Source source) {
  const Key& row = all_keys()[find_key(key)];
  config.set(key, format_value(row, row.field.whole() ? std::round(value) : value), source);
}

bool is_from_probes(Setting::Source source) {
  return source == Setting::Source::Measured || source == Setting::Source::Fitted;
}

Draft::Draft(const ProbeRows& rows, Config base) : rows_(rows), config_(std::move(base)) {
  for (const Setting& setting : config_.settings()) {
    if (is_from_probes(setting.source)) {
      config_.set(setting.key, setting.value, Setting::Source::Estimated);
    }
  }
}

void Draft::derive(std::string_view key, Setting::Source source, const Rule& rule) {
  set_or_keep(key, [&] { set_number(config_, key, rule(), source); });
}

void Draft::copy_row(std::string_view key, std::string_view probe, std::string_view parameters) {
  measure(key, [&] { return to_decimals(row(probe, parameters), 1); });
}

void Draft::choose(std::string_view key, const std::function<std::string()>& rule) {
  set_or_keep(key, [&] { config_.set(key, rule(), Setting::Source::Measured); });
}

void Draft::set_or_keep(std::string_view key, const std::function<void()>& set) {
  using enum Setting::Source;
  const std::size_t place = find_key(key);
  const Setting before = config_.settings()[place];
  try {
    set();
    if (before.source == Published && config_.settings()[place].value == before.value) {
      config_.set(key, before.value, Published);
    }
  } catch (const InputError& cause) {
    warnings_.push_back(
        fmt::format("{} stays {}, as an estimate: {}", key, before.value, cause.what()));
    config_.set(key, before.value, Estimated);
  }
}

double Draft::operator[](std::string_view key) const {
  return number_of(config_, key);
}

}  // namespace gpusim
