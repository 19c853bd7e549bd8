#include "calibrate/probe_program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <future>

#include "base/cores.hpp"
#include "base/environment.hpp"
#include "base/output_file.hpp"
#include "base/process.hpp"
#include "base/read_text.hpp"
#include "base/temporary_folder.hpp"
#include "base/text.hpp"
#include "calibrate/probe_rows.hpp"
#include "gpusim/error.hpp"
#include "validate/nsight_csv.hpp"

namespace gpusim {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr std::string_view kElsewhere =
    "Rows that were kept on another machine can be used with --from";

struct Answer {
  bool succeeded = false;
  std::string text;  ///< Its standard output and error.
};

Answer ask(const Words& words, const fs::path& log) {
  const ExitStatus status = run_command({.words = words, .log = log});
  return {status.code == 0, read_text(log)};
}

/// The first line that has `word` in it, or else the very first.
std::string telling_line(std::string_view text, std::string_view word) {
  const std::vector<std::string_view> lines = split(trim(text), '\n');
  const auto found = std::find_if(lines.begin(), lines.end(), [word](std::string_view line) {
    return contains_ignoring_case(line, word);
  });
  return printable(found == lines.end() ? lines.front() : *found);
}

/// Asked first, since compiling takes a while.
void require_gpu(const fs::path& folder) {
  const std::optional<fs::path> tool = find_cuda_tool("nvidia-smi");
  if (!tool) {
    throw std::runtime_error(fmt::format(
        "no NVIDIA GPU to measure: its driver's nvidia-smi is not on the PATH. {}", kElsewhere));
  }
  if (const Answer list = ask({*tool, "--list-gpus"}, folder / "gpus.txt"); !list.succeeded) {
    throw std::runtime_error(fmt::format("no NVIDIA GPU to measure: nvidia-smi says '{}'. {}",
                                         telling_line(list.text, ""), kElsewhere));
  }
}

/// Returns those to compile.
std::vector<fs::path> unpack_sources(const fs::path& folder) {
  std::vector<fs::path> sources;
  for (const EmbeddedFile& source : probe_sources()) {
    const fs::path path = folder / source.name;
    fs::create_directories(path.parent_path());
    OutputFile file(path);
    file.stream() << source.text;
    file.commit();
    if (path.extension() == ".cu") {
      sources.push_back(path);
    }
  }
  return sources;
}

void run_compiler(const fs::path& compiler, const Words& inputs, const std::string& output) {
  Words words = {compiler, "-O3", "-std=c++17", "-arch=native", "-o", output};
  words.insert(words.end(), inputs.begin(), inputs.end());
  if (const Answer answer = ask(words, output + ".log"); !answer.succeeded) {
    throw std::runtime_error(fmt::format("{} cannot build the probes: {}",
                                         printable(compiler.string()),
                                         telling_line(answer.text, "error")));
  }
}

fs::path build_program(const fs::path& folder, const ProbeListener& listener) {
  const std::optional<fs::path> compiler = find_cuda_tool("nvcc");
  if (!compiler) {
    throw std::runtime_error(
        "the probes need the CUDA toolkit, and nvcc is neither on the PATH nor under CUDA_HOME. "
        "Install it, or build kernels/probes elsewhere and set GPUSIM_PROBES to gpusim-probes");
  }
  listener.on_step("compiling the probes with " + printable(compiler->string()));
  const std::vector<fs::path> sources = unpack_sources(folder);
  Words objects(sources.size());
  std::atomic<std::size_t> next = 0;
  const auto compile_some = [&] {
    for (std::size_t place = next++; place < sources.size(); place = next++) {
      objects[place] = sources[place].string() + ".o";
      run_compiler(*compiler, {"-I", folder, "-c", sources[place]}, objects[place]);
    }
  };
  std::vector<std::future<void>> workers(std::max(1U, available_cores()));
  for (std::future<void>& worker : workers) {
    worker = std::async(std::launch::async, compile_some);
  }
  for (std::future<void>& worker : workers) {
    worker.get();
  }
  fs::path program = folder / "gpusim-probes";
  run_compiler(*compiler, objects, program);
  return program;
}

fs::path find_program(const fs::path& folder, const ProbeListener& listener) {
  const std::string chosen = environment_variable("GPUSIM_PROBES");
  if (chosen.empty()) {
    require_gpu(folder);
    return build_program(folder, listener);
  }
  if (!fs::is_regular_file(chosen)) {
    throw InputError(fmt::format("GPUSIM_PROBES names {}, which is no file", quote(chosen)));
  }
  return fs::absolute(chosen);
}

/// A family of probes that fails says so and the others go on, so its message is only a warning.
std::string measure(const fs::path& program, const fs::path& folder,
                    const ProbeListener& listener) {
  const Answer answer = ask({program}, folder / "probes.txt");
  if (answer.text.find(ProbeRows::kHeader) == std::string::npos) {
    throw std::runtime_error("the probes did not run: " + telling_line(answer.text, ""));
  }
  std::string rows;
  for (const std::string_view line : split(trim(answer.text), '\n')) {
    const bool is_row = split(line, ',').size() == split(ProbeRows::kHeader, ',').size();
    if (is_row && !line.starts_with("gpusim-probes:")) {
      rows += fmt::format("{}\n", line);
    } else {
      listener.on_warning(printable(line));
    }
  }
  if (!answer.succeeded) {
    listener.on_warning("not all of the probes ran to their end");
  }
  return rows;
}

/// The row of the empty kernel's cycles. Throws std::runtime_error, saying why there is none.
std::string profile_empty_kernel(const fs::path& program, const fs::path& folder) {
  const std::optional<fs::path> tool = find_cuda_tool("ncu");
  if (!tool) {
    throw std::runtime_error("ncu was not found");
  }
  const fs::path log = folder / "ncu.csv";
  const Answer answer = ask({*tool, "--clock-control=none", "--csv", "--page=raw",
                             "--print-units=base", "--kernel-name=regex:timed_by_profiler",
                             "--metrics=gpc__cycles_elapsed.max", program, "empty_kernel"},
                            log);
  if (answer.text.find("ERR_NVGPUCTRPERM") != std::string::npos) {
    throw std::runtime_error("this user may not read the GPU's counters (ERR_NVGPUCTRPERM)");
  }
  if (!answer.succeeded) {
    throw std::runtime_error(telling_line(answer.text, "error"));
  }
  std::vector<double> cycles;
  for (const MeasuredKernel& kernel : read_nsight_csv(log).kernels) {
    if (const auto found = kernel.metrics.find("cycles"); found != kernel.metrics.end()) {
      cycles.push_back(found->second.value);
    }
  }
  if (cycles.empty()) {
    throw std::runtime_error("it gave no cycles");
  }
  std::sort(cycles.begin(), cycles.end());
  return fmt::format("{},,{},cycles\n", kProfiledEmptyKernel, cycles[cycles.size() / 2]);
}

}  // namespace

std::string run_probes(const ProbeListener& listener) {
  const TemporaryFolder folder;
  const fs::path program = find_program(folder.path(), listener);
  listener.on_step("running the probes");
  std::string rows = measure(program, folder.path(), listener);
  try {
    rows += profile_empty_kernel(program, folder.path());
  } catch (const std::runtime_error& cause) {
    listener.on_warning(
        fmt::format("Nsight Compute did not time the empty kernel: {}", cause.what()));
  }
  return rows;
}

}  // namespace gpusim
