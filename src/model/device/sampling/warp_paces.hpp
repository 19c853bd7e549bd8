#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace gpusim {

/// Predicts how far each warp gets in a long time, from how far it got in a short window.
///
/// Warps differ in three ways. Some differences last, such as a scheduler's favour, and grow with
/// time. Some are chance, add up as a random walk, and grow with its root. The rest, such as a
/// warp's place in its loop, do not grow. How far apart the warps drift decides how long the
/// kernel's tail is, so each kind is measured and scaled by its own law: once for the differences
/// between SMs, and once for those within them.
class WarpPaces {
 public:
  /// A warp's instructions in each part of the window.
  using ByPart = std::vector<double>;

  /// There are at least two parts. The warps of an SM are consecutive.
  WarpPaces(std::span<const ByPart> warps, std::span<const std::size_t> sms);

  /// Each warp's mean instructions in a window, over so many; 0 for one that hardly runs.
  std::vector<double> over(double windows) const;

 private:
  /// Differences from a mean, over the window, and the shares of their variance.
  struct Spread {
    std::vector<double> differences;
    double lasting = 0;
    double walking = 0;

    double scale_over(double windows) const;
  };

  static Spread spread_of(std::span<const ByPart> differences);

  double mean_ = 0;
  Spread between_sms_;
  Spread within_sms_;
};

}  // namespace gpusim
