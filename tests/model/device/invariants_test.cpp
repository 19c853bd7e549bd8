// What must hold for every kernel on every GPU.
#include <set>

#include "device/simulate.hpp"
#include "gpusim/error.hpp"
#include "model/device/invariants.hpp"
#include "model/device/random_pipeline.hpp"
#include "policy/catalogue.hpp"
#include "rules/occupancy.hpp"
#include "support/catch.hpp"
#include "support/configs.hpp"
#include "support/kernel_builder.hpp"
#include "support/random_cases.hpp"

using namespace gpusim;
using namespace gpusim::test;

namespace {

std::vector<KernelResult> run(const Trace& trace, const Config& config,
                              const HostOptions& host = {}, Caches caches = Caches::Carried) {
  std::vector<KernelResult> results;
  simulate(trace, config.gpu(), {.caches = caches}, host,
           [&results](KernelResult result) { results.push_back(std::move(result)); });
  return results;
}

bool fits(const Trace& trace, const Config& config) {
  try {
    for (const KernelInfo& kernel : trace.kernels()) {
      find_occupancy(kernel, config.gpu());
    }
    return true;
  } catch (const InputError&) {
    return false;
  }
}

Metrics metrics_of(const KernelScript& kernel, const Overrides& overrides = {}) {
  return simulate(make_trace(kernel), h100_with(overrides)).at(0).metrics;
}

std::string bottleneck_of(const KernelScript& kernel) {
  return simulate(make_trace(kernel), Config::load("h100")).at(0).bottleneck.value().name;
}

/// Each warp repeats one instruction, with its lanes `stride` apart and moving on by `step`.
KernelScript loop_of(const Instruction& instruction, std::uint32_t blocks, std::uint32_t threads,
                     std::uint64_t stride, std::uint64_t step = 0) {
  return {launch(blocks, threads), {instruction}, [=](WarpScript& warp) {
            for (std::uint64_t round = 0; round < 100; ++round) {
              warp.access(0, strided(1024 + round * step, stride));
            }
          }};
}

/// Each warp computes, streams, returns to a table, spills and writes, which gives every policy
/// some work.
KernelScript mixed_traffic() {
  const std::vector code{op("LDG.E", {0}), op("LDG.E", {2}),        op("STL", {}, {0}),
                         op("LDL", {4}),   op("STG.E", {}, {2, 4}), op("FADD", {6}, {6})};
  return {launch(4, 256), code, [](WarpScript& warp) {
            for (int step = 0; step < 20; ++step) {
              warp.run(5);
            }
            for (std::uint64_t round = 0; round < 20; ++round) {
              const Address place = warp.number() * 65536 + round * 512;
              warp.access(0, strided(place, 16));
              warp.access(1, strided((2 << 20) + (round * round + warp.number()) % 11 * 128, 4));
              warp.access(2, strided(round % 3 * 4, 0));
              warp.access(3, strided(round % 2 * 4, 0));
              warp.access(4, strided((4 << 20) + place / 1024 * 128, 4));
              warp.run(5);
            }
          }};
}

/// That kernel on a cramped GPU: with the built-in policies, and then with each other one alone.
const std::vector<std::pair<std::string, KernelResult>>& run_with_each_policy() {
  static const auto results = [] {
    const Trace trace = make_trace(mixed_traffic());
    const Config cramped = h100_with({{"sm.count", "2"},
                                      {"sm.schedulers", "1"},
                                      {"l1.size", "20KiB"},
                                      {"l1.reserved", "4KiB"},
                                      {"shared.size", "8KiB"},
                                      {"l1.prefetch_queue", "2"},
                                      {"l2.slices", "4"},
                                      {"l2.size", "32KiB"},
                                      {"dram.channels", "4"},
                                      {"dram.banks", "4"},
                                      {"launch.batched.blocks", "3"},
                                      {"dram.demand_first.row_hit_limit", "2"}});
    std::vector all{std::pair(std::string("built in"), run(trace, cramped).at(0))};
    for (const policy::RoleEntry& role : policy::catalogue().roles.values) {
      for (const policy::Option& option : std::span(role.options).subspan(1)) {
        Config config = cramped;
        config.set(role.key, option.row->name);
        all.emplace_back(std::string(role.key).append("=").append(option.row->name),
                         run(trace, config).at(0));
      }
    }
    return all;
  }();
  return results;
}

}  // namespace

TEST_CASE("sleeping through windows gives what ticking every cycle gives") {
  const std::uint32_t seed = GENERATE(range(0U, seed_count()));
  CAPTURE(seed);
  const Trace trace = random_trace(seed);
  const Config config = random_config(seed);
  const std::vector<KernelResult> ticked = run(trace, config, {.stepping = Stepping::EveryCycle});
  CHECK(differences(run(trace, config), ticked).empty());
  CHECK(
      differences(run(trace, config, {.threads = 3 + seed % 2 * 4, .longest_window = 2500}), ticked)
          .empty());
}

