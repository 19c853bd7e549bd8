// Runs a whole CUDA program with no GPU and traces it, as `gpusim trace app.cu` does.
// docs/runtime.md lists the calls that the program may make.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpusim/config.hpp"
#include "gpusim/emulate.hpp"
#include "gpusim/log.hpp"
#include "gpusim/simulate.hpp"
#include "gpusim/trace.hpp"

namespace gpusim {

struct ProgramProgress {
  enum class Stage : std::uint8_t {
    Building,
    Host,    ///< The program's own code runs next, and may print.
    Kernel,  ///< `done` and `total` count the launch's blocks.
    Timing,  ///< Simulating for cudaEventElapsedTime; `done` and `total` count instructions.
  };

  Stage stage = Stage::Building;
  std::string_view kernel;   ///< Its short name.
  std::uint64_t launch = 0;  ///< Its number, from 1.
  std::uint64_t done = 0;
  std::uint64_t total = 0;
};

struct ProgramRequest {
  /// Give either the sources, or an executable that was linked with gpusim's runtime.
  std::vector<std::filesystem::path> sources;
  std::optional<std::filesystem::path> executable;
  std::vector<std::string> arguments;
  CompileOptions compile;
  Code code = Code::Best;

  /// The GPU that the program sees, and on which cudaEventElapsedTime is simulated.
  Config config = Config::load("h100");
  Caches caches = Caches::Carried;

  /// A launch is traced if it passes all of these. The others are only executed.
  std::vector<std::string> kernels;   ///< Regular expressions; a kernel's name must contain one.
  std::vector<std::string> launches;  ///< Launch numbers from 1, as in "3-5,9,100-".
  bool profiler_range = false;        ///< Only between cudaProfilerStart and cudaProfilerStop.
  std::uint64_t nth_of_each = 0;      ///< Only this launch of each kernel, from 1; 0 for all.

  /// For each warp. A block may execute eight times as many.
  std::uint64_t instruction_limit = kDefaultInstructionLimit;
  unsigned threads = 0;  ///< Host threads; 0 chooses by the cores available.

  /// The program shares this process's standard input, output and error, unless this is set.
  bool output_to_standard_error = false;
  /// `warning` takes the program's mistakes as they happen, a kernel's fault among them.
  Log log;
  /// Called often, on the calling thread.
  std::function<void(const ProgramProgress&)> on_progress;
  /// Whether cudaEventElapsedTime gives the estimate of a sampled run.
  bool sample = false;
};

struct ProgramRun {
  /// The launches that finished, and the copies between them. Absent if no launch was traced,
  /// unless the program only copies. Its sources are the files that the program was built from.
  std::optional<Trace> trace;
  Code code = Code::Sass;  ///< Ptx if any kernel was interpreted.

  int exit_status = 0;  ///< The program's, as a shell gives it; 0 if gpusim stopped it.
  int signal = 0;       ///< The one that ended it or interrupted the run, if any.
  bool kernel_faulted = false;
  /// Whether gpusim ended the program, at something that it cannot execute or an endless loop.
  bool stopped = false;
  bool interrupted = false;  ///< By SIGINT or SIGTERM, sent to this process.
  /// Why the program did not run to its end, as a message; empty if it did. It is not logged.
  std::string failure;

  std::uint64_t launches = 0;  ///< That finished, traced or not.
  std::uint64_t traced_launches = 0;
  std::uint64_t warp_instructions = 0;  ///< Of all that finished.
  double build_seconds = 0;
  double run_seconds = 0;
};

/// Throws InputError for a bad request or a program that does not build. A program that fails is a
/// result, not an error. While the program runs, the calling thread takes SIGINT and SIGTERM, and
/// they end only the program.
ProgramRun trace_program(const ProgramRequest& request);

}  // namespace gpusim
