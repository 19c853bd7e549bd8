#pragma once

#include <cstdint>
#include <vector>

#include "config/gpu_config.hpp"
#include "interconnect/address_map.hpp"
#include "interconnect/request_sink.hpp"
#include "sim/inbox.hpp"
#include "sim/port.hpp"

namespace gpusim {

/// A reply with data, on its way to one SM of a cluster.
struct ClusterReply {
  Reply reply;
  std::uint16_t sm = 0;
  bool multicast = false;  ///< It rides on a reply to another SM, and takes no room of its own.
};

/// The wires between the parts of the memory system: where each leads and how long it takes.
/// Nothing here changes during a kernel. The ports at the ends belong to the parts.
class Crossbar final : public RequestSink {
 public:
  struct SliceInboxes {
    Inbox<Request>* from_sms = nullptr;
    Inbox<Request>* from_link = nullptr;
    Inbox<Reply>* link_replies = nullptr;
    Inbox<Reply>* dram_replies = nullptr;
  };

  /// To be filled before the first message is sent.
  struct Inboxes {
    std::vector<Inbox<Reply>*> sms;
    std::vector<Inbox<ClusterReply>*> clusters;
    std::vector<SliceInboxes> slices;
    std::vector<Inbox<DramRequest>*> channels;
  };

  explicit Crossbar(const GpuConfig& gpu);

  Inboxes& inboxes() { return inboxes_; }
  const AddressMap& map() const { return map_; }
  const Clock& l2_clock() const { return l2_clock_; }
  /// Between an SM and a slice. A reply with data passes its cluster's port half way.
  Time crossing() const { return 2 * half_crossing_; }
  Time link_latency() const { return link_latency_; }
  Time dram_latency() const { return dram_latency_; }

  std::uint32_t cluster_count() const { return cluster_count_; }
  std::uint32_t cluster_of(std::uint32_t sm) const { return sm_places_[sm].cluster; }

  void send(Group& from, Time departure, const Request& request) const override;
  void reply_to_sm(Group& from, std::uint32_t slice, Time departure,
                   const ClusterReply& reply) const;
  void reply_within_cluster(Group& from, Time departure, const ClusterReply& reply) const;

  /// The link joins each slice to the one in the same place in the other partition.
  void send_over_link(Group& from, std::uint32_t slice, Time departure,
                      const Request& request) const;
  void reply_over_link(Group& from, std::uint32_t slice, Time departure, const Reply& reply) const;

  void send_to_dram(Group& from, Time departure, const DramRequest& request) const;
  void reply_from_dram(Group& from, std::uint32_t channel, std::uint32_t slice, Time departure,
                       const Reply& reply) const;

 private:
  struct SmPlace {
    std::uint32_t cluster = 0;
    std::uint32_t partition = 0;
    Time distance = 0;  ///< Added to each of its requests.
  };

  void route(Group& from, Time departure, const Request& request) const;
  const SliceInboxes& partner_of(std::uint32_t slice) const;

  AddressMap map_;
  Clock l2_clock_;
  bool l2_enabled_;
  bool own_channels_;
  std::uint32_t cluster_count_;
  Time half_crossing_;
  Time link_latency_;
  Time dram_latency_;
  std::vector<SmPlace> sm_places_;
  std::vector<Time> slice_distances_;
  Inboxes inboxes_;
};

/// The crossbar's port to a cluster of SMs (a GPC), which all data for those SMs passes through.
class ClusterPort final : public Part {
 public:
  ClusterPort(Seat seat, const GpuConfig& gpu, const Crossbar& crossbar);

  void start_kernel() { port_ = {}; }
  Inbox<ClusterReply>& replies() { return replies_; }
  void add_usage(ResourceUsage& usage) const override;

 private:
  Cycle step(Cycle now) override;
  Cycle run(Cycle first, Cycle end) override;
  Cycle collect(std::span<const std::uint32_t> senders) override {
    return replies_.collect(senders);
  }

  const Crossbar& crossbar_;
  Time sector_ticks_;
  Port port_;
  Inbox<ClusterReply> replies_;
};

}  // namespace gpusim
