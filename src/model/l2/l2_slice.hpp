#pragma once

#include <cstdint>
#include <memory>

#include "cache/mshr.hpp"
#include "cache/refetch_monitor.hpp"
#include "interconnect/crossbar.hpp"
#include "l2/atomic_unit.hpp"
#include "l2/l2_tags.hpp"
#include "l2/read_order.hpp"

namespace gpusim {

/// One slice of the L2. An SM always sends to a slice of its own partition. If the line's home is
/// another partition, the line is remote: the slice fetches it over a link and keeps a copy,
/// and forwards writes and atomics to the home.
///
/// It serves one request a cycle, in turn from the SMs and from the link. A request that finds no
/// free way, MSHR or credit blocks only its own queue. A read that merges with an earlier one
/// leaves its cycle to one more request, and an invalidation takes a cycle.
class L2Slice final : public GpuPart {
 public:
  /// Which other slices must hear of a request that warm() has been given.
  struct Warmed {
    bool goes_home = false;
    L2Tags::Partitions stale_copies = 0;
  };

  L2Slice(const GpuPlacement& placement, const GpuConfig& gpu, const Crossbar& crossbar,
          std::uint32_t index);

  void reset() override;
  /// Makes one of its own lines dirty before the run, if the set has room for another.
  void start_dirty(Line line);
  /// Between windows, changes the tags as the request would have for the launch `user`.
  Warmed warm(const Request& request, const SliceAddress& address, LaunchId user, bool over_link);
  void host_prefetch_set(const SliceAddress& address) const {
    tags_.host_prefetch_set(address.set);
  }
  void drop_copy(const Invalidation& invalidation);
  std::uint64_t dirty_bytes() const { return tags_.dirty_bytes(); }
  Crossbar::SliceInboxes inboxes();
  void list_working_set(WorkingSet& memory) const override;
  void add_usage(const Account& account, ResourceUsage& usage) const override;

 private:
  // The id of a request that the slice sends is the slot that it fills, or one of these.
  static constexpr std::uint32_t kUncached = 0x80000000;  ///< With the number of a held Requester.
  static constexpr std::uint32_t kFillForWrite = 0xc0000000;  ///< With that of an AwaitingFill.
  static constexpr std::uint32_t kNoRequester = L2Tags::kAbsent;

  struct AwaitingFill {
    DramRequest write;
    L2Tags::Slot slot = L2Tags::kAbsent;
  };

  /// What a queue's first request is known to need before it is worth looking up again.
  enum class Awaited : std::uint8_t { Nothing, DramReply, LinkReply };

  struct InputQueue {
    Inbox<SliceRequest> inbox;
    Awaited awaited = Awaited::Nothing;

    /// When its first request can next be tried, unless a reply comes first.
    Cycle ready() const { return awaited == Awaited::Nothing ? inbox.first_arrival() : kNever; }
  };

  /// A request at the head of its queue, and the result of its tag lookup. Functions that are not
  /// inlined take a copy, so that the host can keep the original in its registers.
  struct Lookup {
    const Request& request;
    const SliceAddress& address;
    Account& account;
    L2Tags::Place place;
    L2Tags::Slot slot = L2Tags::kAbsent;
    Cycle now = 0;
    Cycle arrival = 0;
    bool over_link = false;
    Sharing sharing = Sharing::Nothing;
    Awaited awaited = Awaited::Nothing;  ///< Set if it must wait for an MSHR or a credit.

    bool remote() const { return address.remote; }
    bool merged() const { return sharing != Sharing::Nothing; }
  };

  Cycle step(Cycle now) override;
  Cycle run(Cycle first, Cycle end) override;
  Cycle collect(std::span<const std::uint32_t> senders) override;
  SliceAddress address_of(Line line) const;
  L2Tags::Place locate(Line line) { return tags_.locate(address_of(line).set, line); }
  Lookup look_up(const Request& request, const SliceAddress& address, Cycle now);
  void take_dram_replies(Cycle now);
  void take_link_replies(Cycle now);
  void end_waits_for(Awaited reply);
  [[gnu::noinline]] void update_tags(Cycle now);
  Cycle next_arrival_after(Cycle now) const;
  bool serve_requests(Cycle now);

