#include <fmt/core.h>
#include <rapidcheck.h>

#include "base/text.hpp"
#include "config/key.hpp"
#include "gpusim/config.hpp"
#include "gpusim/error.hpp"
#include "support/catch.hpp"
#include "support/scratch_folder.hpp"

namespace gpusim {
namespace {

Config imported(const std::string& text) {
  const ScratchFolder folder;
  return Config::load(folder.write("gpgpusim.config", text));
}

std::string value_in(const Config& config, std::string_view key) {
  return config.settings().at(find_key(key)).value;
}

const std::string kMadeUpGpu = R"(# A GPU that nobody built
-gpgpu_compute_capability_major 8
-gpgpu_compute_capability_minor 6
-gpgpu_n_clusters 9
-gpgpu_n_clusters 7   # the later one counts
-gpgpu_n_cores_per_cluster 2
-gpgpu_n_mem 5
-gpgpu_n_sub_partition_per_mchannel 2
-gpgpu_clock_domains 1200.0:900:1100.5:500
-gpgpu_shader_core_pipeline 1536:32
-gpgpu_scheduler lrr
-gpgpu_simd_model 1
-gpgpu_adaptive_cache_config 1
-gpgpu_cache:dl1  S:2:128:128,F:T:m:N:L,A:48:8,16:0,32
-gpgpu_shmem_size 65536
-gpgpu_cache:dl2 S:32:128:12,L:B:m:L:P,A:96:4,32:0,32
-gpgpu_n_mem_per_ctrlr 3
-gpgpu_dram_buswidth 4
-dram_data_command_freq_ratio 4
-gpgpu_frfcfs_dram_sched_queue_size 0
-gpgpu_dram_timing_opt "nbk=8:CCD=2:RRD=3:RCD=9:RAS=20:RP=7:RC=27:
                        CL=6:WL=2:CDLR=3:WR=10:nbkgrp=2:CCDL=6:RTPL=3"
-trace_opcode_latency_initiation_dp 64,32
)";

TEST_CASE("A gpgpusim.config gives the keys that have counterparts, and lists the rest") {
  const Config config = imported(kMadeUpGpu);
  config.check();
  CHECK(config.preset() == "rtx4090");
  for (const std::string_view setting : split_words(
           "sm.architecture=86 sm.count=14 sm.clock=1200MHz sm.max_warps=48 "
           "sm.scheduler=round_robin units.fp64.interval=32 shared.size=64KiB shared.carve_out=0 "
           "l1.size=96KiB l1.ways=64 l1.misses=48 l1.replacement=fifo l1.write_allocate=false "
           "l2.clock=1100500kHz l2.slices=10 l2.partitions=1 l2.size=480KiB l2.ways=12 "
           "l2.misses=96 "
           "dram.channels=5 dram.bus_bandwidth=32B/cycle dram.clock=750MHz dram.banks=8 "
           "dram.bank_groups=2 dram.timing.read=12ns dram.timing.activate_to_read=18ns "
           "dram.timing.activate_to_write=12ns dram.timing.same_group_bursts=3")) {
    const std::vector<std::string_view> sides = split(setting, '=');
    CHECK(fmt::format("{}={}", sides[0], value_in(config, sides[0])) == setting);
  }
  REQUIRE(config.notes().size() == 3);
  CHECK_THAT(config.notes()[0], contains("18 of its 20 options"));
  CHECK_THAT(config.notes()[1], contains("l1.ways is 64") && contains("128"));
  CHECK(config.notes()[2] ==
        "left out, having no counterpart: -gpgpu_simd_model -gpgpu_frfcfs_dram_sched_queue_size");
}

TEST_CASE("An old gpgpusim.config has no cache types, no field names and perhaps no caches") {
  const Config config = imported(
      "-gpgpu_ptx_force_max_capability 13\n-gpgpu_n_clusters 4\n-gpgpu_shmem_size 16384\n"
      "-gpgpu_cache:dl2 16:256:8,L:B:m:W,A:16:4,4\n-gpgpu_clock_domains 500:500:1000:1000\n"
      "-gpgpu_dram_timing_opt 4:2:8:12:21:13:34:9:4:5:13\n");
  CHECK(config.preset() == "g80");
  CHECK(value_in(config, "sm.count") == "12");  // GPGPU-Sim's own default is three to a cluster.
  CHECK(value_in(config, "l1.enabled") == "false");
  CHECK(value_in(config, "l2.size") == "256KiB");
  CHECK(value_in(config, "dram.timing.precharge") == "13ns");
}

TEST_CASE("A TOML file can extend a gpgpusim.config") {
  const ScratchFolder folder;
  folder.write("gpgpusim.config", kMadeUpGpu);
  const Config config =
      Config::load(folder.write("mine.toml", "extends = 'gpgpusim.config'\nl1.latency = 9"));
  CHECK(value_in(config, "sm.count") == "14");
  CHECK(config.notes().size() == 3);
}

TEST_CASE("A fault in a gpgpusim.config names its line and its option") {
  using Case = std::pair<std::string, std::string>;
  for (const auto& [line, cause] : std::vector<Case>{
           {"-gpgpu_n_clusters X", "'-gpgpu_n_clusters': 'X' is not a number"},
           {"-gpgpu_n_clusters 0", "sm.count cannot be"},
           {"-gpgpu_n_mem", "'' is not a number"},
           {"-gpgpu_n_mem 4 4", "nor the one value"},
           {"-gpgpu_shader_core_pipeline 2048:64", "32 threads"},
           {"-gpgpu_clock_domains 700:700", "CORE:INTERCONNECT:L2:DRAM"},
           {"-gpgpu_cache:dl2 S:32", "SETS:LINE:WAYS"},
           {"-gpgpu_dram_timing_opt \"nbk=16:", "never closed"},
       }) {
    CHECK_THROWS_WITH(imported("-gpgpu_shader_cta 8\n" + line),
                      contains("gpgpusim.config:2: ") && contains(cause));
  }
  CHECK_THROWS_WITH(imported("-network_mode 1"), contains("none of its options"));
}

TEST_CASE("An imported GPU keeps its SMs, its L2 and its DRAM bandwidth, in any order of lines") {
  CHECK(rc::check([] {
    const auto up_to = [](unsigned most) { return *rc::gen::inRange(1U, most + 1); };
    const unsigned clusters = up_to(40);
    const unsigned channels = up_to(33);
    const unsigned sets = up_to(64);
    const unsigned width = up_to(24);
    std::vector<std::string> lines = {
        fmt::format("-gpgpu_n_clusters {}", clusters),
        "-gpgpu_n_cores_per_cluster\t2 # -gpgpu_n_mem 99",
        fmt::format("  -gpgpu_n_mem {}", channels),
        fmt::format("-gpgpu_cache:dl2 N:{}:128:8,L:B:m:W:L,A:32:4,4", sets),
        fmt::format("-gpgpu_dram_buswidth {}", width),
        "-gpgpu_clock_domains 1000:1000:1000:800"};
    std::swap(lines[up_to(6) - 1], lines[up_to(6) - 1]);
    const std::string end = *rc::gen::element<std::string>("\n", "\r\n", "\r", " \n\n");
    const GpuConfig gpu = imported(join(lines, end)).gpu();
    RC_ASSERT(gpu.sm.count == 2 * clusters);
    RC_ASSERT(gpu.l2.size == 1024U * sets * channels);
    RC_ASSERT(gpu.dram.clock * gpu.dram.bus_bandwidth == 1'600'000'000ULL * width);
  }));
}

TEST_CASE("Bits, powers and grouped digits are never taken for other amounts") {
  const auto set = [](std::string_view key, std::string_view text) {
    Config config = Config::load("h100");
    config.set(key, text);
    return value_in(config, key);
  };
  constexpr std::string_view kLink = "copy.to_device.bandwidth";
  for (const std::string_view text : {"64Gb/s", "64 Gbps", "64gbps"}) {
    CHECK_THROWS_WITH(set(kLink, text), contains("8GB/s if bits") && contains("64GB/s if bytes"));
  }
  CHECK_THROWS_WITH(set("l2.size", "400Mb"), contains("50MiB if bits"));
  CHECK_THROWS_WITH(set("l2.read_bandwidth", "256b/cycle"), contains("32B/cycle if bits"));
  CHECK(set(kLink, "64 Gbit/s") == "8GB/s");
  CHECK(set(kLink, "64gb/s") == "64GB/s");
  CHECK(set(kLink, "0.5TB/s") == "500GB/s");
  CHECK(set(kLink, "1GiB/s") == "1.073741824GB/s");
  CHECK(set("l2.read_bandwidth", "256 bits/cycle") == "32B/cycle");
  for (const std::string_view text : {"2^20", "2**20", "1 << 20", "2^10KiB"}) {
    CHECK_THROWS_WITH(set("l2.size", text), contains("did you mean '1MiB'"));
  }
  CHECK_THROWS_WITH(set("l2.size", "1,024KiB"), !contains("did you mean"));
}

}  // namespace
}  // namespace gpusim
