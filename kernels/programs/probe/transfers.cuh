#pragma once

#include "common/streams.cuh"
#include "support/copying.cuh"

namespace programs {

enum class Transfer { ToDevice, ToHost, OnDevice, Memset };

inline const char* name_of(Transfer transfer) {
  constexpr const char* kNames[] = {"to_device", "to_host", "on_device", "memset"};
  return kNames[static_cast<int>(transfer)];
}

/// Copies and memsets that write `target`, but for the copy to the host, which reads it.
struct Transfers {
  static constexpr std::size_t kLargest = 128 * kMiB;

  void queue(Transfer transfer, std::size_t bytes, cudaStream_t stream) const {
    switch (transfer) {
      case Transfer::ToDevice:
        return probes::copy_to_device(target.data(), host_source.data(), bytes, stream);
      case Transfer::ToHost:
        return probes::copy_to_host(host_target.data(), target.data(), bytes, stream);
      case Transfer::OnDevice:
        return check(
            cudaMemcpyAsync(target.data(), source.data(), bytes, cudaMemcpyDeviceToDevice, stream));
      case Transfer::Memset:
        return check(cudaMemsetAsync(target.data(), 1, bytes, stream));
    }
  }

  probes::Buffer source{kLargest};
  probes::Buffer target{kLargest};
  probes::PinnedBuffer host_source{kLargest};
  probes::PinnedBuffer host_target{kLargest};
};

}  // namespace programs
