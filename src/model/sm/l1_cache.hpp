#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "cache/mshr.hpp"
#include "cache/refetch_monitor.hpp"
#include "policy/cache_policies.hpp"
#include "rules/coalescing.hpp"
#include "sim/inbox.hpp"
#include "sm/access_listener.hpp"
#include "sm/l1_tags.hpp"
#include "sm/prefetch_queue.hpp"
#include "sm/request_queue.hpp"

namespace gpusim {

/// An SM's L1 data cache: the tag stage, the MSHRs, and the SM's ports to and from the crossbar.
/// By default it is write-through, and replaces the least recently used line. l1_policies.cpp has
/// the steps at which the tag stage consults other policies, and the prefetchers.
class L1Cache {
 public:
  struct Wiring {
    GpuPart& sm;
    std::uint16_t sm_index;
    const RequestSink& memory;
    AccessListener& listener;
    const SmClock& clock;
  };

  /// One line of a warp's access.
  struct Transaction {
    const Decoded& decoded;
    Account& account;
    const AccessOrigin& origin;
    const LineAccess& line;
    std::uint32_t access_id;  ///< The LSU's number for the access, which take_reply() gives back.
    Cycle arrival = 0;        ///< When it could first enter the tag stage.
  };

  enum class Outcome : std::uint8_t {
    Done,     ///< A hit, or a write, for which the warp does not wait.
    Pending,  ///< Its data will come with a reply.
    Stalled,  ///< No MSHR, credit or queue entry is free, and nothing has changed.
  };

  L1Cache(const GpuConfig& gpu, const Wiring& wiring);

  void reset();
  /// Starts afresh in this much storage, when the SM has no warp.
  void reconfigure(std::uint64_t storage_bytes);
  /// The L1s are not coherent, so a kernel must not see what they held before it could start.
  void invalidate() { tags_.invalidate_all(); }
  /// Says which block a warp slot now holds, for policies to see in its requests.
  void note_block(unsigned warp, std::uint64_t block) {
    if (!blocks_.empty()) {
      blocks_[warp] = static_cast<std::uint32_t>(block);
    }
  }
  std::uint32_t block_of(unsigned warp) const { return blocks_.empty() ? 0 : blocks_[warp]; }
  /// Whether a prefetch or a write-back of a launch has yet to be sent.
  bool holds_work_of(LaunchId launch) const;

  /// The tag stage. A miss in a set whose ways are all reserved bypasses the cache, and does not
  /// stall.
  Outcome access(const Transaction& transaction, Cycle now);
  /// Says that the last line of an access has passed the tag stage, which it keeps for `cycles`.
  void end_access(Account& account, Cycle cycles, Cycle now);
  Cycle tag_stage_free() const { return tag_port_.free_at(); }

  /// Issues prefetches with what the accesses of this cycle left unused. Returns the next cycle in
  /// which one could issue, or kNever if a reply or a departure must come first.
  Cycle run_prefetchers(Cycle now) { return policies_ ? issue_prefetches(now) : kNever; }

  /// Passes on a request of the TMA, which is not cached. A read's id comes back through
  /// AccessListener::bulk_data_arrived(). Returns false if it must wait for a credit or for room.
  bool send_for_tma(const Request& request, Cycle now);

  RequestQueue& requests() { return requests_; }
  /// When a request next leaves, if that could end a stall; otherwise kNever.
  Cycle awaited_departure() const {
    return requests_.full() || policies_ ? requests_.next_departure() : kNever;
  }

  Inbox<Reply>& replies() { return replies_; }
  Cycle next_reply() const {
    return std::max(wiring_.clock.own(replies_.first_arrival()),
                    kSmClock.cycle_of(reply_port_.free_at()));
  }
  /// Takes the next reply, and calls `arrived` with the access_id of each transaction it completes.
  template <typename Arrived>
  void take_reply(Cycle now, Arrived arrived) {
    const Reply reply = replies_.take();
    --account(reply.launch).in_flight;
    if (!returns_data(reply.kind)) {
      take_acknowledgement(reply, now);
      return;
    }
    receive_data(reply, now);
    if ((reply.id & kForTma) == kForTma) {
      wiring_.listener.bulk_data_arrived(reply.id & ~kForTma, reply.sectors, now);
      return;
    }
    end_miss(reply, now);
    if ((reply.id & kUncached) != 0) {
      arrived(reply.id & ~kUncached);
    } else {
      tags_.fill(reply.id, reply.sectors);
      mshrs_.fill(tags_[reply.id].mshr_targets, reply.sectors, arrived);
    }
  }

