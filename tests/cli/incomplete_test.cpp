// An incomplete trace's time is not a result, in any output.
#include <regex>

#include "support/workspace.hpp"

namespace gpusim {
namespace {

/// The second kernel copies with the TMA, and the trace does not say what.
constexpr const char* kHalfKnown =
    "kernel whole\nload 0x1000\nkernel partial\nUTMALDG.2D\nload 0x1000";

bool states_a_time(const std::string& text) {
  return std::regex_search(
      text, std::regex(R"(\d (us|ms)\b|GB/s|\dx\b|times as|too low|a cycle|achieved|\bnan\b)"));
}

TEST_CASE("no screen states the time of an incomplete kernel") {
  const Workspace here;
  here.folder().write("in", kHalfKnown);
  for (const std::string command :
       {"run in", "compare in --set sm.count=66", "sensitivity in --only sms",
        "sweep in --vary sm.count=66,132 --store store"}) {
    const Outcome partial = here.run("gpusim " + command + " --kernel partial");
    INFO(command << '\n' << partial.out << partial.err);
    CHECK(partial.status == 0);
    CHECK_THAT(partial.out, contains("unknown"));
    CHECK_FALSE(states_a_time(partial.out));
    CHECK(states_a_time(here.run("gpusim " + command + " --kernel whole").out));
  }
  const std::string both = here.output_of("gpusim run in | tr -s ' '");
  CHECK_THAT(both, contains("Total 2 unknown") && contains("Program its time is unknown"));
  CHECK_FALSE(states_a_time(both.substr(both.find("The whole program"))));
}

/// The commands warn on their standard error.
Json json_from(const Workspace& here, const std::string& command) {
  return Json::parse(here.run(command + " --json -").out);
}

void check_has_only_counts(const Json& metrics) {
  for (const char* key :
       {"cycles", "active_cycles", "time_us", "warp_cycles", "clock_mhz", "instructions_per_cycle",
        "occupancy.achieved", "l1.miss_latency", "use.dram", "stall.global_memory"}) {
    INFO(key);
    CHECK(metrics.at(key).is_null());
  }
  CHECK(metrics["instructions"] > 0);
  CHECK(metrics["global.load.sectors"] > 0);
  CHECK(metrics["lanes_per_instruction"] == 32);
}

TEST_CASE("the files of a run have an incomplete kernel's counts, and no time of it") {
  const Workspace here;
  here.folder().write("in", kHalfKnown);
  const Json run = json_from(here, "gpusim run in");
  CHECK(run["kernels"][0]["metrics"]["cycles"] > 0);
  check_has_only_counts(run["kernels"][1]["metrics"]);
  CHECK(run["kernels"][1]["instructions"][1]["metrics"].at("warp_cycles").is_null());
  const Json& program = run["program"];
  CHECK(program["complete"] == false);
  CHECK(program.at("time_us").is_null());
  CHECK(program.at("kernel_time_us").is_null());
  CHECK(program["elapsed"].at("kernels_us").is_null());
  CHECK(program["steps"][0]["complete"] == true);
  CHECK(program["steps"][0]["time_us"] > 0);
  CHECK(program["steps"][1]["complete"] == false);
  CHECK(program["steps"][1].at("time_us").is_null());
  CHECK(program["steps"][1].at("start_us").is_null());

  const auto last_row = [&](const std::string& option, const std::string& columns) {
    return here.run("gpusim run in " + option + " - | tail -1 | cut -d, -f" + columns).out;
  };
  CHECK(last_row("--csv", "2,5,8-11") == "partial,false,,,,2\n");
  CHECK(last_row("--instruction-csv", "2,8,10") == "partial,1,\n");
  CHECK(last_row("--step-csv", "3,11,12,14-16,19") == "partial,,,,,,false\n");
  CHECK_THAT(here.run("gpusim run in --timeline -").out,
             contains("\"INCOMPLETE: partial\"") && !contains("INCOMPLETE: whole") &&
                 contains("\"name\":\"whole\"") && !contains("\"name\":\"partial\""));
}

TEST_CASE("no study has a time or a speed-up that includes an incomplete kernel") {
  const Workspace here;
  here.folder().write("in", kHalfKnown);
  const Json compared = json_from(here, "gpusim compare in --set sm.count=66");
  CHECK(compared["complete"] == false);
  CHECK(compared.at("speedup").is_null());
  CHECK(compared.at("program_speedup").is_null());
  check_has_only_counts(compared["b"]["metrics"]);
  CHECK(compared["kernels"][0]["speedup"].is_number());
  const Json& partial = compared["kernels"][1];
  CHECK(partial["complete"] == false);
  CHECK(partial.at("speedup").is_null());
  CHECK(partial["time_parts"] == Json::array());
  CHECK(partial["instructions"][0]["a"].at("time_us").is_null());

  const Json sensitivity = json_from(here, "gpusim sensitivity in --only sms");
  check_has_only_counts(sensitivity["baseline"]["metrics"]);
  CHECK(sensitivity["ranking"].at(0).at("speedup").is_null());
  check_has_only_counts(sensitivity["ranking"][0]["metrics"]);

  const std::string sweep = "gpusim sweep in --vary sm.count=66,132 --store store";
  const Json run = json_from(here, sweep)["runs"][0];
  CHECK(run["complete"] == false);
  CHECK(run.at("speedup").is_null());
  CHECK(run.at("program_time_us").is_null());
  check_has_only_counts(run["metrics"]);
  CHECK(run["kernels"][0]["speedup"].is_number());
  CHECK(run["kernels"][1].at("speedup").is_null());
  check_has_only_counts(run["kernels"][1]["metrics"]);
  CHECK(here.run(sweep + " --workload-csv - | tail -1 | cut -d, -f4,7-13").out == ",2,,,,,,3\n");
}

}  // namespace
}  // namespace gpusim
