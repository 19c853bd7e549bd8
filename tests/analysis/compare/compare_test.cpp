#include <nlohmann/json.hpp>

#include "compare/sides.hpp"
#include "support/catch.hpp"
#include "support/run_gpusim.hpp"
#include "support/screens.hpp"

using namespace gpusim;
using namespace gpusim::what_if;
using nlohmann::json;

namespace {

/// A pair such as "0=1" (by name), "0~1" (a similar name) or "0?1" (by position); "0." or ".1"
/// alone.
std::string pairs_of(const std::vector<KernelInfo>& a, const std::vector<KernelInfo>& b) {
  std::string text;
  for (const LaunchPair& pair : pair_launches(a, b)) {
    text += text.empty() ? "" : " ";
    text += pair.a ? std::to_string(*pair.a) : "";
    text += "=~?."[static_cast<unsigned>(pair.paired_by)];
    text += pair.b ? std::to_string(*pair.b) : "";
  }
  return text;
}

const std::string kConflicted = R"(kernel turn grid 264 block 256
source "tile.cu"
load global 0x10000000 line 3
load shared 0 stride 128 repeat 20 line 7
store global 0x20000000 line 9
)";

/// The same with its tile padded, and two lines longer.
const std::string kPadded = R"(kernel turn grid 264 block 256
source "tile.cu"
load global 0x10000000 line 5
load shared 0 stride 132 repeat 20 line 9
store global 0x20000000 line 11
)";

struct Folder : ScratchFolder {
  Folder() {
    write("before.txt", kConflicted);
    write("after.txt", kPadded);
  }
  Outcome compare(const std::string& rest) const { return run_in(*this, "gpusim compare " + rest); }
  json json_of(const std::string& command) const {
    return json::parse(run_in(*this, "gpusim " + command + " --json -").out);
  }
};

}  // namespace

TEST_CASE("launches pair by name and in order, and an added one shifts no other") {
  CHECK(pairs_of({{"f"}, {"g"}, {"f"}}, {{"g"}, {"f"}, {"f"}}) == "0=1 1=0 2=2");
  const auto sized = [](std::uint32_t blocks) { return KernelInfo{.name = "f", .grid = {blocks}}; };
  CHECK(pairs_of({sized(32), sized(1)}, {sized(1024), sized(32), sized(1)}) == "0=1 1=2 .0");
  CHECK(pairs_of({sized(4), sized(2)}, {sized(2), sized(1)}) == "0=0 1=1");
}

TEST_CASE("a kernel is found again after its signature or its name has changed") {
  CHECK(pairs_of({{"_Z1fPf"}}, {{"f(float*)"}}) == "0=0");
  CHECK(pairs_of({{"void f<1>(int)"}, {"void f<2>(int)"}},
                 {{"void f<2>(long)"}, {"void f<3>(int)"}}) == "0~1 1~0");
  CHECK(pairs_of({{"naive"}}, {{"tiled"}}) == "0?0");
  CHECK(pairs_of({{"fill"}, {"naive"}, {"sum"}}, {{"fill"}, {"tiled"}, {"sum"}}) == "0=0 1?1 2=2");
}

TEST_CASE("launches are not paired on a guess") {
  CHECK(pairs_of({{"scale"}, {"add"}}, {{"fused"}}) == "0. 1. .0");
  CHECK(pairs_of({{"old"}, {"sum"}}, {{"sum"}, {"new"}}) == "0. 1=0 .1");
  CHECK(pairs_of({{"f"}, {"f"}}, {{"f"}, {"g"}}) == "0=0 1. .1");
}

TEST_CASE("sites that cannot be told apart are compared as one, and none is lost") {
  const auto load = [](std::uint32_t line, double time) {
    return CodeSite{.opcode = "LDG", .source_line = line, .time_us = time};
  };
  const std::vector<SitePair> pairs =
      pair_sites({load(3, 1), load(8, 4), load(9, 5), {.opcode = "STS", .time_us = 2}},
                 {load(3, 1.5), load(12, 2)});
  REQUIRE(pairs.size() == 3);
  CHECK(pairs[0].a.value().places == 2);
  CHECK(pairs[0].change_us() == -7);
  CHECK(!pairs[1].b);
  CHECK(pairs[2].change_us() == 0.5);
}

