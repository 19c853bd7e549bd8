// The bottleneck is estimated from one run. These check it against what it estimates: the resource
// whose doubling saves most. scripts/check_bottlenecks.py does the same for the whole suite.
#include <nlohmann/json.hpp>
#include <set>

#include "gpusim/sensitivity.hpp"
#include "gpusim/simulate.hpp"
#include "sensitivity/relieved.hpp"
#include "sensitivity/resources.hpp"
#include "support/catch.hpp"
#include "support/run_gpusim.hpp"
#include "support/screens.hpp"

using namespace gpusim;

namespace {

Trace trace_of(const std::string& text) {
  const ScratchFolder folder;
  return Trace::open(folder.write("k.txt", text));
}

/// An H100 with few SMs, so that small kernels fill it.
Config small_h100() {
  Config config = Config::load("h100");
  config.set("sm.count", "16");
  config.set("launch.overhead", "400");
  return config;
}

Bottleneck bottleneck_of(const Trace& trace, const Config& config = Config::load("h100")) {
  return simulate(trace, config).back().bottleneck.value();
}

Bottleneck bottleneck_in_suite(const std::string& name) {
  return bottleneck_of(Trace::open("traces/h100/" + name + ".gtrace"));
}

const ResourceTrial& first_doubled(const Sensitivity& sensitivity) {
  return *std::ranges::find(sensitivity.trials, ResourceTrial::Change::Doubled,
                            &ResourceTrial::change);
}

}  // namespace

TEST_CASE("the bottleneck is what sensitivity ranks first") {
  const auto [kernel, name] = GENERATE(table<std::string, std::string>({
      {"grid 16 block 32\ncompute 4", "launch overhead"},
      {"grid 2 block 64\nrepeat 64\nload 0x10000000 + 4*gid + 4096*i\ncompute dependent\nend",
       "too small a grid"},
      {"grid 256 block 64 shared 100KiB\nload 0x10000000 + 4*gid + 1MiB*i dependent repeat 4",
       "occupancy"},
      {"grid 128 block 256\ncompute 40 double", "FP64 units"},
      {"grid 16 block 32\ncompute 1000 dependent", "latency within the SM"},
      {"\nload shared 128*lane repeat 200 dependent", "shared memory and L1 data"},
      {"\nload shared 4*lane repeat 200 dependent", "latency within the SM"},
      {"grid 16 block 256\nload constant 4*lane repeat 20", "constant path"},
      {"\nload 0x10000000 + (128*i) % 320KiB + 4*lane repeat 12800 dependent", "L1 capacity"},
      {"\nload 0x10000000 step 4KiB repeat 200 dependent", "memory latency"},
      {"grid 16 block 1024\nbarrier repeat 200", "latency within the SM"},
      {"grid 16 block 256\nrepeat 30\nload 0x10000000 dependent\ncompute\nfence\nend",
       "memory latency"},
      {"\nload constant 64*i stride 0 repeat 500 dependent", "constant cache misses"},
      {"grid 128 block 256\natomic 0x10000000 + 0*gid", "contended atomics"},
  }));
  const Sensitivity sensitivity = rank_resources({trace_of("kernel k " + kernel), small_h100()});
  CAPTURE(kernel, first_doubled(sensitivity).resource);
  CHECK(sensitivity.baseline.bottleneck == name);
  CHECK(std::ranges::count(first_doubled(sensitivity).relieves, name) == 1);
  CHECK_THAT(unwrapped(sensitivity_as_text(sensitivity)), !contains("overrule"));
}

TEST_CASE("a softmax of eight blocks has too small a grid") {
  const Bottleneck found = bottleneck_in_suite("torch_softmax");
  CHECK(found.name == "too small a grid");
  CHECK_THAT(found.explanation, contains("8 blocks is too small for 132 SMs"));
}

TEST_CASE("atomics are contended on one address or a few, and not when they are spread out") {
  for (const char* const name : {"dot_atomic", "compact", "histogram_global"}) {
    CHECK_THAT(bottleneck_in_suite(name).explanation,
               contains("on one address, or on a few, take turns"));
  }
  const Bottleneck spread =
      bottleneck_of(trace_of("kernel k grid 4096 block 256\nreduce 0x10000000"));
  CHECK(std::ranges::count(spread.reliefs, "contended atomics", &Relief::name) == 0);
}

TEST_CASE("a reduction that ends in contended atomics is not told to use more blocks") {
  const Bottleneck found =
      bottleneck_of(trace_of("kernel k grid 512 block 256\nrepeat 4\n"
                             "load 0x10000000 + 4*gid + 512KiB*i\ncompute "
                             "dependent\nend\nREDG.E.ADD.F32 0x1000 + 0*gid lanes 0\n"));
  CHECK(found.name == "contended atomics");
  CHECK(std::ranges::count(found.reliefs, "too small a grid", &Relief::name) == 0);
}

TEST_CASE("a pointer chase is not told to use more blocks") {
  const Bottleneck found = bottleneck_in_suite("latency_dram");
  CHECK(found.name == "memory latency");
  CHECK(std::ranges::count(found.reliefs, "too small a grid", &Relief::name) == 0);
}

