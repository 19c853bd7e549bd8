#pragma once

#include <cstdint>
#include <vector>

#include "config/gpu_config.hpp"
#include "interconnect/address_map.hpp"
#include "interconnect/request_sink.hpp"
#include "sim/inbox.hpp"
#include "sim/port.hpp"

namespace gpusim {

/// Where in a slice a line belongs.
struct SetIndex {
  static constexpr std::uint32_t kUnknown = 0xffffffff;

  std::uint32_t set = kUnknown;
  bool remote = false;  ///< The line's home is the other partition.

  bool known() const { return set != kUnknown; }
};

/// A request in a slice's input queue. The slice fills in the index when it first needs it.
struct SliceRequest {
  Request request;
  SetIndex index;
};

/// A reply with data, on its way to one SM of a GPC.
struct GpcReply {
  Reply reply;
  std::uint16_t sm = 0;
  bool multicast = false;  ///< It shares a reply to another SM, and uses no bandwidth of its own.
};

/// The interconnect between the SMs, the L2 slices and the DRAM channels: its routes and their
/// latencies. It has no changing state, since the ports that limit bandwidth belong to the parts.
class Crossbar final : public RequestSink {
 public:
  struct SliceInboxes {
    Inbox<SliceRequest>* from_sms = nullptr;
    Inbox<SliceRequest>* from_link = nullptr;
    Inbox<Reply>* link_replies = nullptr;
    Inbox<Reply>* dram_replies = nullptr;
    Inbox<BulkTransfer>* bulk_transfers = nullptr;
    Inbox<Invalidation>* invalidations = nullptr;
  };

  /// To be filled before the first message is sent.
  struct Inboxes {
    std::vector<Inbox<Reply>*> sms;  ///< And last the copy engine's.
    std::vector<Inbox<GpcReply>*> gpcs;
    std::vector<SliceInboxes> slices;
    std::vector<Inbox<DramRequest>*> channels;
    Inbox<UntranslatedRequest>* mmu = nullptr;
  };

  explicit Crossbar(const GpuConfig& gpu);

  Inboxes& inboxes() { return inboxes_; }
  const AddressMap& map() const { return map_; }
  const Clock& l2_clock() const { return l2_clock_; }
  /// Between an SM and a slice. The MMU, and the GPC's port for replies, are half way.
  Time crossing() const { return 2 * half_crossing_; }
  Time link_latency() const { return link_latency_; }
  Time dram_latency() const { return dram_latency_; }

  /// The copy engine sends as one more SM would, but is in no GPC and reaches a line's home
  /// directly.
  std::uint16_t copy_engine() const { return copy_engine_; }
  std::uint32_t home_slice(Line line) const {
    const AddressMap::Location home = map_.home(line);
    return map_.slice(home, home.place).place;
  }

  std::uint32_t gpc_count() const { return gpc_count_; }
  std::uint32_t gpc_of(std::uint32_t sm) const { return sm_places_[sm].gpc; }

  void send(GpuGroup& from, Time departure, const Request& request) const override;
  void send_untranslated(GpuGroup& from, Time departure,
                         const UntranslatedRequest& request) const override;
  void send_translated(GpuGroup& from, Time departure, const Request& request) const;
  void send_bulk(GpuGroup& from, std::uint32_t slice, Time departure,
                 const BulkTransfer& transfer) const;
  void reply_to_sm(GpuGroup& from, std::uint32_t slice, Time departure,
                   const GpcReply& reply) const;
  void reply_within_gpc(GpuGroup& from, Time departure, const GpcReply& reply) const;

  /// The link joins each slice to the one in the same place in the other partition.
  void send_over_link(GpuGroup& from, std::uint32_t slice, Time departure,
                      const Request& request) const;
  void reply_over_link(GpuGroup& from, std::uint32_t slice, Time departure,
                       const Reply& reply) const;
  void invalidate_copy(GpuGroup& from, std::uint32_t slice, Time departure,
                       const Invalidation& invalidation) const;

  void send_to_dram(GpuGroup& from, Time departure, const DramRequest& request) const;
  void reply_from_dram(GpuGroup& from, std::uint32_t channel, std::uint32_t slice, Time departure,
                       const Reply& reply) const;

 private:
  struct SmPlace {
    std::uint32_t gpc = 0;
    std::uint32_t partition = 0;
    Time distance = 0;  ///< Added to each of its requests.
  };

  /// `arrival` is that from the nearest SM at the nearest slice.
  void route(GpuGroup& from, std::uint32_t sender, Time arrival, const Request& request) const;
  const SliceInboxes& partner_of(std::uint32_t slice) const;

  AddressMap map_;
  Clock l2_clock_;
  bool l2_enabled_;
  bool own_channels_;
  std::uint16_t copy_engine_;
  std::uint32_t gpc_count_;
  Time half_crossing_;
  Time link_latency_;
  Time dram_latency_;
  std::vector<SmPlace> sm_places_;
  std::vector<Time> slice_distances_;
  Inboxes inboxes_;
};

/// The crossbar's port to a graphics processing cluster (GPC). All data for its SMs passes through.
class GpcPort final : public GpuPart {
 public:
  GpcPort(const GpuPlacement& placement, const GpuConfig& gpu, const Crossbar& crossbar);

  void reset() override { port_ = {}; }
  Inbox<GpcReply>& replies() { return replies_; }
  void add_usage(const Account& account, ResourceUsage& usage) const override;

 private:
  Cycle step(Cycle now) override;
  Cycle run(Cycle first, Cycle end) override;
  Cycle collect(std::span<const std::uint32_t> senders) override {
    return replies_.collect(senders);
  }

  const Crossbar& crossbar_;
  Time sector_ticks_;
  Port port_;
  Meter busy_ = group().add_meters();
  Inbox<GpcReply> replies_;
};

}  // namespace gpusim
