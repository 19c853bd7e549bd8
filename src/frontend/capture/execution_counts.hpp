#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace gpusim::capture {

/// How often one instruction ran in a launch, as the profiler counted.
struct ExecutionCount {
  std::uint64_t warps = 0;
  std::uint64_t lanes = 0;
  std::uint64_t enabled_lanes = 0;  ///< Those whose predicate was true.

  bool operator==(const ExecutionCount&) const = default;
};

/// One for each instruction of the kernel; empty if they were not counted.
using ExecutionCounts = std::vector<ExecutionCount>;

void write_counts(const std::filesystem::path& path, const ExecutionCounts& counts);
/// Empty if there is no such file. Throws InputError.
ExecutionCounts read_counts(const std::filesystem::path& path);

}  // namespace gpusim::capture
