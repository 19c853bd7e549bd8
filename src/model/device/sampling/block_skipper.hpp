#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "device/sampling/skipper.hpp"

namespace gpusim {

/// Skips waves of a large grid. Its marks fall where a stretch begins, so that waves which run in
/// step give equal batches, and it skips whole stretches, so that the last wave stays as it is.
class BlockSkipper {
 public:
  BlockSkipper(const GpuConfig& gpu, const Survey& survey);

  std::optional<Skip> end_window(const Moment& now);
  /// Whether it ever measured a steady state.
  bool was_steady() const { return was_steady_; }

 private:
  struct Mark {
    std::size_t stretch = 0;  ///< That was being dispatched.
    std::size_t oldest = 0;   ///< The stretch of the oldest running block.
  };

  struct Reach {
    std::size_t stretches = 0;
    double mismatch = 0;
  };

  enum class Compared : std::uint8_t { All, ButForCache };

  bool holds_a_lifetime(std::size_t first_mark) const;
  std::optional<Skip> skip_if_steady(const Moment& now);
  std::optional<Skip> leap_if_unsettled(const Moment& now);
  Reach reach_from(std::size_t first_mark, Compared compared) const;
  Skip skip(const Moment& now, SteadyRate rate, const Reach& reach);

  const Survey& survey_;
  SteadyState steady_;
  std::vector<Mark> marks_;
  std::size_t stretch_ = 0;
  bool was_steady_ = false;
};

}  // namespace gpusim
