#include "analysis/calibrate/simulated_probes.hpp"

#include <algorithm>

#include "calibrate/fitting.hpp"

namespace gpusim {
namespace {

std::string copies_of(const std::string& text, unsigned count) {
  std::string all;
  for (unsigned copy = 0; copy < count; ++copy) {
    all += text;
  }
  return all;
}

}  // namespace

Bench Bench::with(std::string_view key, std::string_view value) const {
  Config changed = gpu_;
  changed.set(key, value);
  return Bench(changed);
}

double Bench::published(std::string_view key) const {
  return number_of(gpu_, key);
}

std::vector<KernelResult> Bench::run(const std::string& text) const {
  return simulate(trace_of(text), gpu_, {.blocks = true, .threads = 1, .serialize = true});
}

double Bench::cycles(const std::string& text) const {
  return run(text).back().metrics["cycles"];
}

double Bench::per_step(const std::string& text, unsigned steps) const {
  const auto time = [&](unsigned count) { return cycles(fmt::format(fmt::runtime(text), count)); };
  return (time(2 * steps) - time(steps)) / steps;
}

double Bench::microseconds(const std::string& text) const {
  return simulate(trace_of(text), gpu_, {.threads = 1}, {}).time_us;
}

double Bench::microseconds_per_step(const std::string& step, unsigned steps) const {
  return (microseconds(copies_of(step, 2 * steps)) - microseconds(copies_of(step, steps))) / steps;
}

void Bench::report(std::string_view probe, std::string_view parameters, double value) {
  rows_ += fmt::format("{},{},{:.10g},simulated\n", probe, parameters, value);
}

std::string stalling(unsigned cycles) {
  return fmt::format(" control={},0,7,7,0\n", cycles);
}

void probe_device(Bench& bench) {
  const auto report = [&](std::string_view probe, std::string_view key, double scale = 1) {
    bench.report(probe, "", bench.published(key) * scale);
  };
  bench.report("device.memory", "name=Simulated_GPU", 1);
  bench.report("device.compute_major", "", 9);
  bench.report("device.compute_minor", "", 0);
  report("device.sms", "sm.count");
  report("device.sm_clock", "sm.clock", 1e-3);
  report("device.measured_sm_clock", "sm.clock", 1e-6);
  report("device.memory_clock", "dram.clock", 1e-3);
  report("device.memory_bus", "dram.channels", 64);
  report("device.l2_size", "l2.size");
  report("device.threads_per_sm", "sm.max_warps", kLanes);
  report("device.blocks_per_sm", "sm.max_blocks");
  report("device.registers_per_sm", "registers.count");
  report("device.shared_per_sm", "shared.size");
  report("device.shared_reserved_per_block", "shared.reserved");
  bench.report("device.shared_per_block", "",
               bench.published("shared.size") - bench.published("shared.reserved"));
  // The real probe finds the GPCs from where clusters run.
  const double gpcs = bench.published("crossbar.clusters");
  for (unsigned gpc = 0; gpc < gpcs; ++gpc) {
    bench.report("device.gpc_sms", fmt::format("gpc={}", gpc), bench.sms() / gpcs);
  }
}

void probe_warp_release(Bench& bench) {
  const std::string life = "compute int repeat 2000 dependent\n";
  const std::vector<BlockSpan> blocks =
      bench
          .run(fmt::format("kernel k grid {0} block 256 registers 16\ncompute\nwarp 0\n{2}"
                           "block 1-{1} warp 0\n{2}",
                           10 * bench.sms(), 10 * bench.sms() - 1, life))
          .back()
          .blocks;
  const BlockSpan first = std::ranges::min(blocks, {}, &BlockSpan::first_block);
  const std::uint64_t end = first.first_cycle + first.cycles;
  const auto succeeds = [&](const BlockSpan& block) {
    return block.sm == first.sm && block.first_cycle > end && block.first_cycle < end * 5 / 4;
  };
  bench.report("block.successors", "where=same_sm threads=256 registers=few",
               static_cast<double>(std::ranges::count_if(blocks, succeeds)));
}

void probe_launches(Bench& bench) {
  for (const unsigned threads : {128, 1024}) {
    const std::string empty = fmt::format(
        "kernel k grid {}*{{0}} block {} registers 8\n"
        "compute uniform\ncompute int repeat 2 dependent\nexit dependent",
        bench.sms(), threads);
    bench.report("launch.interval", fmt::format("threads={} shared=0", threads),
                 bench.per_step(empty, 32));
  }
  // One warp outlives the others, so an SM's only block lasts the longer, the later that warp
  // starts.
  const auto life_with = [&](unsigned warp) {
    return bench.per_step(fmt::format("kernel k grid {}*{{0}} block 1024 shared 128KiB\n"
                                      "compute\nwarp {}\ncompute int repeat 100 dependent",
                                      bench.sms(), warp),
                          2);
  };
  bench.report("block.warp_start", "warp=8", life_with(8) - life_with(0));

  const std::string empty = fmt::format(
      "kernel k grid {} block 128 registers 8\nload constant 0x28\nexit\n", bench.sms());
  bench.report("empty_kernel.profiled", "", bench.cycles(empty));
  bench.report("empty_kernel.queued", "",
               bench.microseconds_per_step(empty, 8) * bench.published("sm.clock") / 1e6);
}

void probe_copies(Bench& bench) {
  constexpr unsigned kLargest = 256 << 20;
  const auto report = [&](const std::string& parameters, unsigned bytes, const std::string& text) {
    bench.report("copies.time", fmt::format("{} bytes={}", parameters, bytes),
                 bench.microseconds(fmt::format(fmt::runtime(text), bytes)));
  };
  for (const auto& [kind, word] : {std::pair{"to_device", "h2d"}, {"to_host", "d2h"}}) {
    for (const char* memory : {"pinned", "pageable"}) {
      for (unsigned bytes = 1 << 16; bytes <= kLargest; bytes *= 4) {
        report(fmt::format("kind={} memory={}", kind, memory), bytes,
               fmt::format("copy {} 0 {{0}} {}", word, memory));
      }
    }
    bench.report("copies.round", fmt::format("steps={} bytes=65536", kind),
                 bench.microseconds_per_step(fmt::format("copy {} 0 65536 pinned\n", word), 4));
  }
  report("kind=both_ways memory=pinned", kLargest,
         "copy h2d 0 {0} pinned stream 1\ncopy d2h 1GiB {0} pinned stream 2");
  bench.report("copies.round", "steps=to_device+kernel+to_host bytes=268288",
               bench.microseconds_per_step(
                   "copy h2d 0 268288 pinned\nkernel k\nexit\ncopy d2h 0 268288 pinned\n", 4));
  for (const unsigned bytes : {4096U, 16384U, kLargest}) {
    report("kind=on_device memory=device", bytes, "copy d2d 0 {0} from 1GiB");
    report("kind=memset memory=device", bytes, "memset 0 {0}");
  }
  bench.report("copies.engines", "", bench.published("copy.engines"));
}

namespace {

void probe_hopper_rates(Bench& bench) {
  const std::string group = "kernel k block 384 shared 64KiB\n";
  for (const auto& [columns, a] : {std::pair{256, "shared"}, {8, "shared"}, {8, "registers"}}) {
    const std::string product =
        fmt::format("wgmma m64n{}k16 bf16 a {} b 32KiB repeat {{0}}\nwgmma.commit\nwgmma.wait 0",
                    columns, a == std::string("shared") ? "0" : a);
    bench.report("wgmma.interval",
                 fmt::format("input=bf16 n={} a={} swizzle=128 warpgroups=3", columns, a),
                 bench.per_step(group + product, 32) / 3);
  }
  bench.report("mbarrier.interval", "operation=arrive lanes=1 warps=8",
               bench.per_step("kernel k block 256 shared 1KiB\n"
                              "warp 0\nmbarrier.init 0 count 8*{0}\nwarp all\nbarrier\n"
                              "mbarrier.arrive 0 repeat {0}\nmbarrier.wait 0 phase 0",
                              32) /
                   8);

  // The mbarrier's one phase ends with the last copy.
  const auto each_load = [&](const std::string& source, unsigned bytes) {
    return bench.per_step(
        fmt::format(
            "kernel k shared 64KiB\nmap rows 0x10000000 bytes 2 sizes 1024,4096 box 16,128\n"
            "mbarrier.init 32KiB count 1\nmbarrier.arrive 32KiB expect {}*{{0}}\n"
            "repeat {{0}}\ntma.load {} to 0 mbarrier 32KiB\nend\nmbarrier.wait 32KiB phase 0",
            bytes, source),
        32);
  };
  bench.report("tma.load_by_shape", "kind=2d row_bytes=32",
               4096 / each_load("rows at 0, 128*(i % 8)", 4096));
  bench.report("tma.load_by_shape", "kind=bulk",
               8192 / each_load("0x10000000 + 8KiB*(i % 8) bytes 8KiB", 8192));
  bench.report("dsmem.bandwidth", "by=store size=2 movers=1",
               8 * 512 /
                   bench.per_step("kernel k cluster 2 block 256 shared 8KiB\nblock 0\n"
                                  "store shared 16*thread bytes 16 peer 1 repeat {0}\n"
                                  "block all\ncluster.sync",
                                  32));
}

void probe_hopper_latencies(Bench& bench) {
  const std::string lines =
      "kernel k shared 1KiB\nmap lines 0x10000000 bytes 2 sizes 64,65536 box 64,1\n";
  const std::string loop_end = "branch" + stalling(5) + "end";
  bench.report(
      "tma.chained_load_over_sms", "percentile=50",
      bench.per_step(lines + "mbarrier.init 512 count 1\nrepeat {0}\ncompute int independent" +
                         stalling(15) +
                         "mbarrier.arrive 512 expect 128\ntma.load lines at 0, 33*(i % 64) to 0 "
                         "mbarrier 512\nmbarrier.wait 512 phase i\n" +
                         loop_end,
                     64));
  bench.report("tma.store_latency", "kind=2d bytes=128",
               bench.per_step(
                   lines + "repeat {0}\ntma.store lines at 0, i from 0\ncommit\nwait 0\nend", 32));
  bench.report(
      "wgmma.group_latency", "n=256 a=shared products=4",
      bench.per_step("kernel k block 128 shared 64KiB\nrepeat {0}\ncompute int independent" +
                         stalling(5) +
                         "wgmma.fence\nwgmma m64n256k16 bf16 a 0 b 32KiB repeat "
                         "4\nwgmma.commit\nwgmma.wait 0\n" +
                         loop_end,
                     8));
}

}  // namespace

void probe_hopper(Bench& bench) {
  probe_hopper_rates(bench);
  probe_hopper_latencies(bench);
}

}  // namespace gpusim
