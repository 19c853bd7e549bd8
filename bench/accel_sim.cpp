#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <sstream>
#include <stdexcept>

#include "base/process.hpp"
#include "base/read_text.hpp"
#include "base/temporary_folder.hpp"
#include "benchmarks.hpp"
#include "cost.hpp"
#include "gpusim/simulate.hpp"

namespace gpusim::bench {
namespace {

namespace fs = std::filesystem;

/// The executable is gpu-simulator/bin/release/accel-sim.out.
Paths h100_configs(const fs::path& executable) {
  const fs::path root = executable.parent_path().parent_path().parent_path();
  return {root / "gpgpu-sim/configs/tested-cfgs/SM90_H100/gpgpusim.config",
          root / "configs/tested-cfgs/SM90_H100/trace.config"};
}

Command command_for(const fs::path& executable, const Paths& configs) {
  Command command{.words = {executable, "-trace", "trace/kernelslist.g"}, .log = "log"};
  for (const fs::path& config : configs) {
    command.words.insert(command.words.end(), {"-config", fs::canonical(config)});
  }
  // Its usual hash of addresses does not accept the H100's count of channels.
  command.words.insert(command.words.end(), {"-gpgpu_memory_partition_indexing", "0"});
  return command;
}

/// It writes files where it runs, and some of its failures have an exit status of 0.
void run_accel_sim(const Command& command, const fs::path& folder) {
  constexpr std::size_t kShownBytes = 600;
  fs::current_path(folder);
  const ExitStatus status = run_command(command);
  const std::string log = read_text(*command.log);
  if (status.code != 0 || log.find("*** exit detected ***") == std::string::npos) {
    throw std::runtime_error("Accel-Sim did not finish. Its last words were:\n" +
                             log.substr(log.size() - std::min(log.size(), kShownBytes)));
  }
}

Cost cost_of_simulating(const fs::path& path) {
  return typical_cost_apart(
      [&] { simulate(Trace::open(path, {.threads = 1}), Config::load("h100"), {.threads = 1}); });
}

/// How many times faster gpusim is: on the trace as it is, and on the text that Accel-Sim reads.
struct Ratios {
  double native = 0;
  double text = 0;
};

/// Accel-Sim's cost for a trace, which has been exported to "trace" in the folder.
using TheirCost = std::function<Cost(const fs::path& trace, const fs::path& folder)>;

/// Prints a row.
Ratios compare_on(const fs::path& path, const TheirCost& their_cost) {
  const TemporaryFolder folder;
  const Trace trace = Trace::open(path);
  trace.save(folder.path() / "trace", TraceFormat::AccelSim);
  const Cost theirs = their_cost(path, folder.path());
  const Cost native = cost_of_simulating(path);
  const Cost text = cost_of_simulating(folder.path() / "trace");

  std::uint64_t instructions = 0;
  for (const KernelInfo& kernel : trace.kernels()) {
    instructions += kernel.warp_instructions;
  }
  const Ratios ratios{theirs.cpu_seconds / native.cpu_seconds,
                      theirs.cpu_seconds / text.cpu_seconds};
  fmt::print("{:<22}{:>13}{:>13.1f}{:>6.0f}{:>10.3f}{:>6.0f}{:>7.0f}{:>11.3f}{:>7.0f}\n",
             path.stem().string(), instructions, theirs.cpu_seconds, theirs.peak_mebibytes,
             native.cpu_seconds, native.peak_mebibytes, ratios.native, text.cpu_seconds,
             ratios.text);
  return ratios;
}

void compare_on_all(const Paths& traces, const TheirCost& their_cost) {
  if (traces.empty()) {
    throw std::runtime_error("name the traces to compare on");
  }
  fmt::print("{:<22}{:>13}{:>13}{:>6}{:>10}{:>6}{:>7}{:>11}{:>7}\n", "Trace", "Instructions",
             "Accel-Sim s", "MiB", "gpusim s", "MiB", "Ratio", "On text s", "Ratio");
  GeometricMean native;
  GeometricMean text;
  for (const fs::path& path : traces) {
    const Ratios ratios = compare_on(path, their_cost);
    native.add(ratios.native);
    text.add(ratios.text);
  }
  fmt::print("Geometric mean: {:.0f} times as fast, and {:.0f} times on Accel-Sim's text\n",
             native.value(), text.value());
}

}  // namespace

void compare_with_accel_sim(const Paths& traces, const fs::path& executable, Paths configs) {
  const fs::path program = fs::canonical(executable);
  const Command command =
      command_for(program, configs.empty() ? h100_configs(program) : std::move(configs));
  compare_on_all(traces, [&](const fs::path& /*trace*/, const fs::path& folder) {
    return cost_apart([&] { run_accel_sim(command, folder); });
  });
}

void compare_with_accel_sim_costs(const Paths& traces, const fs::path& costs) {
  std::map<std::string, Cost> by_name;
  std::istringstream lines(read_text(costs));
  std::string name;
  for (Cost cost; lines >> name >> cost.cpu_seconds >> cost.peak_mebibytes;) {
    by_name[name] = cost;
  }
  compare_on_all(traces, [&](const fs::path& trace, const fs::path& /*folder*/) {
    const auto found = by_name.find(trace.stem());
    if (found == by_name.end()) {
      throw std::runtime_error(costs.string() + " has no line for " + trace.stem().string());
    }
    return found->second;
  });
}

}  // namespace gpusim::bench