TEST_CASE("refetches from DRAM show that the L2 is too small, and a stream does not") {
  Config config = small_h100();
  config.set("l2.size", "1280KiB");
  const auto passes_over = [&](const std::string& bytes) {
    return bottleneck_of(trace_of("kernel k\nload 0x10000000 + (128*i) % " + bytes +
                                  " + 4*lane repeat 30000 dependent cache bypass"),
                         config)
        .reliefs;
  };
  CHECK(std::ranges::count(passes_over("1024KiB"), "L2 capacity", &Relief::name) == 1);
  CHECK(std::ranges::count(passes_over("64MiB"), "L2 capacity", &Relief::name) == 0);
}

TEST_CASE("a GPU with no L2 is not told that it is too small") {
  const Bottleneck found =
      bottleneck_of(trace_of("kernel k grid 512 block 256\nstore 0x10000000"), Config::load("g80"));
  CHECK(std::ranges::count(found.reliefs, "L2 capacity", &Relief::name) == 0);
}

TEST_CASE("atomics are contended on a GPU with no L2 too") {
  const Trace trace = trace_of("kernel k grid 64 block 256\natomic 0x10000000 + 0*gid");
  CHECK(bottleneck_of(trace, Config::load("g80")).name == "contended atomics");
}

TEST_CASE("a grid that is partly recorded is not called small") {
  const Bottleneck found =
      bottleneck_of(trace_of("kernel k grid 1000 block 64\nblock 0-3\nrepeat 100\nload 0x10000000 "
                             "+ 4*gid + 1MiB*i\ncompute dependent\nend"));
  CHECK_THAT(found.name + found.explanation, !contains("grid"));
}

TEST_CASE("a sampled run has the bottleneck of the exact one") {
  const std::string body = GENERATE("load 0x10000000\ncompute 60 double", "load shared 128*lane");
  const Trace trace = trace_of("kernel k grid 40000 block 256\n" + body);
  const KernelResult sampled = simulate(trace, Config::load("h100"), {.sample = true}).at(0);
  CAPTURE(body);
  REQUIRE(sampled.sampling.value().method == Sampling::Method::Part);
  CHECK(sampled.bottleneck.value().name == bottleneck_of(trace).name);
}

TEST_CASE("every output says when two are close") {
  const ScratchFolder folder;
  folder.write("k.txt", "kernel k block 256\nload shared 128*lane repeat 64\n");
  const auto output_of = [&](const std::string& command) {
    return run_in(folder, "gpusim " + command).out;
  };
  const std::string sentence = "Close to it: too small a grid.";
  CHECK_THAT(unwrapped(output_of("run k.txt")),
             contains("Bottleneck shared memory and L1 data.") && contains(sentence));
  CHECK_THAT(unwrapped(output_of("sensitivity k.txt")),
             contains(sentence) && contains("Close to it: the "));
  const nlohmann::json close = {"too small a grid"};
  CHECK(nlohmann::json::parse(
            output_of("run k.txt --json -"))["kernels"][0]["bottleneck"]["close"] == close);
  CHECK(nlohmann::json::parse(
            output_of("compare k.txt --config h200 --json -"))["a"]["close_bottlenecks"] == close);
  const auto sweep =
      nlohmann::json::parse(output_of("sweep k.txt --vary l2.size=50MiB --store store --json -"));
  CHECK(sweep["runs"][0]["bottleneck"]["close"] == close);
  CHECK(sweep["runs"][0]["kernels"][0]["bottleneck"]["close"] == close);
}

TEST_CASE("sensitivity says so when its trials overrule the estimate") {
  Sensitivity sensitivity = rank_resources(
      {trace_of("kernel k\nload shared 128*lane repeat 200 dependent"), small_h100()});
  sensitivity.baseline.bottleneck = "latency within the SM";
  sensitivity.baseline.close_bottlenecks = {};
  CHECK_THAT(unwrapped(sensitivity_as_text(sensitivity)), contains("these trials overrule it"));
}

TEST_CASE("the bottleneck of a program is what saves most over all its launches") {
  // Launch overhead is the bottleneck of neither kernel, but it alone holds up both.
  const std::string text =
      "kernel a grid 132 block 1024\ncompute 330 double\nsynchronize\n"
      "kernel b grid 132 block 1024\ncompute 82 special\n";
  const std::vector<KernelResult> kernels =
      simulate(trace_of(text), Config::load("h100"), {.caches = Caches::Cold});
  CHECK(kernels.at(0).bottleneck.value().name == "FP64 units");
  CHECK(kernels.at(1).bottleneck.value().name == "special function units");
  CHECK(total_of(kernels).bottleneck == "launch overhead");
  CHECK(rank_resources(
            {.trace = trace_of(text), .config = Config::load("h100"), .caches = Caches::Cold},
            {.resources = {"fp64"}})
            .baseline.bottleneck == "launch overhead");
}

TEST_CASE("each bottleneck has a trial and a row in the manual, and each trial a bottleneck") {
  std::ostringstream page;
  page << std::ifstream("docs/bottlenecks.md").rdbuf();
  std::set<std::string> relieved;
  for (const what_if::GpuResource& resource : what_if::gpu_resources()) {
    const std::vector<std::string> names = what_if::bottlenecks_relieved_by(resource.name);
    CAPTURE(resource.name);
    CHECK(!names.empty());
    relieved.insert(names.begin(), names.end());
  }
  for (const std::string_view name : bottleneck_names()) {
    CHECK(relieved.erase(std::string(name)) == 1);
    CHECK_THAT(page.str(), contains("`" + std::string(name) + "`"));
  }
}
