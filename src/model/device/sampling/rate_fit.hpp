#pragma once

#include <span>
#include <vector>

#include "device/sampling/figures.hpp"

namespace gpusim {

/// Estimates a launch's figures for each instruction from some batches, by the ratio estimator.
///
/// A kernel that writes runs faster while the L2 absorbs its writes and slower while they drain,
/// and these swings are most of its variance. In the steady state the dirty data does not grow, so
/// its growth is used as a control variate wherever that narrows the interval.
class RateFit {
 public:
  /// Running totals at the ends of at least two batches. They must outlive this.
  explicit RateFit(std::span<const Figures> marks);

  double cycles_per_instruction() const { return time_.cycles_per_instruction; }
  /// Half the width of that figure's 95% interval, as a share.
  double margin() const { return time_.margin; }
  /// By what share the first half of the batches differs from the second.
  double drift() const;
  /// The growth of the L2's dirty data over all the batches, in bytes.
  double dirty_growth() const { return growth_; }
  bool is_controlled() const { return time_.is_controlled; }

  Figures per_instruction() const;
  Deviations deviations() const;

 private:
  struct TimeFit {
    bool is_controlled = false;
    double cycles_per_instruction = 0;
    double margin = 0;
    double scale = 0;  ///< From a residual to a deviation.
    std::vector<double> residuals;
  };

  TimeFit fit_time(bool controlled) const;
  /// The batch, less its share of the whole.
  Figures excess_of(std::size_t batch) const;
  Figures slope() const;

  std::span<const Figures> marks_;
  double instructions_;
  double growth_;
  std::vector<double> shares_;          ///< Of each batch in the instructions.
  std::vector<double> excess_growths_;  ///< Of each batch, over its share.
  double growth_squares_ = 0;
  TimeFit time_;
};

}  // namespace gpusim
