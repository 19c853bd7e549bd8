#include "calibrate/probe_program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "base/cores.hpp"
#include "base/environment.hpp"
#include "base/output_file.hpp"
#include "base/parallel.hpp"
#include "base/process.hpp"
#include "base/temporary_folder.hpp"
#include "base/text.hpp"
#include "calibrate/probe_rows.hpp"
#include "gpusim/error.hpp"
#include "gpusim/results.hpp"
#include "validate/profile.hpp"

namespace gpusim {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr std::string_view kElsewhere =
    "Rows that were kept on another machine can be used with --from";

/// The first line that has `word` in it, or else the very first.
std::string line_with(std::string_view text, std::string_view word) {
  const std::vector<std::string_view> lines = split(trim(text), '\n');
  const auto found = std::find_if(lines.begin(), lines.end(), [word](std::string_view line) {
    return contains_ignoring_case(line, word);
  });
  return printable(found == lines.end() ? lines.front() : *found);
}

/// Checked first, since compiling takes a while. Returns the driver's nvidia-smi.
fs::path require_gpu() {
  const std::optional<fs::path> tool = find_cuda_tool("nvidia-smi");
  if (!tool) {
    throw std::runtime_error(fmt::format(
        "no NVIDIA GPU to measure: its driver's nvidia-smi is not on the PATH. {}", kElsewhere));
  }
  if (const ToolOutput list = run_tool({*tool, "--list-gpus"}); !list.succeeded) {
    throw std::runtime_error(fmt::format("no NVIDIA GPU to measure: nvidia-smi says '{}'. {}",
                                         line_with(list.text, ""), kElsewhere));
  }
  return *tool;
}

bool has_hopper(const fs::path& nvidia_smi) {
  const ToolOutput list = run_tool({nvidia_smi, "--query-gpu=compute_cap", "--format=csv"});
  return std::ranges::count(split_words(list.text), "9.0") > 0;
}

/// The files to compile.
struct Sources {
  std::vector<fs::path> common;
  std::vector<fs::path> hopper;
};

Sources unpack_sources(const fs::path& folder) {
  Sources sources;
  for (const EmbeddedFile& source : probe_sources()) {
    const fs::path path = folder / source.name;
    fs::create_directories(path.parent_path());
    write_file(path, source.text);
    if (path.extension() == ".cu") {
      (path.parent_path() == folder / "hopper" ? sources.hopper : sources.common).push_back(path);
    }
  }
  return sources;
}

void run_compiler(const fs::path& compiler, const Words& inputs, const std::string& output) {
  Words words = {compiler, "-O3", "-std=c++17", "-o", output};
  words.insert(words.end(), inputs.begin(), inputs.end());
  if (const ToolOutput result = run_tool(words); !result.succeeded) {
    throw std::runtime_error(fmt::format("{} cannot build the probes: {}",
                                         printable(compiler.string()),
                                         line_with(result.text, "error")));
  }
}

/// Returns the object files.
Words compile(const fs::path& compiler, const Words& options,
              const std::vector<fs::path>& sources) {
  Words objects(sources.size());
  parallel_for(sources.size(), available_cores(), [&](std::size_t place) {
    Words inputs = options;
    inputs.insert(inputs.end(), {"-c", sources[place]});
    objects[place] = sources[place].string() + ".o";
    run_compiler(compiler, inputs, objects[place]);
  });
  return objects;
}

fs::path build_program(const fs::path& folder, bool for_hopper, const Log& log) {
  const std::optional<fs::path> compiler = find_cuda_tool("nvcc");
  if (!compiler) {
    throw std::runtime_error(
        "the probes need the CUDA toolkit, and nvcc is neither on the PATH nor under CUDA_HOME. "
        "Install it, or build kernels/probes elsewhere and set GPUSIM_PROBES to gpusim-probes");
  }
  log.note("compiling the probes with " + printable(compiler->string()));
  const Sources sources = unpack_sources(folder);
  Words options = {"-arch=native", "-I", folder};
  Words objects;
  if (for_hopper) {
    try {
      objects = compile(*compiler, {"-gencode=arch=compute_90a,code=sm_90a", "-I", folder},
                        sources.hopper);
      options.emplace_back("-DPROBES_HOPPER");
    } catch (const std::runtime_error& cause) {
      log.warning(
          fmt::format("Hopper's own probes, which need CUDA 12.5, are left out: {}", cause.what()));
    }
  }
  std::ranges::copy(compile(*compiler, options, sources.common), std::back_inserter(objects));
  objects.emplace_back("-arch=native");
  fs::path program = folder / "gpusim-probes";
  run_compiler(*compiler, objects, program);
  return program;
}

fs::path find_program(const fs::path& folder, const Log& log) {
  const std::string chosen = environment_variable("GPUSIM_PROBES");
  if (chosen.empty()) {
    return build_program(folder, has_hopper(require_gpu()), log);
  }
  if (!fs::is_regular_file(chosen)) {
    throw InputError(fmt::format("GPUSIM_PROBES names {}, which is no file", quote(chosen)));
  }
  return fs::absolute(chosen);
}

/// A family of probes that fails says so and the others go on, so its message is only a warning.
std::string measure(const fs::path& program, const Log& log) {
  const ToolOutput result = run_tool({program});
  if (result.text.find(ProbeRows::kHeader) == std::string::npos) {
    throw std::runtime_error("the probes did not run: " + line_with(result.text, ""));
  }
  std::string rows;
  for (const std::string_view line : split(trim(result.text), '\n')) {
    const bool is_row = split(line, ',').size() == split(ProbeRows::kHeader, ',').size();
    if (is_row && !line.starts_with("gpusim-probes:")) {
      rows += fmt::format("{}\n", line);
    } else {
      log.warning(printable(line));
    }
  }
  if (!result.succeeded) {
    log.warning("not all of the probes ran to their end");
  }
  return rows;
}

/// A row that Nsight Compute measures: the median of a metric over a kernel's launches.
struct ProfiledRow {
  std::string_view probe;
  std::string_view unit;
  std::string_view kernel;
  std::string_view metric;
  std::string counters;
};

/// Throws std::runtime_error, saying why there is no row.
std::string profile(const ProfiledRow& row, const fs::path& program, const fs::path& folder) {
  const std::optional<fs::path> tool = find_cuda_tool("ncu");
  if (!tool) {
    throw std::runtime_error("ncu was not found");
  }
  const ToolOutput result =
      run_tool({*tool, "--clock-control=none", "--csv", "--page=raw", "--print-units=base",
                fmt::format("--kernel-name=regex:{}", row.kernel), "--metrics=" + row.counters,
                program, "empty_kernel"});
  if (result.text.find("ERR_NVGPUCTRPERM") != std::string::npos) {
    throw std::runtime_error("this user may not read the GPU's counters (ERR_NVGPUCTRPERM)");
  }
  if (!result.succeeded) {
    throw std::runtime_error(line_with(result.text, "error"));
  }
  write_file(folder / "ncu.csv", result.text);
  std::vector<double> values;
  for (const MeasuredKernel& kernel : read_profile(folder / "ncu.csv").kernels) {
    if (const auto found = kernel.metrics.find(row.metric); found != kernel.metrics.end()) {
      values.push_back(found->second.value);
    }
  }
  if (values.empty()) {
    throw std::runtime_error(fmt::format("it gave no {}", row.metric));
  }
  std::sort(values.begin(), values.end());
  return fmt::format("{},,{},{}\n", row.probe, values[values.size() / 2], row.unit);
}

/// They take several passes, for each of which the kernel is replayed.
std::string validated_counters() {
  Words counters;
  for (const MetricDefinition& metric : kernel_metrics()) {
    if (!metric.nsight_counter.empty()) {
      counters.emplace_back(metric.nsight_counter);
    }
  }
  return join(counters, ",");
}

}  // namespace

std::string run_probes(const Log& log) {
  const TemporaryFolder folder;
  const fs::path program = find_program(folder.path(), log);
  log.note("running the probes");
  std::string rows = measure(program, log);
  for (const ProfiledRow& row :
       std::initializer_list<ProfiledRow>{{kProfiledEmptyKernel, "cycles", "timed_by_profiler",
                                           "cycles", "gpc__cycles_elapsed.max"},
                                          {kReplayWrites, "bytes", "replayed_by_profiler",
                                           "dram.write.bytes", validated_counters()}}) {
    try {
      rows += profile(row, program, folder.path());
    } catch (const std::runtime_error& cause) {
      log.warning(fmt::format("Nsight Compute did not measure {}: {}", row.probe, cause.what()));
    }
  }
  return rows;
}

}  // namespace gpusim
