#include "gpusim/sensitivity.hpp"

#include <nlohmann/json.hpp>

#include "sensitivity/resources.hpp"
#include "support/catch.hpp"
#include "support/run_gpusim.hpp"
#include "support/screens.hpp"

using namespace gpusim;
using namespace gpusim::what_if;

namespace {

/// Uses every resource a little.
const std::string kEverything = R"(kernel all grid 100 block 64 registers 64 shared 1KiB
load global 0x10000000
load shared 0
load constant 0
load texture 0x20000000
compute double
compute special
compute tensor
compute float
kernel tile grid 40 block 32 shared 15KiB
compute
)";

Sensitivity rank(const std::string& text, const Config& config,
                 const std::vector<std::string>& only = {}) {
  const ScratchFolder folder;
  return rank_resources({Trace::open(folder.write("k.txt", text)), config}, {.resources = only});
}

const ResourceTrial& first(const Sensitivity& sensitivity, ResourceTrial::Change change) {
  return *std::ranges::find(sensitivity.trials, change, &ResourceTrial::change);
}

Config small_gpu() {
  Config config = Config::load("fermi");
  config.set("launch.overhead", "100");
  config.set("dram.clock", "800MHz");
  return config;
}

}  // namespace

TEST_CASE("the resource that binds a kernel comes first") {
  const auto [kernel, resource] = GENERATE(table<std::string, std::string>({
      {"kernel k grid 256 block 256\nload global 0x10000000 bytes 16", "dram_bandwidth"},
      {"kernel k grid 1 block 512\nload shared 0 stride 128 repeat 40", "shared_banks"},
      {"kernel k grid 120 block 32\nload 0x10000000 + 4096*(512*block + i) dependent repeat 20",
       "latency"},
      {"kernel k grid 480 block 32 shared 40KiB\nload 0x10000000", "shared_size"},
  }));
  const Sensitivity sensitivity = rank(kernel, small_gpu());
  std::vector<std::string_view> leaders;
  const double best = first(sensitivity, ResourceTrial::Change::Doubled).speedup;
  for (const ResourceTrial& trial : sensitivity.trials) {
    // More SMs bring more of all that an SM has, and so may tie.
    if (trial.change == ResourceTrial::Change::Doubled && trial.totals &&
        trial.speedup > 0.95 * best) {
      leaders.push_back(trial.resource);
    }
  }
  CAPTURE(kernel, leaders);
  CHECK(best > 1.3);
  CHECK(std::ranges::count(leaders, resource) == 1);
  CHECK(leaders.size() <= 2);
}

TEST_CASE("on every preset, each change makes a valid config or has nothing to change") {
  for (const std::string& preset : Config::preset_names()) {
    Config config = Config::load(preset);
    config.set("sm.count", "2");
    for (const ResourceTrial& trial : rank(kEverything, config).trials) {
      CAPTURE(preset, trial.description, trial.reason);
      CHECK((trial.totals || trial.reason == "this GPU has none" ||
             trial.reason == "at its limit already" || trial.reason.starts_with("no kernel ")));
    }
  }
}

TEST_CASE("a change that is impossible is reported, and costs no other") {
  Config config = small_gpu();
  config.set("shared.banks", "256");
  config.set("registers.count", "16384");
  config.set("l2.misses", "10000");
  const Sensitivity sensitivity =
      rank("kernel k block 64 registers 255\nload shared 0\nload 0x1000", config,
           {"schedulers", "shared_banks", "dram_bandwidth"});
  const auto doubled = [&](std::string_view name) {
    return *std::ranges::find_if(sensitivity.trials, [name](const ResourceTrial& trial) {
      return trial.resource == name && trial.change == ResourceTrial::Change::Doubled;
    });
  };
  CHECK_THAT(doubled("shared_banks").reason, contains("shared.banks cannot be '512'"));
  CHECK_THAT(doubled("schedulers").reason, contains("cannot fit"));
  CHECK(doubled("dram_bandwidth").assignments ==
        std::vector<std::string>{"dram.channels=12", "l2.misses=16384", "l2.write_backs=256"});
  CHECK(doubled("dram_bandwidth").totals);
}

TEST_CASE("a trial's flags give its figures again, on any number of threads") {
  using nlohmann::json;
  const ScratchFolder folder;
  folder.write("k.txt",
               "kernel k grid 48 block 256\nload 0x10000000 stride 32\nload shared 0 stride 8\n");
  const auto output_of = [&](const std::string& command) {
    return run_in(folder, "gpusim " + command + " k.txt -c g80").out;
  };
  const std::string only = "sensitivity --only sms,shared_banks,dram_bandwidth,fp64";
  const std::string text = output_of(only + " --json - -j 1");
  CHECK(text == output_of(only + " --json - -j 3"));
  const json result = json::parse(text);
  CHECK(result["preset_status"] == "not validated");
  CHECK(result["not_tried"].at(0)["resource"] == "fp64");
  REQUIRE(result["ranking"].size() == 5);
  double previous = 1e9;
  for (const json& trial : result["ranking"]) {
    std::string run = "run --json -";
    for (const json& assignment : trial["set"]) {
      run += " --set " + assignment.get<std::string>();
    }
    CHECK(json::parse(output_of(run))["kernels"].at(0)["metrics"] == trial["metrics"]);
    CHECK(trial["speedup"].get<double>() <=
          std::exchange(previous, trial["speedup"].get<double>()));
  }

  const std::string screen = output_of("sensitivity --all");
  CHECK(fits_80_columns(screen));
  CHECK_THAT(screen, contains("g80 (not validated)") && contains("--set dram.channels=12") &&
                         contains("L1 size; L2 size: this GPU has none"));
  const Outcome typo = run_in(folder, "gpusim sensitivity k.txt --only l2_sise");
  CHECK(typo.status == 2);
  CHECK_THAT(typo.err, contains("did you mean 'l2_size'"));
}

TEST_CASE("a trace with no kernel has nothing to rank") {
  const Outcome outcome = run_in(ScratchFolder(), "echo 'copy h2d 0 1MiB' | gpusim sensitivity -");
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, contains("has no kernel"));
}

TEST_CASE("the manual lists every resource, with its main key") {
  std::ostringstream page;
  page << std::ifstream("docs/what-if.md").rdbuf();
  for (const GpuResource& resource : gpu_resources()) {
    const std::size_t start = page.str().find("| `" + std::string(resource.name) + "` |");
    CAPTURE(resource.name);
    REQUIRE(start != std::string::npos);
    const std::string row = page.str().substr(start, page.str().find('\n', start) - start);
    const std::vector<KeyChange>& keys = resource.doubled.keys;
    CHECK_THAT(row, contains(keys.empty() ? "no key" : std::string(keys.front().key)));
  }
}