  Cycle tag_stage_busy(const Account& account) const { return tag_stage_busy_.read(account); }
  void add_usage(const Account& account, ResourceUsage& usage) const;

  // host_prefetch.cpp
  void host_prefetch_set(Line line) const;
  template <typename VisitWarp, typename VisitAccess>
  void host_prefetch_for_replies(Cycle end, VisitWarp visit_writer, VisitAccess visit_access) const;
  void list_working_set(WorkingSet& memory) const;

 private:
  using Slot = SetDirectory::Slot;
  static constexpr Slot kAbsent = SetDirectory::kAbsent;

  /// A read's id is the slot that it fills or, with this bit, the access that takes its data.
  static constexpr std::uint32_t kUncached = 0x80000000;
  static constexpr std::uint32_t kForTma = kUncached | 0x40000000;  ///< With the TMA's copy.

  /// Where a line is, or which way it would replace.
  struct Probe {
    SetDirectory::Place place;
    Slot slot = kAbsent;  ///< Absent if the line is not to be kept, or every way is reserved.
    bool found = false;
    bool allocates = false;  ///< It is absent, and the access would have it kept.
    bool bypasses = false;   ///< A policy has overruled that.
    SectorMask valid = 0;
    SectorMask present = 0;  ///< Valid or pending.
  };

  struct Policies {
    policy::CachePolicies cache;
    PrefetchQueue l1_prefetches;
    PrefetchQueue l2_prefetches;
    std::optional<Request> write_back;  ///< An evicted dirty line that has yet to leave.
  };

  Outcome read(const Transaction& transaction, Cycle now);
  Outcome write(const Transaction& transaction, Cycle now);
  Outcome send_uncached(const Transaction& transaction, Cycle now);
  Probe probe(Line line, bool may_allocate);
  void allocate(const Probe& probe);
  void watch_fill(const Probe& probe, const Transaction& transaction);

  Request request_for(const Transaction& transaction, std::uint32_t id) const;
  bool can_send(RequestKind kind) const;
  void send(const Request& request, Cycle now);
  bool send_write(const Request& request, Cycle now);
  void send_fetch(const Request& request, Cycle now);
  void take_acknowledgement(const Reply& reply, Cycle now);
  void receive_data(const Reply& reply, Cycle now);
  void end_miss(const Reply& reply, Cycle now);

  // l1_policies.cpp
  void choose_policies();
  policy::RequestView view_of(const Request& request, Cycle arrival) const;
  policy::RequestView view_of(const Transaction& transaction) const;
  [[gnu::noinline]] Probe steer(Probe probe, const policy::RequestView& view) const;
  [[gnu::noinline]] policy::WriteAction write_action(const Transaction& transaction) const;
  [[gnu::noinline]] void tell_of_read(const Probe& probe, const Transaction& transaction);
  [[gnu::noinline]] void tell_of_write(const Probe& probe, const Transaction& transaction);
  void tell_cache_policies(const Probe& probe, const Request& request,
                           const policy::RequestView& view);
  SectorMask take_prefetched(const Probe& probe, SectorMask sectors);
  [[gnu::noinline]] void train_l2_prefetcher(const Request& miss, Cycle arrival);
  void queue_write_back(Slot victim, const Request& cause);
  [[gnu::noinline]] bool send_write_back(Cycle now);
  [[gnu::noinline]] Cycle issue_prefetches(Cycle now);
  void prefetch_into_l1(Request request, Cycle now);

  Account& account(unsigned launch) const { return wiring_.sm.account(launch); }

  const GpuConfig& gpu_;
  Wiring wiring_;
  const Time reply_sector_ticks_;
  std::unique_ptr<Policies> policies_;  ///< Null if every policy is the default.
  std::vector<std::uint32_t> blocks_;   ///< For each warp slot. Empty if no level has a policy.

  std::uint32_t write_credits_ = 0;
  Port tag_port_;    ///< In cycles.
  Port reply_port_;  ///< In ticks, since its rate is fractional.
  Meter tag_stage_busy_ = wiring_.sm.group().add_meters();
  Meter reply_port_busy_ = wiring_.sm.group().add_meters();
  L1Tags tags_;
  MshrFile<std::uint32_t> mshrs_;
  RequestQueue requests_;
  Inbox<Reply> replies_;
  RefetchMonitor refetches_;
};

}  // namespace gpusim