TEST_CASE("Hopper's units give the same results ticked, in short windows and on several threads") {
  const std::uint32_t seed = GENERATE(range(0U, seed_count() / 2));
  CAPTURE(seed);
  const Trace trace = random_pipelines(seed);
  const Config config = random_hopper_config(seed);
  const std::vector<KernelResult> ticked = run(trace, config, {.stepping = Stepping::EveryCycle});
  CHECK(differences(run(trace, config), ticked).empty());
  CHECK(
      differences(run(trace, config, {.threads = 3 + seed % 2 * 4, .longest_window = 2500}), ticked)
          .empty());
  for (const KernelResult& result : ticked) {
    const Metrics& metrics = result.metrics;
    CHECK(metrics["instructions"] == static_cast<double>(result.kernel.warp_instructions));
    CHECK(sum_of(result.instructions, "warp_cycles") == metrics["warp_cycles"]);
    CHECK(metrics["crossbar.reply.bytes"] >= metrics["tma.load.bytes"]);
    CHECK(metrics["dram.load.bytes"] + metrics["dram.fill.bytes"] == metrics["dram.read.bytes"]);
  }
}

TEST_CASE("consulting policies that decide as the defaults do changes nothing in the L1") {
  // The even seeds choose no policy.
  const std::uint32_t seed = 2 * GENERATE(range(0U, seed_count() / 2));
  CAPTURE(seed);
  const Trace trace = random_trace(seed);
  Config config = random_config(seed);
  config.set("l1.write_allocate", "false");
  const std::vector<KernelResult> by_default = run(trace, config);
  config.set("l1.allocation", "reads_only");
  CHECK(differences(run(trace, config), by_default).empty());

  config = random_config(seed);
  config.set("l2.perfect", "true");
  const std::vector<KernelResult> without_prefetcher = run(trace, config);
  config.set("l2.prefetcher", "next_line");
  CHECK(differences(run(trace, config), without_prefetcher).empty());
}

TEST_CASE("a policy that is least recently used gives what the built-in one gives") {
  const std::string level = GENERATE("l1", "l2");
  const Trace trace = make_trace(mixed_traffic());
  Config config = h100_with({{"l1.size", "16KiB"}, {"shared.size", "8KiB"}, {"l2.size", "160KiB"}});
  const std::vector<KernelResult> built_in = run(trace, config);
  config.set(level + ".replacement", "skip_streams");
  config.set(level + ".skip_streams.patience", "1000000");
  CHECK(differences(run(trace, config), built_in) == level + ".skip_streams.dead_lines ");
}

TEST_CASE("a whole H100 gives the same results ticked, and on any number of threads") {
  const Trace trace = make_trace(vector_add(1 << 20));
  const Config config = Config::load("h100");
  const std::vector<KernelResult> ticked = run(trace, config, {.stepping = Stepping::EveryCycle});
  for (const std::uint32_t threads : {1, 2, 7}) {
    CHECK(differences(run(trace, config, {.threads = threads}), ticked).empty());
  }
}

TEST_CASE("what leaves one level enters the next, and every metric moves") {
  std::set<std::string_view> still;
  for (const MetricDefinition& metric : kernel_metrics()) {
    still.insert(metric.key);
  }
  for (std::uint32_t seed = 0; seed < seed_count(); ++seed) {
    CAPTURE(seed);
    for (const KernelResult& result : run(random_trace(seed), random_config(seed))) {
      check_conservation(result);
      check_prefetches({result});
      CHECK(result.metrics["l1.write_back.sectors"] <= result.metrics["l1.kept_store.sectors"]);
      std::erase_if(still, [&result](std::string_view key) { return result.metrics[key] > 0; });
    }
  }
  for (std::uint32_t seed = 0; seed < 60; ++seed) {
    for (const KernelResult& result : run(random_program(seed), random_config(seed))) {
      std::erase_if(still, [&result](std::string_view key) { return result.metrics[key] > 0; });
    }
  }
  for (std::uint32_t seed = 0; seed < 10; ++seed) {
    for (const KernelResult& result : run(random_pipelines(seed), random_hopper_config(seed))) {
      std::erase_if(still, [&result](std::string_view key) { return result.metrics[key] > 0; });
    }
  }
  for (const auto& named : run_with_each_policy()) {
    std::erase_if(still, [&named](std::string_view key) { return named.second.metrics[key] > 0; });
  }
  // These need opcodes or a capture that random traces lack. tests/model/stats has them.
  std::erase_if(still, [](std::string_view key) {
    return key.starts_with("flops.tensor.") || key.ends_with("_flops");
  });
  CAPTURE(still);
  CHECK(still.empty());
}

TEST_CASE("every policy changes the time that a kernel takes, and none of its work") {
  const Metrics& built_in = run_with_each_policy().front().second.metrics;
  for (const auto& named : std::span(run_with_each_policy()).subspan(1)) {
    CAPTURE(named.first);
    const Metrics& metrics = named.second.metrics;
    CHECK(metrics["warp_cycles"] != built_in["warp_cycles"]);
    CHECK(metrics["global.load.sectors"] == built_in["global.load.sectors"]);
    check_traffic(metrics);
  }
}

