#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <unordered_map>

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
    /// The earlier kernels whose faults moved other pages that it touches.
    std::set<std::size_t> moved_by;
  };

  explicit ManagedMemory(const UnifiedConfig& config) : config_(config) {}

  void allocate(Address address, std::uint64_t bytes);
  void free(Address address);
  /// Whether any of these bytes is managed.
  bool manages(Address address, std::uint64_t bytes) const;
  /// Whether a kernel could fault, or find pages that another's faults are moving.
  bool concerns_kernels() const { return !on_host_.empty() || !mover_of_page_.empty(); }

  // Each returns the bytes that had to move.
  std::uint64_t move_to_device(Address address, std::uint64_t bytes);
  std::uint64_t move_to_host(Address address, std::uint64_t bytes);
  /// Moves the pages that a kernel touches to the GPU. `index` is its place in the trace.
  Faults fault_in(const KernelReader& kernel, std::size_t index);

 private:
  PageRun pages_of(Address address, std::uint64_t bytes) const;
  std::uint64_t fault_in(const LaneAddresses& addresses, std::size_t kernel, Faults& faults);
  std::uint64_t fault_in(PageRun pages, std::size_t kernel, Faults& faults);

  const UnifiedConfig& config_;
  std::map<Address, PageRun> allocations_;
  PageSet on_host_;
  std::unordered_map<std::uint64_t, std::size_t> mover_of_page_;  ///< The kernel that faulted.
};

}  // namespace gpusim
