// The parts of a GPU, as sim/part.hpp defines parts, and the phases of a window in which they run:
//
//     Endpoints   SMs and DRAM channels
//     Requests    L2 slices and the block scheduler
//     Replies     GPC ports
//
// The shortest round trip, and so the window, is over 200 cycles on an H100.
#pragma once

#include <cstdint>
#include <span>

#include "sim/part_registry.hpp"
#include "stats/allocation_map.hpp"
#include "stats/counters.hpp"

namespace gpusim {

/// The SMs run on the reference clock.
constexpr Clock kSmClock;

/// A group of parts, with the counters that they share.
struct GpuGroup : Group {
  Counters counters;
  const AllocationMap* allocations = nullptr;
  std::span<const std::uint32_t> pcs;  ///< Of the kernel's static instructions.

  /// 0 for a request that no instruction made.
  std::uint32_t pc_of(std::uint32_t instruction) const {
    return instruction < pcs.size() ? pcs[instruction] : 0;
  }

  void count_for_allocation(Line line, AllocationCount what, std::uint64_t amount) {
    if (counters.allocations.empty()) {
      return;
    }
    if (const auto allocation = allocations->find(line)) {
      counters.allocations[*allocation][what] += amount;
    }
  }
};

using GpuPlacement = Placement<GpuGroup>;

class GpuPart : public Part {
 public:
  GpuPart(const GpuPlacement& placement, Clock clock) : Part(placement, clock) {}

  GpuGroup& group() const { return static_cast<GpuGroup&>(Part::group()); }
  Counters& counters() const { return group().counters; }

  /// Adds how busy its resources were during the kernel.
  virtual void add_usage(ResourceUsage& usage) const = 0;
};

using GpuParts = PartRegistry<GpuPart, GpuGroup>;

}  // namespace gpusim
