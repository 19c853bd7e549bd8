#pragma once

#include <cstdint>
#include <deque>

#include "device/sampling/skipper.hpp"

namespace gpusim {

/// The reused launches whose data the L2 should hold and does not. They are replayed only when
/// another launch is to be simulated, and only those whose data could have lasted.
class UnwarmedLaunches {
 public:
  explicit UnwarmedLaunches(const GpuConfig& gpu) : gpu_(gpu) {}

  void add(Survey survey);
  /// Before `launch` has made any request.
  void warm_for(const SampledMachine& machine, LaunchId launch);
  void clear();
  bool empty() const { return launches_.empty(); }

 private:
  struct Unwarmed {
    Survey survey;
    double lines = 0;  ///< That it brought in, or that it stands for.
  };

  const GpuConfig& gpu_;
  std::deque<Unwarmed> launches_;  ///< Oldest first.
  double lines_ = 0;
};

}  // namespace gpusim
