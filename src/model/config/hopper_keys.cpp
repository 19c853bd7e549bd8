// The keys of Hopper's asynchronous units.

#include "config/key_tables.hpp"

namespace gpusim {

std::vector<Key> hopper_keys(GpuConfig& gpu) {
  using enum ValueKind;
  const Allowed interval{0.01, 1000};
  const Allowed rate{0.125, 65536};
  // clang-format off
  return {
    {"tma.issue_latency", &gpu.tma.issue_latency, Cycles, kDelay,
     "For which a bulk copy holds up the warp that issues it"},
    {"tma.queue", &gpu.tma.queue, Count, kQueue,
     "Copies that an SM's tensor memory accelerator (TMA) holds before a warp must wait"},
    {"tma.latency", &gpu.tma.latency, Cycles, kLatency,
     "From a copy's issue until the TMA can start on it"},
    {"tma.map_latency", &gpu.tma.map_latency, Cycles, kDelay,
     "To fetch a tensor map, once for each SM and kernel"},
    {"tma.copy_interval", &gpu.tma.copy_interval, Number, {0, 1e5},
     "The fewest cycles that the TMA spends on a copy"},
    {"tma.request_interval", &gpu.tma.request_interval, Number, interval,
     "Cycles for each request, which is a row of a tile or its part in one line"},
    {"tma.in_flight", &gpu.tma.requests, Count, kQueue,
     "Reads, or writes to other blocks, that the TMA can have outstanding"},
    {"tma.bandwidth", &gpu.tma.bandwidth, Rate, rate,
     "What the TMA can write to shared memory, through a port of its own"},
    {"tma.store_latency", &gpu.tma.store_latency, Cycles, kDelay,
     "From a store's last request until a wait for its group can end"},
    {"tma.fence_latency", &gpu.tma.fence_latency, Cycles, kLatency,
     "Of the fence that shows a warp's shared stores to the TMA and wgmma (fence.proxy.async)"},

    {"mbarrier.latency", &gpu.mbarrier.latency, Cycles, kLatency,
     "From issue to result, for an arrival or for a wait whose phase has ended"},
    {"mbarrier.wake_latency", &gpu.mbarrier.wake_latency, Cycles, kLatency,
     "From the end of a phase to the result of a wait that came before it"},
    {"mbarrier.interval", &gpu.mbarrier.interval, Cycles, kDelay,
     "Between two instructions of one SM on mbarriers"},

    {"wgmma.interval", &gpu.wgmma.interval, Number, interval,
     "Cycles that a tensor core takes for 1,024 16-bit multiply-adds of a wgmma"},
    {"wgmma.least_cycles", &gpu.wgmma.least_cycles, Cycles, kLatency,
     "What it takes for a wgmma, however narrow"},
    {"wgmma.latency", &gpu.wgmma.latency, Cycles, kLatency,
     "From a product's last multiply-add until a wait for it can end"},
    {"wgmma.queue", &gpu.wgmma.queue, Count, kQueue,
     "Products that a tensor core holds before a warp must wait"},
    {"wgmma.shared_bandwidth", &gpu.wgmma.shared_bandwidth, Rate, rate,
     "The operands that wgmma reads in a cycle of shared memory's data path"},
    {"wgmma.alu_slowdown", &gpu.wgmma.alu_slowdown, Number, {1, 100},
     "Multiplies a scheduler's integer, FP32 and FP16 intervals while its tensor core runs wgmma"},
    {"wgmma.sync_latency", &gpu.wgmma.sync_latency, Cycles, kDelay,
     "From the last of a warpgroup's warps reaching a wgmma.fence until they go on"},
    {"wgmma.resize_latency", &gpu.wgmma.resize_latency, Cycles, kDelay,
     "What a setmaxnreg takes, once the registers are free"},

    {"cluster.latency", &gpu.cluster.latency, Cycles, {2, 1e5},
     "Between two SMs of a thread block cluster, each way"},
    {"cluster.load_latency", &gpu.cluster.load_latency, Cycles, kDelay,
     "Added to a load from another SM, besides both ways and shared.latency"},
    {"cluster.bandwidth", &gpu.cluster.bandwidth, Rate, rate,
     "Each SM's port to and from the other SMs of its GPC"},
    {"cluster.switch_bandwidth", &gpu.cluster.switch_bandwidth, Rate, rate,
     "What all the SMs of a GPC can send each other, in clusters of more than two"},
    {"cluster.in_flight", &gpu.cluster.requests, Count, kQueue,
     "Accesses to other blocks' shared memory that an SM can have outstanding"},
    {"cluster.barrier_latency", &gpu.cluster.barrier_latency, Cycles, kDelay,
     "From the news of the last arrival at a cluster barrier to its opening"},
    {"cluster.start_latency", &gpu.cluster.start_latency, Cycles, kDelay,
     "Added to the start of a block that is in a cluster"},
    {"cluster.max_blocks", &gpu.cluster.max_blocks, Count, {1, 1024},
     "Blocks of a launch in clusters that an SM holds"},
    {"cluster.lone_sms", &gpu.cluster.lone_sms, Count, {0, 1024},
     "SMs that get blocks first and take only clusters of two; at most half a GPC"},
  };
  // clang-format on
}

}  // namespace gpusim
