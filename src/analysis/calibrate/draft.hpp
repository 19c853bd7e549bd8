#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "calibrate/probe_rows.hpp"
#include "gpusim/config.hpp"

namespace gpusim {

/// A config that the probes' rows are turned into, a value at a time.
class Draft {
 public:
  /// Gives a value in its key's base unit: bytes, hertz, picoseconds or cycles.
  using Rule = std::function<double()>;

  /// Starts from `base`, whose labels must already be those that suit the probed GPU.
  explicit Draft(Config base) : config_(std::move(base)) {}

  /// If the rule lacks a row, or gives what the key does not allow, the key keeps its value as an
  /// estimate and there is a warning. A published value that the rule confirms stays published.
  void derive(std::string_view key, Setting::Source source, const Rule& rule);

  const Config& config() const { return config_; }
  /// A key's value so far, in its base unit.
  double operator[](std::string_view key) const;
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  Config config_;
  std::vector<std::string> warnings_;
};

/// Sets a key from a number in its base unit, rounded if the key takes only whole ones.
/// Throws InputError if it is out of the key's range.
void set_number(Config& config, std::string_view key, double value,
                Setting::Source source = Setting::Source::User);

/// Sets the values that the driver reports, and those that follow from a probe's rows by
/// arithmetic.
void derive_measured_values(const ProbeRows& rows, Draft& draft);
/// Sets the values of copies and memsets. They stay as they are if there are no such rows.
void derive_copy_values(const ProbeRows& rows, Draft& draft);
/// Sets the values that are found by simulating a probe. Call it after derive_measured_values().
void derive_fitted_values(const ProbeRows& rows, Draft& draft);

}  // namespace gpusim