TEST_CASE("any config that passes the checks runs to the end, or says that a block cannot fit") {
  const std::uint32_t seeds = seed_count() / 2;
  std::uint32_t ran = 0;
  for (std::uint32_t seed = 0; seed < seeds; ++seed) {
    CAPTURE(seed);
    const Trace trace = random_trace(seed);
    const Config config = wild_config(seed);
    if (fits(trace, config)) {
      std::ranges::for_each(run(trace, config), check_conservation);
      ++ran;
    }
  }
  CHECK(ran > seeds / 3);
}

TEST_CASE("a change of latency alone moves no count of work") {
  const Trace trace = random_trace(GENERATE(1, 2, 3));
  const Metrics quick = run(trace, h100_with({})).at(0).metrics;
  const Metrics slow =
      run(trace, h100_with({{"dram.latency", "900"}, {"shared.latency", "70"}})).at(0).metrics;
  CHECK(slow["cycles"] > quick["cycles"]);
  for (const char* key : {"instructions", "global.load.requests", "global.load.sectors",
                          "global.store.sectors", "local.load.sectors", "shared.load.wavefronts"}) {
    CHECK(slow[key] == quick[key]);
  }
}

TEST_CASE("with cold caches a kernel's results are its own, and carried ones keep the L2") {
  const KernelScript add = vector_add(1 << 18);
  const Trace trace = make_trace({add, add});
  const auto cold = run(trace, h100_with({}), {}, Caches::Cold);
  CHECK(differences({cold[0]}, {cold[1]}).empty());
  const auto carried = run(trace, h100_with({}), {}, Caches::Carried);
  CHECK(carried[0].metrics["dram.read.bytes"] == 2 << 18);
  CHECK(carried[1].metrics["dram.read.bytes"] == 0);
}

TEST_CASE("more of what limits a kernel makes it faster") {
  const KernelScript add = vector_add(4 << 20);
  const auto active = [&add](const char* channels) {
    return metrics_of(add, {{"dram.channels", channels}})["active_cycles"];
  };
  CHECK(active("10") / active("20") == Approx(2).epsilon(0.1));
}

TEST_CASE("a timeline covers the kernel in a bounded number of slices, and misses nothing") {
  const KernelResult result = simulate(make_trace(vector_add(1 << 20)),
                                       h100_with({{"dram.channels", "2"}}), {.timeline = true})
                                  .at(0);
  TimeSlice sum;
  for (const TimeSlice& slice : result.timeline) {
    CHECK(slice.first_cycle == sum.cycles);
    sum.cycles += slice.cycles;
    sum.instructions += slice.instructions;
    sum.dram_read_bytes += slice.dram_read_bytes;
    sum.resident_warps += slice.resident_warps * static_cast<double>(slice.cycles);
  }
  CHECK((result.timeline.size() > 50 && result.timeline.size() <= 200));
  CHECK(static_cast<double>(sum.cycles) == Approx(result.metrics["active_cycles"]).epsilon(0.02));
  CHECK(sum.instructions == result.kernel.warp_instructions);
  CHECK(sum.dram_read_bytes == 2 << 20);
  CHECK(sum.resident_warps == Approx(result.metrics["warp_cycles"]).epsilon(0.02));
}

TEST_CASE("the verdict names what limits the kernel") {
  CHECK(bottleneck_of(vector_add(1024)) == "launch overhead");
  CHECK(bottleneck_of(vector_add(32 << 20)) == "DRAM bandwidth");
  CHECK(bottleneck_of(loop_of(op("LDS", {0}), 1, 256, 128)) == "shared memory and L1 data");
  CHECK(bottleneck_of(loop_of(op("MUFU.RCP", {0}), 132, 1024, 0)) == "special function units");
  CHECK(bottleneck_of(loop_of(op("LDG.E", {0}, {0}), 1, 32, 4, 4096)) == "memory latency");
}

TEST_CASE("an incomplete kernel gets no verdict, and another GPU's code gets a note") {
  KernelScript kernel = vector_add(1024);
  kernel.info.architecture = 70;
  kernel.info.notes.push_back({Note::Level::Incomplete, "misses its tensor copies"});
  const KernelResult result = simulate(make_trace(kernel), Config::load("h100")).at(0);
  CHECK(!result.bottleneck);
  CHECK_THAT(result.notes.back().text, contains("sm_70"));
}

TEST_CASE("a kernel with no instruction costs the launch and nothing else") {
  const Metrics metrics =
      metrics_of({launch(4, 64), {op("EXIT")}, [](WarpScript&) {}}, {{"launch.overhead", "77"}});
  CHECK(metrics["cycles"] == 77 + 4);  // Its four blocks each take a turn to launch.
  CHECK(metrics["occupancy.achieved"] == 0);
}
