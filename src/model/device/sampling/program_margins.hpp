#pragma once

#include <cstddef>
#include <map>

#include "device/launches.hpp"
#include "gpusim/program.hpp"

namespace gpusim {

/// Sums the margins of a sampled program's steps. Launches of one kind all err the same way, so
/// margins add up as they are, and not as independent errors would.
class ProgramMargins {
 public:
  /// The launch, copy or memset of this step has ended, after some work was skipped.
  void add(std::size_t step, const LaunchReport& report);
  /// Once the steps have their times.
  void set_intervals(ProgramResult& program) const;

 private:
  std::map<std::size_t, double> microseconds_;  ///< By step. 0 for a transfer.
  double written_bytes_ = 0;
};

}  // namespace gpusim
