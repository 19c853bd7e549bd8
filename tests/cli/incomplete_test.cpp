// An incomplete trace's time is not a result, in any output.
#include <regex>

#include "support/workspace.hpp"

namespace gpusim {
namespace {

/// The second kernel copies with the TMA, and the trace does not say what.
constexpr const char* kHalfKnown =
    "kernel whole\nload 0x1000\nkernel partial\nUTMALDG.2D\nload 0x1000";

bool states_a_time(const std::string& text) {
  return std::regex_search(text, std::regex(R"(\d (us|ms)\b|GB/s|\dx\b|times as|too low)"));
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

TEST_CASE("files mark an incomplete kernel and its totals") {
  const Workspace here;
  here.folder().write("in", kHalfKnown);
  // Each of these warns on its standard error.
  const auto json_of = [&](const std::string& command) {
    return Json::parse(here.run(command + " --json -").out);
  };
  const Json program = json_of("gpusim run in")["program"];
  CHECK(program["complete"] == false);
  CHECK(program["steps"][0]["complete"] == true);
  CHECK(program["steps"][1]["complete"] == false);
  CHECK_THAT(here.run("gpusim run in --timeline -").out,
             contains("\"INCOMPLETE: partial\"") && !contains("INCOMPLETE: whole"));
  CHECK(here.run("gpusim run in --step-csv - | cut -d, -f19").out == "complete\ntrue\nfalse\n");

  const Json compared = json_of("gpusim compare in --set sm.count=66");
  CHECK(compared["complete"] == false);
  for (const Json& kernel : compared["kernels"]) {
    CHECK(kernel["complete"] == (kernel["a"]["name"] == "whole"));
  }
  CHECK(json_of("gpusim sensitivity in --only sms")["ranking"][0]["complete"] == false);
  const Json run = json_of("gpusim sweep in --vary sm.count=66,132 --store store")["runs"][0];
  CHECK(run["complete"] == false);
  CHECK(run["speedup"].is_null());
  CHECK(run["kernels"][0]["speedup"].is_number());
  CHECK(run["kernels"][1]["speedup"].is_null());
}

}  // namespace
}  // namespace gpusim
