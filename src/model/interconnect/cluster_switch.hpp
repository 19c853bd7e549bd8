// The network between the SMs of a GPC, over which the blocks of a cluster reach each other.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "config/gpu_config.hpp"
#include "interconnect/gpu_part.hpp"
#include "isa/arguments.hpp"
#include "rules/gpcs.hpp"
#include "sim/inbox.hpp"
#include "sim/port.hpp"

namespace gpusim {

/// From an SM to the switch, or from there to an SM.
inline Time cluster_hop(const GpuConfig& gpu) {
  return kSmClock.ticks(gpu.cluster.latency / 2.0);
}

/// From one block of a cluster to another.
struct ClusterMessage {
  enum class Kind : std::uint8_t {
    Access,         ///< To the block's shared memory or one of its mbarriers.
    AccessDone,     ///< The reply to a warp's access.
    CopyDone,       ///< The reply to a piece of a bulk copy.
    BarrierPhases,  ///< The sender's warps have all arrived at the cluster barrier `id` times.
  };

  Kind kind = Kind::Access;
  std::optional<Kind> reply;
  LaunchId launch = 0;
  bool in_pair = false;       ///< Its cluster has two blocks, and so a link of its own.
  std::uint64_t cluster = 0;  ///< Among those of its launch.
  std::uint8_t from_rank = 0;
  std::uint8_t to_rank = 0;
  std::uint16_t from_sm = 0;
  std::uint16_t to_sm = 0;
  std::uint32_t id = 0;       ///< Chosen by the sender, and returned in the reply.
  std::uint32_t bytes = 0;    ///< The data that it carries through the switch.
  std::uint32_t headers = 0;  ///< A load or an atomic has one for each line.
  std::uint32_t reply_bytes = 0;
  std::uint32_t wavefronts = 0;  ///< What a warp's access takes of the receiver's data path.
  std::uint32_t tma_bytes = 0;   ///< What the receiver's TMA writes.
  std::uint32_t mbarrier = 0;    ///< The offset of the one that `action` is done to.
  std::optional<MbarrierAction> action;
};

/// One GPC's switch. Each SM has a port in each direction, and clusters of more than two
/// blocks share the switch's bandwidth. Messages from one SM to another stay in order.
class ClusterSwitch final : public GpuPart {
 public:
  /// `sms` is indexed by an SM's number in the GPU, and must be filled before the first message.
  ClusterSwitch(const GpuPlacement& placement, const GpuConfig& gpu, std::uint32_t gpc,
                const std::vector<Inbox<ClusterMessage>*>& sms);

  void reset() override;
  Inbox<ClusterMessage>& messages() { return messages_; }
  void add_usage(const Account& account, ResourceUsage& usage) const override;

 private:
  struct Link {
    Port port;
    Meter busy;

    /// Returns when the message has passed.
    Time pass(Account& account, Time now, Time duration);
  };
  struct SmLinks {
    Link out;
    Link in;
  };

  Cycle step(Cycle now) override;
  Cycle collect(std::span<const std::uint32_t> senders) override {
    return messages_.collect(senders);
  }

  const ClusterConfig& config_;
  const Time hop_;
  const std::vector<Inbox<ClusterMessage>*>& sms_;
  std::uint32_t first_sm_ = 0;
  std::vector<SmLinks> links_;
  Link shared_{.busy = group().add_meters()};
  Inbox<ClusterMessage> messages_;
};

}  // namespace gpusim
