// Tells the tracer what to record of each kernel and launch, while the program waits.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "capture/launch_conversion.hpp"
#include "capture/listener.hpp"
#include "capture/spool.hpp"
#include "isa/sass/cubin.hpp"

namespace gpusim::capture {

/// Answers the questions in the spool, on a thread of its own, for as long as it exists.
class Planner {
 public:
  explicit Planner(const Spool& spool);

 private:
  void answer(const std::string& question);
  RecordingPlan plan_for(const Launch& launch);
  std::set<Address> maps_to_record(Launch launch, const EndedLaunch& ended);

  const Spool& spool_;
  std::optional<sass::Cubin> cubin_;  ///< The latest, which often has the next kernel too.
  std::map<std::filesystem::path, KernelFiles> kernels_with_maps_;  ///< By listing.
  Listener listener_;
};

}  // namespace gpusim::capture
