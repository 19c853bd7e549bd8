// The keys of copies, memsets and managed memory.

#include "config/key_tables.hpp"

namespace gpusim {

std::vector<Key> copy_keys(GpuConfig& gpu) {
  using enum ValueKind;
  // clang-format off
  return {
    {"copy.engines", &gpu.copy.engines, Count, {1, 2},
     "Copy engines: one for both directions, or one for each"},
    {"copy.hand_over_latency", &gpu.copy.hand_over_latency, Duration, kHostDelay,
     "From a step's end until one on another engine that waits for it can start"},
    {"copy.to_device.latency", &gpu.copy.to_device.latency, Duration, kHostDelay,
     "What a lone pinned copy to the GPU takes, besides its bytes"},
    {"copy.to_device.queued_latency", &gpu.copy.to_device.queued_latency, Duration, kHostDelay,
     "The same for one that directly follows another on its engine"},
    {"copy.to_device.bandwidth", &gpu.copy.to_device.bandwidth, Bandwidth, kHostRate,
     "The link's rate to the GPU"},
    {"copy.to_device.pageable_latency", &gpu.copy.to_device.pageable_latency, Duration, kHostDelay,
     "What every pageable copy to the GPU takes, besides its bytes"},
    {"copy.to_device.pageable_bandwidth", &gpu.copy.to_device.pageable_bandwidth, Bandwidth, kHostRate,
     "The rate of a pageable copy to the GPU, which the host stages"},
    {"copy.to_host.latency", &gpu.copy.to_host.latency, Duration, kHostDelay,
     "What a lone pinned copy to the host takes, besides its bytes"},
    {"copy.to_host.queued_latency", &gpu.copy.to_host.queued_latency, Duration, kHostDelay,
     "The same for one that directly follows another on its engine"},
    {"copy.to_host.bandwidth", &gpu.copy.to_host.bandwidth, Bandwidth, kHostRate,
     "The link's rate to the host"},
    {"copy.to_host.pageable_latency", &gpu.copy.to_host.pageable_latency, Duration, kHostDelay,
     "What every pageable copy to the host takes, besides its bytes"},
    {"copy.to_host.pageable_bandwidth", &gpu.copy.to_host.pageable_bandwidth, Bandwidth, kHostRate,
     "The rate of a pageable copy to the host, which the host stages"},
    {"copy.duplex_bandwidth", &gpu.copy.duplex_bandwidth, Bandwidth, kHostRate,
     "The most that the link carries in both directions together"},
    {"copy.on_device.latency", &gpu.copy.on_device.latency, Duration, kHostDelay,
     "What a lone copy within the GPU takes, besides its bytes"},
    {"copy.on_device.queued_latency", &gpu.copy.on_device.queued_latency, Duration, kHostDelay,
     "The same for one queued behind a kernel, besides the gap"},
    {"copy.on_device.dram_share", &gpu.copy.on_device.dram_share, Number, {0.01, 1},
     "The share of the DRAM's peak that its reads and writes reach"},
    {"copy.memset.latency", &gpu.copy.memset.latency, Duration, kHostDelay,
     "What a lone memset takes, besides its bytes"},
    {"copy.memset.queued_latency", &gpu.copy.memset.queued_latency, Duration, kHostDelay,
     "The same for one queued behind a kernel, besides the gap"},
    {"copy.memset.dram_share", &gpu.copy.memset.dram_share, Number, {0.01, 1},
     "The share of the DRAM's peak that its writes reach"},
    {"copy.in_flight", &gpu.copy.in_flight, Size, {32 * kKiB, 64 * kMiB},
     "The most data that a copy or a memset has under way beside a kernel"},

    {"unified.page_size", &gpu.unified.page_size, Size, {4 * kKiB, kGiB},
     "What a fault on managed memory migrates"},
    {"unified.fault_latency", &gpu.unified.fault_latency, Duration, kHostDelay,
     "For the driver to serve a batch of faults, besides their bytes"},
    {"unified.fault_batch", &gpu.unified.fault_batch, Count, {1, 1e6},
     "The most pages in such a batch"},
  };
  // clang-format on
}

}  // namespace gpusim
