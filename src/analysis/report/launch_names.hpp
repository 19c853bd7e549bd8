#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "gpusim/results.hpp"

namespace gpusim {

/// The name of each launch of a run, for what a report writes once the program has ended.
/// A launch is its place among the results, and a name is kept once however many launches have it.
class LaunchNames {
 public:
  void add(const KernelResult& result);

  std::size_t size() const { return launches_.size(); }
  /// As the trace has it.
  const std::string& recorded(std::size_t launch) const { return launches_.at(launch)->first; }
  /// Short and printable.
  const std::string& brief(std::size_t launch) const { return launches_.at(launch)->second; }

 private:
  using BriefByRecorded = std::map<std::string, std::string>;

  BriefByRecorded names_;
  std::vector<BriefByRecorded::const_iterator> launches_;
};

}  // namespace gpusim
