// What the outputs and the analyses say of kernels that overlap, or that inherit data in the L2.

#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "support/catch.hpp"
#include "support/workspace.hpp"

namespace gpusim {
namespace {

/// Both put a block on every SM. The first outlasts the second.
constexpr const char* kTwoStreams = R"(kernel slow grid 132 block 32 stream 1
load 0x10000000 + block*65536 + i*128 + 4*lane repeat 60 dependent
kernel quick grid 132 block 32 stream 2
load 0x20000000 + block*65536 + i*128 + 4*lane repeat 30 dependent
)";

constexpr const char* kProducer = R"(kernel make grid 256 block 256
store 0x10000000 bytes 16
kernel use grid 256 block 256
load 0x10000000 bytes 16
)";

/// The command's output for the trace, which is app.txt. Each run of white space becomes one space.
std::string words_from(const std::string& trace, const std::string& command) {
  const ScratchFolder folder;
  folder.write("app.txt", trace);
  const Outcome outcome = run_in(folder, command + " >out && tr -s ' \\n' ' ' <out");
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

Json json_from(const std::string& trace, const std::string& command) {
  return Json::parse(words_from(trace, command));
}

double end_of(const Json& step) {
  return step["start_us"].get<double>() + step["time_us"].get<double>();
}

TEST_CASE("The JSON says which kernels shared the GPU, and for how long") {
  const Json program = json_from(kTwoStreams, "gpusim run app.txt --json -")["program"];
  const Json& slow = program["steps"][0];
  const Json& quick = program["steps"][1];
  REQUIRE(end_of(quick) < end_of(slow));
  const double together = quick["time_us"].get<double>() - quick["launch_us"].get<double>();
  CHECK(program["kernels_share_gpu"] == true);
  CHECK(program["most_kernels_at_once"] == 2);
  CHECK(program["elapsed"]["kernels_us"].get<double>() == Approx(end_of(slow)));
  CHECK(program["elapsed"]["kernels_beside_kernels_us"].get<double>() == Approx(together));
  CHECK(slow["beside_kernels_us"].get<double>() == Approx(together));
  CHECK(slow["longest_beside"][0]["kernel"] == 2);
  CHECK(quick["longest_beside"][0]["time_us"].get<double>() == Approx(together));

  const Json cold = json_from(kTwoStreams, "gpusim run app.txt --caches cold --json -")["program"];
  CHECK(cold["kernels_share_gpu"] == false);
  CHECK(cold["written"].is_null());
  CHECK(cold["steps"][0]["longest_beside"].empty());
}

TEST_CASE("A kernel's screen says what it ran beside, however many screens there are") {
  const std::string screen = words_from(kTwoStreams, "gpusim run app.txt");
  CHECK_THAT(screen, contains("Overlap 100% of its running time beside kernel #1 slow Launch"));
  CHECK_THAT(screen, contains("% of its running time beside kernel #2 quick Launch"));
  CHECK_THAT(screen, contains("of kernels beside each other, up to 2 at once"));
  CHECK_THAT(words_from(kTwoStreams, "gpusim run app.txt --caches cold"), !contains("Overlap"));

  const std::string six = std::string(kTwoStreams) + kProducer + kProducer;
  CHECK_THAT(words_from(six, "gpusim run app.txt"), contains("beside kernel #2 quick Launch"));
  const std::string each = words_from(six, "gpusim run app.txt --each");
  CHECK_THAT(each, contains("Launches that overlap"));
  CHECK_THAT(each, contains("#2 100% of its running time beside kernel #1 slow == All launches"));
}

TEST_CASE("The total of overlapping launches is the time in which any runs") {
  const std::string rows = words_from(
      kTwoStreams, "gpusim run app.txt | awk '/^(slow|Total) /{print $3} /^Program/{print $2}'");
  const std::string first = rows.substr(0, rows.find(' ') + 1);
  CHECK(rows == first + first + first);
}

TEST_CASE("A kernel says what it inherited, and the program what became of its writes") {
  const std::string screen = words_from(kProducer, "gpusim run app.txt");
  CHECK_THAT(screen, contains("Inherited 1.00 MiB that it read was already in the L2 Launch"));
  CHECK_THAT(screen, contains("Written 1.00 MiB: none reached DRAM, none overwritten in the L2, "
                              "1.00 MiB still dirty there"));
  CHECK_THAT(words_from(kProducer, "gpusim run app.txt --caches cold"), !contains("Inherited"));
  CHECK(json_from(kProducer, "gpusim run app.txt --json -")["program"]["written"] ==
        Json{{"total_bytes", 1 << 20},
             {"to_dram_bytes", 0},
             {"overwritten_bytes", 0},
             {"still_dirty_bytes", 1 << 20}});
}

TEST_CASE("The CSV of steps has a row for each, in host order") {
  const std::string trace = std::string(kTwoStreams) + "memset 0 4096 stream 1\n";
  CHECK(words_from(trace, "gpusim run app.txt --step-csv - | cut -d, -f1-5,16,23") ==
        "activity,number,kernel,engine,stream,kernels_beside,caches "
        "kernel,1,slow,compute,1,1,carried kernel,2,quick,compute,2,1,carried "
        "memset,0,,compute,1,0,carried ");
}

/// What a timeline's tracks and counters hold.
struct TimelineSurvey {
  std::map<std::string, int> spans;  ///< By the track's name.
  bool overlaps = false;
  double dram_read_bytes = 0;
  double most_running = 0;
};

TimelineSurvey survey_timeline(const std::string& trace) {
  const Json timeline = json_from(trace, "gpusim run app.txt --timeline -");
  TimelineSurvey survey;
  std::map<int, std::string> tracks;
  std::map<int, double> ends;
  double sampled_us = -1;
  double rate = 0;
  for (const Json& event : timeline["traceEvents"]) {
    const double start = event["ts"];
    if (event["name"] == "thread_name") {
      tracks[event["tid"]] = event["args"]["name"];
    } else if (event["ph"] == "X") {
      ++survey.spans[tracks.at(event["tid"])];
      survey.overlaps = survey.overlaps || start < ends[event["tid"]];
      ends[event["tid"]] = start + event["dur"].get<double>();
    } else if (event["name"] == "DRAM (GB/s)") {
      REQUIRE(start > sampled_us);
      survey.dram_read_bytes += 1e3 * rate * (start - std::exchange(sampled_us, start));
      rate = event["args"]["read"];
    } else if (event["name"] == "Kernels") {
      survey.most_running = std::max(survey.most_running, event["args"]["running"].get<double>());
    }
  }
  return survey;
}

TEST_CASE("The timeline gives overlapping kernels and blocks their own lanes, and sums counters") {
  const TimelineSurvey survey = survey_timeline(kTwoStreams);
  CHECK_FALSE(survey.overlaps);
  CHECK(survey.spans == std::map<std::string, int>{{"Stream 1", 1},
                                                   {"Stream 2", 1},
                                                   {"Compute", 1},
                                                   {"Compute, lane 2", 1},
                                                   {"Place 0", 132},
                                                   {"Place 1", 132}});
  CHECK(survey.most_running == 2);
  CHECK(survey.dram_read_bytes == Approx(132 * 90 * 128).epsilon(0.03));
}

TEST_CASE("The timeline keeps a graph's branches, and a dependent launch, apart") {
  const TimelineSurvey survey = survey_timeline(R"(kernel primary stream 1
launch_dependents
load 0x1000000 + i*4096 repeat 20 dependent
kernel dependent stream 1 programmatic
wait_for_primary
compute
graph stream 1
kernel node stream 1
compute
endgraph
)");
  CHECK_FALSE(survey.overlaps);
  CHECK(survey.spans.at("Stream 1") == 1);
  CHECK(survey.spans.at("Stream 1, lane 2") == 1);
  CHECK(survey.spans.at("Graph branch 1") == 1);
}

TEST_CASE("compare, sensitivity and sweep count the time of overlapping kernels once") {
  const Json run = json_from(kTwoStreams, "gpusim run app.txt --json -");
  const Json& slow = run["kernels"][0]["metrics"];
  const Json& quick = run["kernels"][1]["metrics"];
  const auto check_totals = [&](const Json& totals) {
    CHECK(totals["time_us"].get<double>() == Approx(run["program"]["time_us"].get<double>()));
    CHECK(totals["cycles"] == slow["cycles"]);
    CHECK(totals["active_cycles"] == slow["active_cycles"]);
    CHECK(totals["instructions"] == 132 * 90);
    const double quick_share =
        quick["active_cycles"].get<double>() / slow["active_cycles"].get<double>();
    CHECK(totals["use.dram"].get<double>() ==
          Approx(slow["use.dram"].get<double>() + quick_share * quick["use.dram"].get<double>()));
  };
  check_totals(
      json_from(kTwoStreams, "gpusim compare app.txt --set sm.count=66 --json -")["a"]["metrics"]);
  check_totals(json_from(kTwoStreams,
                         "gpusim sensitivity app.txt --only sms --json -")["baseline"]["metrics"]);
  check_totals(json_from(
      kTwoStreams,
      "gpusim sweep app.txt --vary sm.count=132,66 --store s --json -")["runs"][0]["metrics"]);
}

TEST_CASE("compare shows the gain of a second stream") {
  const std::string screen = words_from(
      kTwoStreams, "sed 's/stream 2/stream 1/' app.txt >one.txt && gpusim compare one.txt app.txt");
  CHECK_THAT(screen, contains("Kernels overlap."));
  CHECK_THAT(screen, contains("Saved by overlap - "));
  CHECK_THAT(screen, contains("kernels beside each other - "));
}

TEST_CASE("Without launch overhead or gaps, a chain of kernels takes only its active cycles") {
  const Json ideal = json_from(
      kProducer, "gpusim sensitivity app.txt --only kernel_launch --json -")["ranking"][0];
  CHECK(ideal["change"] == "ideal");
  CHECK(ideal["metrics"]["cycles"] == ideal["metrics"]["active_cycles"]);
}

TEST_CASE("Every analysis of chosen kernels says what state they start from") {
  const std::string command =
      GENERATE("gpusim compare app.txt --set sm.count=66", "gpusim sensitivity app.txt --only sms",
               "gpusim sweep app.txt --vary sm.count=132,66 --store s --json -");
  const auto says_so = contains("Only the chosen launches run");
  CHECK_THAT(words_from(kProducer, command + " --kernel use"), says_so);
  CHECK_THAT(words_from(kProducer, command + " --kernel make"), !says_so);
  CHECK_THAT(words_from(kProducer, command + " --kernel use --caches cold"), !says_so);
}

TEST_CASE("explain times a kernel as run does, with carried or with cold caches") {
  const std::string trace =
      "copy h2d 0x10000000 1MiB\nkernel k grid 64 block 256\nload 0x10000000 stride 64\n";
  const std::string options = GENERATE(" app.txt --json -", " app.txt --json - --caches cold");
  CHECK(json_from(trace, "gpusim explain" + options)["cycles"] ==
        json_from(trace, "gpusim run" + options)["kernels"][0]["metrics"]["cycles"]);
}

}  // namespace
}  // namespace gpusim
