// The probes of one SM.
#include "analysis/calibrate/simulated_probes.hpp"

namespace gpusim {
namespace {

const std::string kAllWarps = "kernel k block 1024\n";
constexpr unsigned kWarps = 32;

void probe_arithmetic(Bench& bench) {
  for (const auto& [name, line] : std::initializer_list<std::pair<std::string, std::string>>{
           {"IADD3", "IADD3"},
           {"IMAD", "IMAD"},
           {"IMAD.WIDE", "IMAD.WIDE"},
           {"FFMA", "FFMA"},
           {"DFMA", "DFMA"},
           {"MUFU", "MUFU"},
           {"HMMA.16816", "HMMA.16816.F32"}}) {
    bench.report("arithmetic.latency", "instruction=" + name,
                 bench.per_step(line + " repeat {0} dependent", 64));
    bench.report("arithmetic.scheduler_interval", "instruction=" + name,
                 bench.per_step("kernel k block 512\n" + line + " repeat {0} independent", 64) / 4);
  }
  bench.report(
      "scheduling.uniform_interval", "",
      bench.per_step("kernel k block 512\ncompute uniform repeat {0} independent", 64) / 4);
}

std::string loop_of(const std::string& body) {
  return "repeat {0}\n" + body + "compute uniform independent\ncompute int independent\nbranch" +
         stalling(5) + "end";
}

void probe_control(Bench& bench) {
  bench.report("control.loop", "body=64 warps=1",
               bench.per_step(loop_of("FFMA repeat 64 independent\n"), 16));
  bench.report("fences.latency_over_sms", "scope=gpu after=pause percentile=50",
               bench.per_step("fence repeat {0}", 16));
  bench.report(
      "control.diamond", "split=0",
      bench.per_step("repeat {0}\nBSSY" + stalling(9) + "FADD independent" + stalling(15) +
                         "FADD independent" + stalling(1) + "branch" + stalling(6) + "BSYNC" +
                         stalling(5) + "NOP" + stalling(5) + "ISETP independent" + stalling(14) +
                         "branch" + stalling(5) + "end",
                     16));
  for (const unsigned warps : {1, 16, 32}) {
    bench.report(
        "control.barrier", fmt::format("warps={}", warps),
        bench.per_step(fmt::format("kernel k block {}\nbarrier repeat {{0}}", 32 * warps), 16));
  }
  for (const unsigned kib : {4, 16, 28, 36, 64, 112, 160}) {
    // Eight instructions share each line, and the trace stays short if they share an address too.
    constexpr unsigned kInLine = 8;
    const unsigned lines = kib * 1024 / 128;
    std::string loop = "repeat {0}\n";
    for (unsigned line = 0; line < lines; ++line) {
      loop += fmt::format("FFMA independent pc {} repeat {}\n", 128 * line, kInLine);
    }
    bench.report("control.loop_by_size", fmt::format("kib={} warps=1 sms=1", kib),
                 bench.per_step(loop + "end", 1) / (kInLine * lines));
  }
}

void probe_constants(Bench& bench) {
  const std::string table = "load constant 0x30000 + ";
  const auto chase = [&](unsigned stride, unsigned bytes) {
    bench.report("latency.constant", fmt::format("stride={} bytes={}", stride, bytes),
                 bench.per_step(fmt::format("{}({}*i) % {} lanes 0 repeat {{0}} dependent", table,
                                            stride, bytes),
                                bytes / stride));
  };
  for (const unsigned bytes : {1024, 2048, 2304, 2560, 4096, 16384, 32768}) {
    chase(64, bytes);
  }
  chase(16, 16384);
  chase(256, 16384);
  bench.report("latency.constant_divergent", "addresses=32",
               bench.per_step(table + "4*lane repeat {0} dependent", 16));
  bench.report("constants.interval", "addresses=8",
               bench.per_step(kAllWarps + table + "4*(lane % 8) repeat {0}", 16) / kWarps);
  const auto in_order = [&](unsigned stride) {
    return bench.per_step(fmt::format("{}{}*i lanes 0 repeat {{0}} dependent", table, stride), 32);
  };
  for (const unsigned stride : {64, 128, 256, 512}) {
    bench.report("constants.first_read", fmt::format("stride={}", stride),
                 in_order(stride) - in_order(0));
  }
}

/// For 32 warps that repeat it.
double interval_of(const Bench& bench, const std::string& access) {
  return bench.per_step(kAllWarps + access + " repeat {0}", 64) / kWarps;
}

double latency_of(const Bench& bench, const std::string& access) {
  return bench.per_step(access + " repeat {0} dependent", 32);
}

void probe_lsu(Bench& bench) {
  for (const unsigned ways : {1, 2, 32}) {
    bench.report("latency.shared", fmt::format("ways={}", ways),
                 latency_of(bench, fmt::format("load shared {}*lane", 4 * ways)));
  }
  bench.report("lsu.shuffle_latency", "", latency_of(bench, "shuffle"));
  bench.report("lsu.store_interval", "registers=5",
               bench.per_step("store shared 0 bytes 16 lanes 0 src R0,R4*4 repeat {0}", 128));
  bench.report("latency.texture", "lanes=1", latency_of(bench, "TLD 0x100000 lanes 0"));
  bench.report("l1.texture_interval", "width=4 stride=4",
               interval_of(bench, "TLD 0x100000 + 4*lane"));
  bench.report("l1.sample_interval", "", interval_of(bench, "TEX 0x100000 + 4*lane"));
}

void probe_l1(Bench& bench) {
  bench.report("latency.l1", "stride=8 lanes=1", latency_of(bench, "load 0x100000 lanes 0"));
  bench.report("l1.hit_interval", "width=4 stride=132 lanes=32",
               interval_of(bench, "load 0x100000 + 132*lane"));
  for (const unsigned lines : {1, 8, 16, 32, 64, 256}) {
    bench.report(
        "l1.store_interval", fmt::format("distinct_lines={}", lines),
        interval_of(bench,
                    fmt::format("store 0x100000 + 128*((8*warp + i % 8) % {}) + 4*lane", lines)));
  }
  const auto load_after = [&](const std::string& history, unsigned sector) {
    const std::string before =
        "load 0x200000 lanes 0\n" + history + "\ncompute repeat 500 dependent\n";
    return bench.cycles(before + fmt::format("load 0x100000 + {} lanes 0 dependent", 32 * sector)) -
           bench.cycles(before);
  };
  const std::string first_sector = "0x100000 + 4*lane lanes 0-7";
  bench.report("l1.load_after", "history=untouched", load_after("", 0));
  bench.report("l1.load_after", "history=loaded", load_after("load " + first_sector, 0));
  bench.report("l1.load_after", "history=sector_stored", load_after("store " + first_sector, 0));
  bench.report("lsu.last_sector_load", "after_sector=0", load_after("load " + first_sector, 3));
  bench.report("lsu.last_sector_load", "after_sector=3", load_after("load 0x100060 lanes 0", 3));
}

void probe_l1_capacity(Bench& bench) {
  const auto chase = [&](double shared, unsigned kib) {
    const std::string text = fmt::format(
        "kernel k shared {}\nload 0x10000000 + (128*i) % {}KiB lanes 0 repeat {{0}} dependent",
        shared, kib);
    bench.report("latency.l1_by_footprint", fmt::format("shared={} stride=128 kib={}", shared, kib),
                 bench.per_step(text, 8 * kib));
  };
  for (const unsigned kib :
       {16, 32, 64, 96, 128, 160, 192, 208, 216, 224, 232, 240, 248, 256, 288, 384}) {
    chase(0, kib);
  }
  for (const unsigned kib : {8, 12, 16, 18, 20, 22, 24, 28, 32, 48}) {
    chase(bench.published("shared.size") - bench.published("shared.reserved"), kib);
  }
}

}  // namespace

void probe_sm(Bench& bench) {
  probe_arithmetic(bench);
  probe_control(bench);
  probe_constants(bench);
  probe_lsu(bench);
  probe_l1(bench);
  probe_l1_capacity(bench);
}

}  // namespace gpusim
