// A program's summary and timeline, as `gpusim run` writes them.

#include <map>
#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/workspace.hpp"

namespace gpusim {
namespace {

constexpr const char* kProgram = R"(copy h2d 0x100000 1MiB pinned stream 5
kernel "say \"hi\"" grid 300 block 1024 stream 5
load 0x100000
memset 0x800000 1MiB stream 9
copy d2h 0x100000 2MiB stream 5
)";

std::string output_for(const std::string& trace, const std::string& command) {
  const ScratchFolder folder;
  folder.write("app.txt", trace);
  const Outcome outcome = run_in(folder, command);
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

TEST_CASE("run sums up a program that is more than its kernels") {
  const std::string screen = output_for(kProgram, "gpusim run app.txt | tr -s ' \\n' ' '");
  CHECK_THAT(screen, contains("in copies, none in migration; "));
  CHECK_THAT(screen, contains("Pageable copy to the host 1 "));
  CHECK_THAT(screen, contains("Time on the host is not modelled"));
  CHECK_THAT(output_for("load 0x1000", "gpusim run app.txt"), !contains("whole program"));
  CHECK_THAT(output_for("kernel a stream 1\ncompute\nkernel b\ncompute", "gpusim run app.txt"),
             contains("The whole program"));

  const Json program = Json::parse(output_for(kProgram, "gpusim run app.txt --json -"))["program"];
  CHECK(program["kernels_share_gpu"] == false);
  CHECK(program["steps"][1]["time_us"] == program["kernel_time_us"]);
  CHECK(program["steps"][3]["activity"] == "copy_to_host");
  CHECK(program["steps"][3]["engine"] == "copy_2");
  CHECK(program["steps"][3]["pageable"] == true);
}

TEST_CASE("The summary gives the time in copies, the idle time and the overlap") {
  const std::string screen = output_for(
      "copy h2d 0 90000 pinned stream 1\ncopy d2h 0 90000 pinned stream 1\n"
      "copy d2h 0 20000 pinned stream 2",
      "gpusim run app.txt --set copy.hand_over_latency=7us "
      "--set=copy.to_{device,host}.{latency=0us,bandwidth=1GB/s}"
      " | tr -s ' \\n' ' '");
  CHECK_THAT(screen, contains("187 us: none in kernels, 180 us in copies, none in migration; "
                              "7.00 us idle Overlap 20.0 us (11%) of copies beside each other"));
}

TEST_CASE("Copies alone are a program, in text and once converted") {
  const std::string trace = "nonblocking stream 1\nmemset 0 4\ncopy h2d 0 1MiB pinned stream 1";
  const Json result = Json::parse(output_for(trace,
                                             "gpusim convert app.txt -o a.gtrace && gpusim convert "
                                             "a.gtrace -o - | gpusim run - --json -"));
  CHECK(result["kernels"].empty());
  CHECK(result["program"]["steps"][1]["start_us"] == 0);
  CHECK_THAT(output_for(trace, "gpusim run app.txt --html a.html --csv a.csv --timeline a.json"),
             contains("none in kernels"));
}

TEST_CASE("An Accel-Sim list's copies are timed") {
  const Json result = Json::parse(
      output_for(kProgram, "gpusim convert app.txt --to accel-sim -o t && gpusim run t --json -"));
  CHECK(result["program"]["steps"][0]["bytes"] == 1 << 20);
  CHECK_THAT(result["trace"]["notes"].dump(), contains("taken to be pageable"));
}

TEST_CASE("The timeline has named tracks whose spans never overlap, and counters that add up") {
  const Json timeline = Json::parse(output_for(kProgram, "gpusim run app.txt --timeline -"));
  std::map<int, std::string> groups;
  std::map<int, std::string> tracks;
  std::map<std::string, int> spans;
  std::map<int, double> ends;
  std::vector<Json> link;
  bool overlaps = false;
  for (const Json& event : timeline["traceEvents"]) {
    const std::string name = event["name"];
    if (name == "process_name") {
      groups[event["pid"]] = event["args"]["name"];
    } else if (name == "thread_name") {
      tracks[event["tid"]] = event["args"]["name"];
    } else if (name == "Host link (GB/s)") {
      link.push_back(event);
    } else if (event["ph"] == "X") {
      const std::string& group = groups.at(event["pid"]);
      ++spans[group.starts_with("SM ") ? name : tracks.at(event["tid"])];
      const double start = event["ts"];
      overlaps = overlaps || start < ends[event["tid"]];
      ends[event["tid"]] = start + event["dur"].get<double>();
    }
  }
  CHECK_FALSE(overlaps);
  CHECK(spans == std::map<std::string, int>{{"Stream 5", 3},
                                            {"Stream 9", 1},
                                            {"Compute", 2},
                                            {"Copy engine 1", 1},
                                            {"Copy engine 2", 1},
                                            {"say \"hi\"", 300}});
  double bytes = 0;
  for (std::size_t place = 1; place < link.size(); ++place) {
    const double microseconds =
        link[place]["ts"].get<double>() - link[place - 1]["ts"].get<double>();
    bytes += 1e3 * microseconds * link[place - 1]["args"]["to the host"].get<double>();
  }
  CHECK(bytes == Approx(2 << 20).epsilon(0.001));
}

}  // namespace
}  // namespace gpusim
