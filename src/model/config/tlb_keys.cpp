// The keys of address translation.

#include "config/key_tables.hpp"

namespace gpusim {

std::vector<Key> tlb_keys(GpuConfig& gpu) {
  using enum ValueKind;
  const Allowed pages{1, 4096};
  // clang-format off
  return {
    {"tlb.page_size", &gpu.tlb.page_size, Size, {4 * kKiB, kGiB},
     "Bytes in a page of the GPU's memory"},
    {"tlb.l1.entries", &gpu.tlb.l1.entries, Count, {1, 4096},
     "Entries in each SM's TLB"},
    {"tlb.l1.pages", &gpu.tlb.l1.pages, Count, pages,
     "Consecutive pages that one of them covers"},
    {"tlb.l2.entries", &gpu.tlb.l2.entries, Count, {1, 32768},
     "Entries in each GPC's TLB"},
    {"tlb.l2.pages", &gpu.tlb.l2.pages, Count, pages,
     "Consecutive pages that one of them covers"},
    {"tlb.l2.latency", &gpu.tlb.l2.latency, Cycles, kDelay,
     "Added by a miss in an SM's TLB"},
    {"tlb.l2.lookups", &gpu.tlb.l2_lookups, Number, {0.01, 1024},
     "Misses of its SMs that a GPC's TLB serves in a cycle"},
    {"tlb.l3.entries", &gpu.tlb.l3.entries, Count, {1, 1 << 20},
     "Entries in the TLB that all GPCs share"},
    {"tlb.l3.pages", &gpu.tlb.l3.pages, Count, pages,
     "Consecutive pages that one of them covers"},
    {"tlb.l3.latency", &gpu.tlb.l3.latency, Cycles, kDelay,
     "Added by a miss in a GPC's TLB"},
    {"tlb.walk_latency", &gpu.tlb.walk_latency, Cycles, kDelay,
     "Added by a miss in all three, for a walk of the page table"},
    {"tlb.walkers", &gpu.tlb.walkers, Count, {1, 1024},
     "Walks that can be under way at once"},
    {"tlb.perfect", &gpu.tlb.perfect, Boolean, {},
     "Whether every request hits in its SM's TLB", false},
  };
  // clang-format on
}

}  // namespace gpusim
