#include "stats/energy.hpp"

#include <cmath>

#include "gpusim/totals.hpp"
#include "model/sampling/both_ways.hpp"
#include "support/run_gpusim.hpp"

using namespace gpusim;
using namespace gpusim::test;

namespace {

bool is_near(double value, double wanted) {
  return std::abs(value - wanted) <= 1e-9 * wanted;
}

/// A GPU on which nothing costs energy but `key`'s event, which takes a microjoule.
Config counting(const std::string& key) {
  Config config = small_gpu();
  for (const Setting& setting : config.settings()) {
    if (setting.key.ends_with("_pj") || setting.key == "energy.static_w") {
      config.set(setting.key, setting.key == "energy." + key + "_pj" ? "1000000" : "0");
    }
  }
  return config;
}

double sum_of(std::span<const EnergyPart> parts, const Metrics& metrics) {
  double sum = 0;
  for (const EnergyPart& part : parts) {
    sum += metrics[part.key];
  }
  return sum;
}

}  // namespace

TEST_CASE("Each event is charged to its level and to its instruction's class") {
  const auto [key, lines, events, level, kind] =
      GENERATE(table<std::string, std::string, double, std::string, std::string>({
          {"warp", "FADD", 1, "issue", "control"},
          {"issue", "FADD repeat 3", 3, "issue", "fp32"},
          {"register", "DADD dst=R0*2 src=R2*2,R2*2 lanes 0-9", 40, "registers", "fp64"},
          {"integer", "IADD3\nIMAD.MOV\nIMAD", 64, "arithmetic", "integer"},
          {"multiply", "IADD3\nIMAD.MOV\nIMAD", 32, "arithmetic", "integer"},
          {"special", "MUFU.EX2", 32, "arithmetic", "special"},
          {"fp16", "HFMA2", 128, "arithmetic", "fp16"},
          {"tensor.tf32", "HMMA.1688.F32.TF32", 2048, "tensor", "tensor"},
          {"shared.wavefront", "load shared 0 stride 16", 4, "shared", "shared"},
          {"shared.byte", "load shared 0 stride 16\nshuffle", 256, "shared", "shared"},
          {"l1.sector", "load 0x1000 stride 16", 16, "l1", "global"},
          {"crossbar.request", "load 0x1000 stride 16", 4, "crossbar", "global"},
          {"crossbar.sector", "load 0x1000\nstore 0x2000", 8, "crossbar", "global"},
          {"l2.write", "load 0x1000 bytes 8\nstore 0x2000", 4, "l2", "global"},
          {"l2.atomic", "reduce 0x1000", 4, "l2", "global"},
          {"dram.read", "load 0x1000 stride 128", 64, "dram", "global"},
      }));
  CAPTURE(key);
  const Metrics metrics = simulate(trace_of("kernel k\n" + lines), counting(key))[0].metrics;
  CHECK(metrics["energy_uj"] == events);
  CHECK(metrics["energy." + level + "_uj"] == events);
  CHECK(metrics["energy.class." + kind + "_uj"] == events);
}

TEST_CASE("The levels add up to the energy, and the classes to all but its static part") {
  const std::string name = GENERATE("cluster_exchange", "triton_tma_persistent", "kmeans_assign");
  const Metrics metrics =
      simulate(Trace::open("traces/h100/" + name + ".gtrace"), Config::load("h100"))[0].metrics;
  const double whole = metrics["energy_uj"];
  CHECK(is_near(sum_of(energy_levels(), metrics), whole));
  CHECK(is_near(sum_of(energy_classes(), metrics) + metrics[kStaticEnergy], whole));
  CHECK(is_near(metrics["power_w"] * metrics["time_us"], whole));
}

TEST_CASE("The chip's scale leaves DRAM and the static power alone") {
  const Trace trace = trace_of("kernel k\nload 0x1000\ncompute\n");
  const Metrics usual = simulate(trace, small_gpu())[0].metrics;
  const Metrics scaled = simulate(trace, small_gpu({{"energy.chip_scale", "2"}}))[0].metrics;
  for (const EnergyPart& level : energy_levels()) {
    const bool stays = level.key == kStaticEnergy || level.key == "energy.dram_uj";
    CHECK(scaled[level.key] == (stays ? 1 : 2) * usual[level.key]);
  }
}

TEST_CASE("Kernels that overlap pay the static power once") {
  const Config config = small_gpu({{"energy.static_w", "100"}});
  const Simulated run = run_trace(trace_of(R"(
kernel a stream 1
compute 5000 dependent
kernel b stream 2
compute 5000 dependent
)"),
                                  config, {});
  const Metrics in_turn = total_of(run.kernels).metrics;
  const Metrics together = total_of(run.kernels, run.program).metrics;
  REQUIRE(together["time_us"] < 0.6 * in_turn["time_us"]);
  const double events = sum_of(energy_classes(), in_turn);
  CHECK(is_near(together["energy_uj"], 100 * together["time_us"] + events));
  CHECK(is_near(together["power_w"] * together["time_us"], together["energy_uj"]));
  CHECK(is_near(run.program.energy_uj, 100 * run.program.time_us + events));
}

TEST_CASE("A program's energy has the DRAM traffic of its memsets") {
  const Simulated run = run_trace(trace_of("memset 0x10000000 4MiB\nkernel k\ncompute\n"),
                                  counting("dram.write"), {});
  const auto written = static_cast<double>(run.program.written.value_or(WrittenBytes{}).to_dram);
  REQUIRE(written > 3 << 20);
  CHECK(run.program.energy_uj == written / 32);
}

TEST_CASE("Only the H100's costs are labelled measured") {
  for (const std::string& preset : Config::preset_names()) {
    for (const Setting& setting : Config::load(preset).settings()) {
      if (setting.key == "energy.static_w" || setting.key == "energy.issue_pj") {
        CHECK(name_of(setting.source) == (preset == "h100" ? "measured" : "estimated"));
      }
    }
  }
}

TEST_CASE("run, compare and sweep show the energy") {
  const ScratchFolder folder;
  folder.write("k.txt", "kernel k grid 8 block 128\nload 0x10000000 + 4*gid\ncompute 2\n");
  const auto shows = [&](const std::string& command, const std::string& pattern) {
    CAPTURE(command);
    CHECK(run_in(folder, "gpusim " + command + " >out && grep -E '" + pattern + "' out").status ==
          0);
  };
  shows("run k.txt", "^Energy +[0-9]+ uJ at 1[0-9][0-9] W: >99% static");
  shows("run k.txt", "^Roofline +4,096 flops in FP32 at .* 1 flop/B at L1");
  shows("run k.txt --set energy.limit_w=50", "over the 50.0 W limit");
  shows("run k.txt --html -", "[Aa]rithmetic intensity");
  shows("compare k.txt --set-b energy.static_w=10", "^Energy +-9[0-9]%: .* at 10.[0-9] W instead");
  shows("sweep k.txt --store s --vary energy.static_w=10,20", "1.00x +[0-9.]+ uJ");
}
