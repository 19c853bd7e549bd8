#pragma once

#include "interconnect/gpu_part.hpp"
#include "interconnect/messages.hpp"

namespace gpusim {

/// The memory system, as an SM sees it.
class RequestSink {
 public:
  virtual ~RequestSink() = default;

  /// Carries a request that has left the sender's port at `departure`. Many threads call this.
  virtual void send(GpuGroup& from, Time departure, const Request& request) const = 0;
  /// The same by way of the MMU.
  virtual void send_untranslated(GpuGroup& from, Time departure,
                                 const UntranslatedRequest& request) const = 0;
};

}  // namespace gpusim