TEST_CASE("a change of code is traced to its line, although that line has moved") {
  const Folder folder;
  const std::string screen = folder.compare("before.txt after.txt").out;
  CHECK(fits_80_columns(screen));
  CHECK_THAT(screen, contains("times as fast as A") &&
                         contains("The work of LDS tile.cu:7 > 9 changed") &&
                         contains("wavefronts -97%") && contains("shared memory and L1 data in A"));
  CHECK_THAT(folder.compare("after.txt before.txt").out,
             contains("times as long as A") && contains("wavefronts x32"));
  CHECK_THAT(folder.compare("after.txt after.txt").out,
             contains("the same time") && contains("Nothing of note moved"));
}

TEST_CASE("each side has the figures of its own run, and the parts of its time add up") {
  const Folder folder;
  const json kernel =
      folder.json_of("compare before.txt after.txt -c h100 -c v100")["kernels"].at(0);
  for (const auto& [side, run] : {std::pair<std::string, std::string>{"a", "before.txt"},
                                  std::pair<std::string, std::string>{"b", "after.txt -c v100"}}) {
    const json metrics = folder.json_of("run " + run)["kernels"].at(0)["metrics"];
    CHECK(kernel[side]["metrics"] == metrics);
    double by_part = 0;
    double by_site = 0;
    for (const json& part : kernel["time_parts"]) {
      by_part += part[side + "_us"].get<double>();
      by_site += part["key"] == "launch_overhead" ? part[side + "_us"].get<double>() : 0;
    }
    for (const json& site : kernel["instructions"]) {
      by_site += site[side]["time_us"].get<double>();
    }
    CHECK(by_part == Approx(metrics["time_us"].get<double>()));
    CHECK(by_site == Approx(by_part));
  }
}

TEST_CASE("--set and --config are for both sides, unless they are all that differs") {
  const Folder folder;
  folder.write("after.txt", "load 0x1000 stride 8\n");
  const auto sm_counts = [&](const std::string& rest) {
    const json result = folder.json_of("compare " + rest);
    return result["a"]["config"]["sm.count"].dump() + " " +
           result["b"]["config"]["sm.count"].dump();
  };
  CHECK(sm_counts("after.txt --set sm.count=3") == "132 3");
  CHECK(sm_counts("after.txt -c v100") == "132 80");
  CHECK(sm_counts("after.txt -c v100 --set sm.count=3") == "80 3");
  CHECK(sm_counts("after.txt after.txt --set sm.count=3") == "3 3");
  CHECK(sm_counts("after.txt -c h100 -c v100 --set sm.count=3") == "3 3");
  CHECK(sm_counts("- --set sm.count=3 --set-a sm.count=5 < after.txt") == "5 3");

  const std::string screen = folder.compare("after.txt -c g80").out;
  CHECK(fits_80_columns(screen));
  CHECK_THAT(screen, contains("on g80 (not validated)") && contains("load_store.coalescing"));
  CHECK(folder.json_of("compare after.txt -c g80")["b"]["preset_status"] == "not validated");
}

TEST_CASE("a file that extends a preset that is not validated is marked wherever it is shown") {
  const Folder folder;
  folder.write("mine.toml", "extends = 'fermi'\n");
  folder.write("k.txt", "load 0x1000\n");
  for (const std::string command :
       {"run k.txt", "run k.txt --json -", "run k.txt --csv -", "run k.txt --html -", "config show",
        "config keys banks", "explain k.txt", "explain shared 0", "explain shared 0 --json -",
        "explain shared 0 --svg -", "explain shared 0 --html -", "compare k.txt k.txt"}) {
    CAPTURE(command);
    CHECK_THAT(run_in(folder, "gpusim " + command + " -c mine.toml").out,
               contains("not validated"));
    CHECK_THAT(run_in(folder, "gpusim " + command + " -c h200").out, !contains("not validated"));
  }
}