  // Each of these returns false, having changed nothing, if the request must wait.
  bool serve_either(Cycle now);
  bool serve(InputQueue& queue, bool over_link, Cycle now);
  bool serve_cached(Lookup& lookup);
  bool serve_uncached(const Lookup& lookup);
  bool read(Lookup& lookup);
  [[gnu::noinline]] bool prefetch(Lookup lookup);
  [[gnu::noinline]] void fetch_neighbour(Lookup miss);
  bool must_wait_for_fill(const Lookup& lookup) const;
  bool write(Lookup& lookup);
  bool atomic(Lookup& lookup);
  bool forward_to_home(Lookup& lookup);
  void keep_coherent(const Lookup& lookup);
  L2Tags::Partitions update_sharers(const Request& request, L2Tags::Slot slot, bool over_link);
  bool fetch_missing(Lookup& lookup);
  bool allocate(Lookup& lookup);
  void watch_fill(const Request& request, Account& account);

  // l2_write_backs.cpp
  void enforce_dirty_limits(const Lookup& lookup);
  void write_back_with_run(const L2Tags::WriteBack& write_back, unsigned launch, Cycle now);
  void start_write_back(const L2Tags::WriteBack& write_back, const Lookup& cause);
  void start_write_back(const L2Tags::WriteBack& write_back, DramAddress address, unsigned launch,
                        Cycle now);
  void send_write_back(const DramRequest& request, Cycle now);
  [[gnu::noinline]] L2Tags::Slot write_after_fill(std::uint32_t number, Cycle now);

  // l2_policies.cpp
  void choose_policies();
  policy::RequestView view_of(const Lookup& lookup) const;
  [[gnu::noinline]] bool serve_non_default(Lookup lookup);
  bool serve_perfectly(Lookup& lookup);
  bool serve_by_policy(Lookup& lookup);
  bool bypass(Lookup& lookup, const policy::RequestView& view);
  void serve_prefetch(Lookup& lookup, const policy::RequestView& view);
  void count_use_of_prefetches(const Lookup& lookup, SectorMask present);
  void apply_write_policy(const Lookup& lookup, const policy::RequestView& view);
  [[gnu::noinline]] L2Tags::Slot victim_by_policy(Lookup lookup) const;

  // l2_transfers.cpp
  [[gnu::noinline]] bool serve_for_host(Lookup& lookup);
  void apply(const BulkTransfer& transfer, Cycle now);
  void apply_to_resident_lines(const BulkTransfer& transfer, Account& account);
  void read_in_bulk(Lookup& lookup);
  void write_in_bulk(Lookup& lookup);
  void write_back_in_bulk(const L2Tags::WriteBack& write_back, Account& account);
  void take_clean_way(Lookup& lookup);
  void note_use(Lookup& lookup, bool found);
  void tell_policies_of_use(const Lookup& lookup, bool found);

  // l2_warming.cpp
  bool take_way_to_warm(Lookup& lookup, LaunchId user);
  void write_to_warm(const Lookup& lookup, LaunchId user);

  // host_prefetch.cpp
  /// Collects a queue, and prefetches for its first messages if it has new ones.
  template <typename Message>
  Cycle collect(Inbox<Message>& queue, std::span<const std::uint32_t> senders);
  void host_prefetch_set(const SliceRequest* queued) const;
  void host_prefetch_entry(const SliceRequest* queued);
  void host_prefetch_set(const Reply* reply) const;
  void host_prefetch_entry(const Reply* reply);
  /// Takes a queue's first message, and prefetches for later ones.
  template <typename Message>
  const Message& take(Inbox<Message>& queue);

