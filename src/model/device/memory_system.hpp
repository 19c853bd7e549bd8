#pragma once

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
  /// Between windows, leaves the L2 as an SM's request would have for the launch `user`.
  void warm(const Request& request, LaunchId user);

 private:
  Crossbar crossbar_;
  std::vector<L2Slice*> slices_;           ///< By index.
  std::vector<std::uint32_t> partitions_;  ///< Of each SM.
};

}  // namespace gpusim