TEST_CASE("a program's launches are added up by kernel, and those left over are named") {
  const Folder folder;
  const std::string step = "kernel step grid 4\nload 0x1000\n";
  const std::string lengthy(90, 'x');
  folder.write("a.txt", step + "kernel " + lengthy + "\ncompute\nkernel add\ncompute\n" + step);
  folder.write("b.txt", step + "kernel fused\ncompute 2\n" + step);
  const json result = folder.json_of("compare a.txt b.txt");
  REQUIRE(result["kernels"].size() == 1);
  CHECK(result["kernels"][0]["a"]["launches"] == json{1, 4});
  CHECK(result["kernels"][0]["b"]["metrics"]["blocks"] == 8);
  CHECK(result["unpaired"].size() == 3);
  CHECK(result["speedup"].get<double>() > 1.2);

  const std::string screen = folder.compare("a.txt b.txt").out;
  CHECK(fits_80_columns(screen));
  CHECK_THAT(screen,
             contains("step, 2 launches") && contains("Could not be paired") && contains("fused"));
  CHECK_THAT(folder.compare("a.txt b.txt -k add --kernel-b fused").out,
             contains("add > fused") && !contains("Could not be paired"));
}

TEST_CASE("whole programs are compared too, with their copies and their overlap") {
  const Folder folder;
  const std::string kernel = "kernel k stream 1\nload 0x1000\n";
  folder.write("plain.txt", "copy h2d 0 4MiB pageable\n" + kernel);
  folder.write("overlapped.txt", "copy h2d 0 4MiB pinned stream 2\n" + kernel + kernel);
  const json result = folder.json_of("compare plain.txt overlapped.txt");
  json a = folder.json_of("run plain.txt")["program"];
  json b = folder.json_of("run overlapped.txt")["program"];
  a.erase("steps");
  b.erase("steps");
  CHECK(result["a"]["program"] == a);
  CHECK(result["b"]["program"] == b);
  CHECK(result["program_speedup"] == a["time_us"].get<double>() / b["time_us"].get<double>());
  CHECK(result["program_speedup"] > 2);
  CHECK(result["speedup"].get<double>() ==
        Approx(a["kernel_time_us"].get<double>() / b["kernel_time_us"].get<double>()));
  CHECK(folder.json_of("compare plain.txt overlapped.txt --caches cold")["speedup"] == 0.5);

  const std::string screen = folder.compare("plain.txt overlapped.txt").out;
  CHECK(fits_80_columns(screen));
  REQUIRE_THAT(screen, contains("The whole program"));
  CHECK_THAT(screen.substr(screen.find("The whole program")),
             contains("times as fast as A") && contains("Pageable copy to the GPU") &&
                 contains("Pinned copy to the GPU") && contains("Saved by overlap"));
  for (const std::string kernels_only : {"plain.txt overlapped.txt -k 1", "before.txt after.txt"}) {
    CHECK_THAT(folder.compare(kernels_only).out, contains("Time") && !contains("whole program"));
  }
}

TEST_CASE("a side may have copies and no kernel") {
  const Folder folder;
  folder.write("copy.txt", "copy h2d 0 1GiB pinned\n");
  const std::string slower_link =
      "copy.txt --set-a copy.to_device.bandwidth=40GB/s --set-b copy.to_device.bandwidth=10GB/s";
  const double speedup = folder.json_of("compare " + slower_link)["program_speedup"];
  CHECK(std::abs(speedup - 0.25) < 0.001);
  CHECK_THAT(folder.compare(slower_link).out,
             contains("Pinned copy to the GPU") && !contains("All kernels"));
  for (const std::string sides : {"copy.txt after.txt", "after.txt copy.txt"}) {
    CHECK_THAT(folder.compare(sides).out,
               contains("Could not be paired") && contains("The whole program"));
  }
}

TEST_CASE("a comparison that cannot be made is refused, naming the side") {
  const Folder folder;
  folder.write("large.txt", "kernel k block 1024\ncompute\n");
  folder.write("mine.toml", "sm.count = 2\n");
  using Case = std::pair<std::string, std::string>;
  for (const auto& [rest, cause] : std::vector<Case>{
           {"after.txt", "nothing to compare with"},
           {"after.txt -c h100 -c h200 -c a100", "3 times"},
           {"after.txt --set l2.sise=1", "side B: unknown config key 'l2.sise'"},
           {"missing.txt after.txt", "side A: "},
           {"after.txt large.txt -k turn", "side B: no kernel has 'turn'"},
           {"large.txt -c g80", "side B: a block of kernel 'k' cannot fit"},
           {"before.txt after.txt --json after.txt", "after.txt"},
           {"after.txt -c h100 -c mine.toml --json mine.toml", "mine.toml"},
       }) {
    CAPTURE(rest);
    const Outcome outcome = folder.compare(rest);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, contains(cause));
  }
  CHECK(folder.read("after.txt") == kPadded);
}
