#pragma once

#include <optional>

#include "device/sampling/figures.hpp"

namespace gpusim {

/// Revises the estimate of a leap, which was made at the rate before it, by the rate after it.
class Leap {
 public:
  /// `estimate` has the rate's figures for the leap, but for its true writes to DRAM.
  Leap(Figures rate_before, Figures estimate, double end_cycle);

  /// Whether it wants the launch's totals in this cycle, until a steady rate is known.
  bool is_due(double cycle) const { return cycle >= next_look_; }
  void look_at(const Figures& totals);
  /// Takes a steady rate, and looks no more. Later calls change nothing.
  void settle(const Figures& rate_after);

  /// To be added to the estimate.
  const Figures& revision() const { return revision_; }
  const Figures& deviation() const { return deviation_; }

 private:
  void revise(const Figures& rate_after);

  Figures rate_before_;
  Figures estimate_;
  Figures revision_;
  Figures deviation_;
  std::optional<Figures> totals_after_;
  double next_look_;
  bool settled_ = false;
};

}  // namespace gpusim