  SectorMask present_for(const Lookup& lookup) const {
    return lookup.slot == L2Tags::kAbsent ? SectorMask{0} : tags_.present(lookup.slot);
  }
  void count_hits(Lookup& lookup, SectorMask hits, Sharing sharing);
  bool has_mshr_and_write_credit() const { return mshrs_.available() && write_credits_ > 0; }
  bool require_mshr_and_write_credit(Lookup& lookup) const;
  SectorMask widen(SectorMask sectors) const;
  /// The sectors that must be read for a write that goes straight to DRAM.
  SectorMask to_fill(const Request& write) const {
    return masked_writes_ ? SectorMask{0} : without(write.sectors, write.bytes.whole_sectors());
  }
  Time write_time(const Request& request) const {
    return write_turns(request.sectors, request.bytes) * write_sector_ticks_;
  }
  [[gnu::noinline]] void perform_atomic(const Request& request, Account& account, Cycle now);
  Sharing join_earlier_read(const Lookup& lookup);
  void count_served(const Lookup& lookup);
  static void count_write(const Lookup& lookup, SectorMask overwritten);
  Time occupy_data_port(Account& account, Time duration, Cycle now);
  LinkPath cross_link(Account& account, std::uint32_t to, Time ready, unsigned turns);
  void count_link_data(Account& account, std::uint32_t to, SectorMask sectors) const;
  void load_from_dram(const Lookup& lookup, SectorMask sectors, std::uint32_t id);
  DramRequest& send_to_dram(Line line, Account& account, Time departure);
  Request& send_to_home(const Lookup& lookup, std::uint32_t id, const LinkPath& path);
  Request& read_from_home(const Lookup& lookup, std::uint32_t id);

  MulticastGroup origin_of(const Lookup& lookup) const;
  void describe_requester(const Lookup& lookup, Requester& requester) const;
  Requester requester_of(const Lookup& lookup) const;
  void take_reply(const Reply& reply, Cycle now);
  void reply_when_valid(const Lookup& lookup);
  void reply_to(const Lookup& lookup) { reply_to(requester_of(lookup), lookup.now); }
  void reply_to(const Requester& requester, Cycle now);
  [[gnu::noinline]] void reply_to_held(const Requester& requester, Cycle now);

  const L2Config& config_;
  const std::uint8_t multicast_room_;  ///< How many reads may join one.
  const Cycle multicast_window_;
  const bool masked_writes_;
  const std::uint32_t run_lines_;  ///< Consecutive lines in one slice and one DRAM row.
  const Crossbar& crossbar_;
  const std::uint32_t index_;
  const std::uint32_t partition_;
  const Time read_sector_ticks_;
  const Time write_sector_ticks_;
  const Time link_sector_ticks_;
  const Time write_back_ticks_;
  const Time latency_;
  const policy::Choices& choices_;
  /// It is enabled and not perfect, and every policy is the default.
  const bool is_default_;
  const std::uint64_t host_ways_;  ///< A mask of the ways that the host's copies may take.
  std::unique_ptr<policy::CachePolicies> policies_;  ///< Null unless it caches by a policy.

  Cycle next_service_ = 0;
  bool skipped_tag_stage_ = false;  ///< The last request was a read that merged.
  bool link_has_turn_ = true;
  Cycle next_tag_update_ = kNever;  ///< The first invalidation or bulk transfer, which are rare.
  // One request may need several transfers, so these can dip a little below zero.
  std::int32_t write_credits_ = 0;
  std::int32_t link_credits_ = 0;
  AtomicUnit atomics_;
  Port data_port_;
  Port link_port_;
  Port write_back_port_;
  Pool<AwaitingFill> awaiting_fill_;
  Meter served_ = group().add_meters();
  Meter data_port_busy_ = group().add_meters();
  Meter atomics_busy_ = group().add_meters();
  Meter link_busy_ = group().add_meters();

  InputQueue from_sms_;
  InputQueue from_link_;
  Inbox<Reply> link_replies_;
  Inbox<Reply> dram_replies_;
  Inbox<Invalidation> invalidations_;
  Inbox<BulkTransfer> bulk_transfers_;

  L2Tags tags_;
  RefetchMonitor refetches_;
  /// A read of DRAM occupies an MSHR. A read over the link takes a link credit instead.
  MshrFile<Requester> mshrs_;
  RecentReads recent_reads_;
  ReadOrder remote_reads_;
};

}  // namespace gpusim
