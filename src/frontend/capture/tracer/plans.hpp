#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "../request.hpp"

namespace gpusim::capture::tracer {

/// What to record of each kernel. Finding that takes a disassembler, so `gpusim capture` is asked,
/// through files in the spool. Not thread-safe.
class Plans {
 public:
  /// Waits for the answer, the first time. Throws if nobody is there to give one.
  const RecordingPlan& of(const std::string& module_file, const std::string& kernel);
  /// The addresses of the tensor maps that a launch used and its records lack. Throws likewise.
  static std::vector<std::uint64_t> missing_maps(const std::string& module_file,
                                                 const std::string& kernel,
                                                 const EndedLaunch& launch);

 private:
  std::map<std::pair<std::string, std::string>, RecordingPlan> known_;
};

}  // namespace gpusim::capture::tracer
