#pragma once

#include <span>
#include <vector>

#include "interconnect/crossbar.hpp"

namespace gpusim {

class L2Slice;

/// The interconnect, the MMU, the L2 and DRAM, wired together.
class MemorySystem {
 public:
  MemorySystem(const GpuConfig& gpu, GpuParts& parts);
  MemorySystem(const MemorySystem&) = delete;
  MemorySystem& operator=(const MemorySystem&) = delete;

  const Crossbar& crossbar() const { return crossbar_; }
  /// To be called for each SM in order, and then for the copy engine.
  void connect(Inbox<Reply>& replies) { crossbar_.inboxes().sms.push_back(&replies); }
  /// The shortest round trip between parts that are not peers.
  Time longest_window() const {
    return 2 * std::min(crossbar_.crossing(), crossbar_.dram_latency());
  }

  /// Puts that much dirty data in the empty L2, at addresses that no program uses.
  void leave_dirty(std::uint64_t bytes);
  std::uint64_t dirty_bytes() const;
  /// Between windows, leaves the L2 as the SMs' requests would have for the launch `user`.
  void warm(std::span<const Request> requests, LaunchId user);

 private:
  /// The slice that a request reaches first, and the one at the other end of its link.
  struct WarmedRoute {
    L2Slice* near = nullptr;
    L2Slice* far = nullptr;
    SliceAddress address;
    SliceAddress at_home;
  };

  WarmedRoute route_of(const Request& request) const;

  Crossbar crossbar_;
  std::vector<L2Slice*> slices_;           ///< By index.
  std::vector<std::uint32_t> partitions_;  ///< Of each SM.
  std::vector<WarmedRoute> routes_;
};

}  // namespace gpusim
