#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>

namespace gpusim {

/// How large a metric's absolute error may be, in percent, or in points for a rate.
class Tolerances {
 public:
  enum class Kind : std::uint8_t {
    Worst,  ///< On any one kernel.
    Mean,   ///< Over the kernels of a group.
  };

  /// What follows from a trace alone must be right; time must be near.
  static Tolerances defaults();

  /// `metrics` is a key, or a pattern such as "global.*"; `limit` is a number, or "none".
  /// Throws InputError.
  void set(Kind kind, std::string_view metrics, std::string_view limit);
  std::optional<double> limit(Kind kind, std::string_view metric) const;

 private:
  std::map<std::pair<Kind, std::string_view>, std::optional<double>> limits_;
};

}  // namespace gpusim
