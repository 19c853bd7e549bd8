#pragma once

#include <vector>

#include "interconnect/crossbar.hpp"

namespace gpusim {

class DramChannel;
class L2Slice;

/// The interconnect, the L2 and DRAM, wired together.
class MemorySystem {
 public:
  MemorySystem(const GpuConfig& gpu, GpuParts& parts);
  MemorySystem(const MemorySystem&) = delete;
  MemorySystem& operator=(const MemorySystem&) = delete;

  const RequestSink& entrance() const { return crossbar_; }
  /// To be called for each SM, in order.
  void connect_sm(Inbox<Reply>& replies) { crossbar_.inboxes().sms.push_back(&replies); }
  /// The shortest round trip between parts that are not peers.
  Time longest_window() const {
    return 2 * std::min(crossbar_.crossing(), crossbar_.dram_latency());
  }

  void start_kernel(bool keep_l2_contents);
  /// Between kernels: leaves a line in its home slice, as a copy does. The L2 must be enabled.
  void keep_copied_line(Line line);

 private:
  Crossbar crossbar_;
  std::vector<GpcPort*> gpcs_;
  std::vector<L2Slice*> slices_;  ///< By index.
  std::vector<DramChannel*> channels_;
};

}  // namespace gpusim
