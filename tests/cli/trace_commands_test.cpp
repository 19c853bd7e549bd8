#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/run_gpusim.hpp"

namespace gpusim {
namespace {

constexpr const char* kTwoKernels = R"(
allocate input 0x10000 1MiB
copy h2d 0x10000 64KiB
kernel _Z5scalePf grid 8 block 96 shared 4KiB
load 0x10000 bytes 8
store shared 0 stride 64 bytes 8
barrier
load shared 8*(thread^1) bytes 8
atomic 0x20000 lanes 0
exit
)";

nlohmann::json json_from(const ScratchFolder& folder, const std::string& command) {
  const Outcome outcome = run_in(folder, command);
  INFO(command << "\n" << outcome.err);
  REQUIRE(outcome.status == 0);
  return nlohmann::json::parse(outcome.out);
}

TEST_CASE("info shows priorities, graphs and the launches outside a profiler range") {
  const ScratchFolder folder;
  folder.write("in", "outside_range 12\npriority -1\ngraph\nkernel k programmatic\nexit\nendgraph");
  const std::string words = run_in(folder, "gpusim info in | tr -s ' '").out;
  for (const char* row : {"graph 1", "outside the range 12", "priority -1 1", "programmatic 1"}) {
    CHECK_THAT(words, contains(row));
  }
  const auto events = json_from(folder, "gpusim info in --json -")["events"];
  CHECK(events[0]["launches"] == 12);
  CHECK(events[1]["priority"] == -1);
  CHECK(events[5]["kind"] == "endgraph");
}

TEST_CASE("info describes a trace in words and as JSON") {
  const ScratchFolder folder;
  folder.write("in", kTwoKernels);
  const std::string words = run_in(folder, "gpusim info in").out;
  for (const char* part :
       {"1 kernel, 144 warp instructions", " scale ", "shared store", "copy h2d"}) {
    CHECK_THAT(words, contains(part));
  }
  const auto json = json_from(folder, "gpusim info - --json - < in");
  CHECK(json["format"] == "text");
  CHECK(json["kernels"][0]["name"] == "scale(float*)");
  CHECK(json["kernels"][0]["accesses"]["global load"]["bytes"] == 8 * 96 * 8);
  CHECK(json["kernels"][0]["accesses"]["global atomic"]["lanes"] == 24);
  CHECK(json["events"][0]["name"] == "input");
}

TEST_CASE("a converted trace simulates as its original does") {
  const ScratchFolder folder;
  folder.write("in", kTwoKernels);
  const auto kernels_of = [&](const std::string& command) {
    return json_from(folder, command + " --json -")["kernels"];
  };
  const auto original = kernels_of("gpusim run in");
  CHECK(kernels_of("gpusim convert in -o a.gtrace && gpusim run a.gtrace") == original);
  CHECK(kernels_of(
            "gpusim convert a.gtrace -o - | gpusim convert - --to native -o - | gpusim run -") ==
        original);
  const auto exported = kernels_of("gpusim convert in -o out/ && gpusim run out");
  for (const char* key :
       {"instructions", "global.load.requests", "global.load.sectors", "shared.store.wavefronts"}) {
    CHECK(exported[0]["metrics"][key] == original[0]["metrics"][key]);
    CHECK(original[0]["metrics"][key] > 0);
  }
}

TEST_CASE("convert refuses what would lose data, with status 2") {
  const ScratchFolder folder;
  folder.write("in.txt", kTwoKernels);
  folder.write("old.gtrace", "kept");
  for (const auto& [command, message] : std::vector<std::pair<std::string, std::string>>{
           {"gpusim convert in.txt -o ./in.txt", "also an input"},
           {"gpusim convert - -o in.txt < in.txt", "also an input"},
           {"gpusim convert in.txt -o out.bin", "--to"},
           {"echo laod | gpusim convert - -o old.gtrace", "standard input:1: 'laod'"}}) {
    const Outcome outcome = run_in(folder, command);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, contains(message));
  }
  CHECK(folder.read("in.txt") == kTwoKernels);
  CHECK(folder.read("old.gtrace") == "kept");
}

TEST_CASE("every example in the text format's manual is a trace") {
  const ScratchFolder folder;
  const std::string manual = folder.read(std::filesystem::absolute("docs/text-format.md"));
  unsigned examples = 0;
  for (std::size_t start = manual.find("```"); start != std::string::npos; ++examples) {
    const std::size_t end = manual.find("```", start + 3);
    folder.write("example", manual.substr(start + 3, end - start - 3));
    CHECK(run_in(folder, "gpusim info example").err.empty());
    start = manual.find("```", end + 3);
  }
  CHECK(examples == 11);
}

}  // namespace
}  // namespace gpusim
