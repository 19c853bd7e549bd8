// Each of these prints a table, which docs/performance.md explains.
#pragma once

#include <filesystem>
#include <vector>

namespace gpusim::bench {

using Paths = std::vector<std::filesystem::path>;

/// Simulates each trace, or with none a vector add of 64 MiB an array.
void measure_speed(const Paths& traces, unsigned threads);

/// The programs to run.
struct Builds {
  std::filesystem::path own;
  std::filesystem::path other;  ///< Empty if there is none.
  unsigned repeats = 1;
};

/// Runs each trace on one thread of both builds.
void compare_builds(const Paths& traces, const Builds& builds);

/// Runs each trace on one thread, on `threads`, and as that many independent runs at once.
void measure_threads(const Paths& traces, const Builds& builds, unsigned threads);

/// Runs Accel-Sim and gpusim in turn on the same kernels. With no config, Accel-Sim gets the H100's
/// from the source tree around its executable.
void compare_with_accel_sim(const Paths& traces, const std::filesystem::path& executable,
                            Paths configs);
/// The same, with Accel-Sim's costs from a file of lines "TRACE CPU_SECONDS MIB", measured before.
void compare_with_accel_sim_costs(const Paths& traces, const std::filesystem::path& costs);

/// Reads each trace as Accel-Sim text, grouped and raw.
void measure_reading(const Paths& traces);

/// Traces the kernels of executing.cu on the CPU, as machine code and as PTX.
void measure_executing();

/// Times `gpusim run` on examples/vector_add.cu, with an empty cache and then unchanged.
void measure_whole_program();

/// Simulates each trace sampled and exactly on two GPUs, with a run on each core. The traces of
/// each folder are summed up apart.
void measure_sampling(const Paths& traces);

/// Simulates made-up traces that are very long, and very short.
void measure_scaling();

}  // namespace gpusim::bench
