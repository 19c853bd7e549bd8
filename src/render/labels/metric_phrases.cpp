#include <array>

#include "render/labels/phrases.hpp"

namespace gpusim {

std::span<const Phrase> metric_phrases() {
  static constexpr auto kPhrases = std::to_array<Phrase>({
      {"time_us", "time"},
      {"clock_mhz", "mean SM clock", "MHz"},
      {"instructions", "warp instructions"},
      {"occupancy.*", "* occupancy"},
      {"register.conflicts", "register bank conflicts"},
      {"l1.miss_latency", "L1 miss latency", "cycles"},
      {"global.load.l1_hit_rate", "L1 hit rate of global loads"},
      {"l2.read.hit_rate", "L2 hit rate of reads"},
      {"l2.link.bytes", "bytes between L2 partitions"},
      {"l2.inherited.read_bytes", "inherited bytes read from L2"},
      {"l2.inherited.write_back_bytes", "inherited bytes written back from L2"},
      {"dram.bytes", "bytes read from and written to DRAM"},
      {"dram.read.bytes", "bytes read from DRAM"},
      {"dram.write.bytes", "bytes written to DRAM"},
      {"dram.load.bytes", "bytes read from DRAM for loads"},
      {"dram.fill.bytes", "bytes read from DRAM to fill sectors"},
      {"dram.activations", "DRAM row activations"},
      {"*.prefetch.dropped", "dropped * prefetches"},
      {"cluster.requests", "distributed shared memory requests"},
      {"cluster.bytes", "bytes between SMs"},
      {"tlb.misses", "L1 TLB misses"},
      {"tlb.l2.misses", "L2 TLB misses"},
      {"tlb.walks", "page table walks"},

      {"flops", "floating-point operations"},
      {"flops.tensor.*", "* tensor operations"},
      {"flops.*", "* operations"},
      {"roofline.move_flops", "FP16 moves counted as flops"},
      {"roofline.guarded_flops", "flops that guards may have skipped"},
      {"roofline.gflops", "attained arithmetic rate", "GFLOP/s"},
      {"roofline.peak_gflops", "peak arithmetic rate", "GFLOP/s"},
      {"roofline.*.bytes", "* traffic"},
      {"roofline.*.intensity", "arithmetic intensity at *", "flop/B"},
      {"roofline.*.peak_gb_s", "peak * bandwidth", "GB/s"},

      {"power_w", "mean power", "W"},
      {"power_limit_w", "power limit", "W"},
      {"energy_uj", "energy"},
      {"energy.registers_uj", "register file energy"},
      {"energy.tensor_uj", "tensor core energy"},
      {"energy.link_uj", "L2 link energy"},
      {"energy.class.global_uj", "energy of global memory instructions"},
      {"energy.class.*_uj", "energy of * instructions"},
      {"energy.*_uj", "* energy"},
  });
  return kPhrases;
}

}  // namespace gpusim
