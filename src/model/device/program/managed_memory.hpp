#pragma once

#include <cstdint>
#include <map>

#include "config/gpu_config.hpp"
#include "device/program/page_set.hpp"
#include "trace/kernel_reader.hpp"

namespace gpusim {

/// Where the pages of managed allocations are. They start on the host, since a trace does not say
/// what the host touches. Addresses outside managed allocations are ignored.
class ManagedMemory {
 public:
  struct Faults {
    std::uint64_t bytes = 0;
    std::uint64_t batches = 0;
  };

  explicit ManagedMemory(const UnifiedConfig& config) : config_(config) {}

  void allocate(Address address, std::uint64_t bytes);
  void free(Address address);
  /// Whether any of these bytes is managed.
  bool manages(Address address, std::uint64_t bytes) const;
  bool any_on_host() const { return !on_host_.empty(); }

  // Each returns the bytes that had to move.
  std::uint64_t move_to_device(Address address, std::uint64_t bytes);
  std::uint64_t move_to_host(Address address, std::uint64_t bytes);
  /// Moves the pages that a kernel touches to the GPU.
  Faults fault_in(const KernelReader& kernel);

 private:
  PageRun pages_of(Address address, std::uint64_t bytes) const;
  std::uint64_t fault_in(const LaneAddresses& addresses);

  const UnifiedConfig& config_;
  std::map<Address, PageRun> allocations_;
  PageSet on_host_;
};

}  // namespace gpusim
