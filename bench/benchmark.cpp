// Measures how fast the simulator is, and in how much memory.
#include <fmt/core.h>

#include <boost/program_options.hpp>
#include <iostream>

#include "base/cores.hpp"
#include "base/host_memory.hpp"
#include "benchmarks.hpp"

namespace gpusim::bench {
namespace {

namespace options = boost::program_options;
using Words = std::vector<std::string>;

options::options_description describe_options() {
  options::options_description described("Usage: benchmark [OPTIONS] [TRACE]...\n\nOptions");
  auto add = described.add_options();
  add("threads", options::value<unsigned>()->default_value(1), "how many to simulate with");
  add("against", options::value<std::string>()->default_value("", ""),
      "compare with this other build of gpusim");
  add("cores", "compare --threads with one, and with that many independent runs");
  add("gpusim", options::value<std::string>()->default_value(GPUSIM_EXECUTABLE, ""),
      "for --against and --cores, in place of this build's program");
  add("repeats", options::value<unsigned>()->default_value(3),
      "for those two, the runs to take the median of");
  add("accel-sim", options::value<std::string>(), "compare with this accel-sim.out");
  add("accel-sim-config", options::value<Words>()->default_value({}, ""),
      "a config file for it, in place of its H100's; may be repeated");
  add("accel-sim-costs", options::value<std::string>(),
      "compare with earlier runs of it: a file of lines TRACE CPU_SECONDS MIB");
  add("executing", "trace kernels with no GPU");
  add("program", "build, run and simulate a whole CUDA program");
  add("reading", "read the traces as Accel-Sim text");
  add("sampling", "simulate the traces sampled and exactly, and compare");
  add("scaling", "simulate very long traces, and very short ones");
  add("trace", options::value<Words>()->default_value({}, ""), "the same as TRACE");
  add("help", "show this help");
  return described;
}

void run(int argc, char** argv) {
  const options::options_description described = describe_options();
  options::positional_options_description positional;
  positional.add("trace", -1);
  options::variables_map given;
  options::store(
      options::command_line_parser(argc, argv).options(described).positional(positional).run(),
      given);
  const auto paths = [&given](const char* name) {
    const auto& words = given[name].as<Words>();
    return Paths(words.begin(), words.end());
  };
  const Builds builds{given["gpusim"].as<std::string>(), given["against"].as<std::string>(),
                      given["repeats"].as<unsigned>()};

  if (given.contains("help")) {
    std::cout << described;
  } else if (given.contains("cores")) {
    const options::variable_value& threads = given["threads"];
    measure_threads(paths("trace"), builds,
                    threads.defaulted() ? available_cores() : threads.as<unsigned>());
  } else if (!builds.other.empty()) {
    compare_builds(paths("trace"), builds);
  } else if (given.contains("accel-sim-costs")) {
    compare_with_accel_sim_costs(paths("trace"), given["accel-sim-costs"].as<std::string>());
  } else if (given.contains("accel-sim")) {
    compare_with_accel_sim(paths("trace"), given["accel-sim"].as<std::string>(),
                           paths("accel-sim-config"));
  } else if (given.contains("executing")) {
    measure_executing();
  } else if (given.contains("program")) {
    measure_whole_program();
  } else if (given.contains("reading")) {
    measure_reading(paths("trace"));
  } else if (given.contains("sampling")) {
    measure_sampling(paths("trace"));
  } else if (given.contains("scaling")) {
    measure_scaling();
  } else {
    measure_speed(paths("trace"), given["threads"].as<unsigned>());
  }
}

}  // namespace
}  // namespace gpusim::bench

int main(int argc, char** argv) {
  gpusim::use_huge_pages();
  try {
    gpusim::bench::run(argc, argv);
  } catch (const std::exception& error) {
    fmt::print(stderr, "benchmark: {}\n", error.what());
    return 2;
  }
}
