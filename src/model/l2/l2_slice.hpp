#pragma once

#include <cstdint>
#include <memory>

#include "interconnect/crossbar.hpp"
#include "l2/l2_cache.hpp"
#include "l2/multicast.hpp"

namespace gpusim {

/// One slice of the L2. An SM always asks a slice of its own partition. If the line's home is in
/// the other, the slice fetches it over the link and keeps a copy, and passes writes and atomics
/// on.
///
/// It serves one request a cycle, the older of the two at the heads of its queues from the SMs and
/// from the link. A request that cannot have a way or a credit holds up its own queue only.
class L2Slice final : public Part {
 public:
  L2Slice(Seat seat, const GpuConfig& gpu, const Crossbar& crossbar, std::uint32_t index);

  void start_kernel(bool keep_contents);
  /// Between kernels: a line whose home this is has passed through, and stays, clean.
  void preload(Line line);
  Crossbar::SliceInboxes inboxes();
  void list_memory(HotMemory& memory) const override;
  void add_usage(ResourceUsage& usage) const override;

 private:
  // A ticket is a slot of the cache, or one of these.
  static constexpr std::uint32_t kRelayed = 0x80000000;  ///< With the Asker to pass it on to.
  static constexpr std::uint32_t kNobodyWaits = L2Cache::kAbsent;

  /// By how many messages the two steps of looking ahead lead.
  static constexpr std::ptrdiff_t kFarAhead = 5;
  static constexpr std::ptrdiff_t kNearAhead = 2;

  /// Whom to answer, and for what.
  struct Asker {
    Line line = 0;
    Reply reply;
    SharedRead read;  ///< Names the SM, whatever the kind of request.
    SectorMask awaited = 0;
    bool over_link = false;
    bool merged = false;
  };

  /// A request at the head of its queue, with where its line would be.
  struct Visit {
    const Request& request;
    Asker asker;
    bool copy = false;  ///< The line's home is the other partition.
    L2Cache::Place place;
    L2Cache::Slot slot = L2Cache::kAbsent;
    Cycle arrival = 0;
    Cycle now = 0;
  };

  Cycle step(Cycle now) override;
  Cycle run(Cycle first, Cycle end) override;
  Cycle collect(std::span<const std::uint32_t> senders) override;
  void find_set(Request& request) const;
  Cycle next_arrival_after(Cycle now) const;

  // Each of these returns false, having changed nothing, if the request must wait.
  bool serve_either(Cycle now);
  bool serve(const Request& request, bool over_link, Cycle arrival, Cycle now);
  bool serve_cached(Visit& visit);
  bool serve_uncached(const Request& request, const Asker& asker, Cycle now);
  bool read(Visit& visit);
  bool write(Visit& visit);
  bool update(Visit& visit);
  bool pass_on(Visit& visit);
  bool fetch_missing(Visit& visit);
  bool take_slot(Visit& visit);

  // l2_look_ahead.cpp
  void look_at_heads();
  void look_far(Request* request);
  void look_near(const Request* request);
  void look_far(const Reply* reply);
  void look_near(const Reply* reply);
  template <typename Message>
  Message take_from(Inbox<Message>& queue) {
    const Message message = queue.take();
    look_far(queue.ahead(kFarAhead - 1));
    look_near(queue.ahead(kNearAhead - 1));
    return message;
  }

  // l2_policies.cpp
  void choose_policies();
  [[gnu::noinline]] bool serve_specially(Visit& visit);
  bool serve_perfectly(Visit& visit);
  bool serve_by_policy(Visit& visit);
  bool bypass(Visit& visit, const policy::RequestView& view);
  void serve_prefetch(Visit& visit, const policy::RequestView& view);
  void count_use_of_prefetches(const Visit& visit, SectorMask present);
  void apply_write_policy(const Visit& visit, const policy::RequestView& view);
  [[gnu::noinline]] L2Cache::Slot victim_by_policy(const Visit& visit) const;

  void locate(Visit& visit);
  SectorMask present_for(const Visit& visit) const {
    return visit.slot == L2Cache::kAbsent ? SectorMask{0} : cache_.present(visit.slot);
  }
  void count_hits(Visit& visit, SectorMask hits, bool merged);
  bool dram_has_room() const { return read_credits_ > 0 && write_credits_ > 0; }
  SectorMask widen(SectorMask sectors) const;
  Time write_time(const Request& request) const {
    return write_turns(request.sectors, request.bytes) * write_sector_ticks_;
  }
  [[gnu::noinline]] Time atomic_time(const Request& request, Cycle now);
  bool joins_earlier_read(const Visit& visit);
  void count_served(const Request& request, const Asker& asker);
  void tidy(const Visit& visit);
  void do_chore(const L2Cache::Chore& chore, Cycle now);
  void load_from_dram(const Request& request, SectorMask sectors, std::uint32_t ticket, Cycle now);
  void ask_dram(DramRequest request, Time departure);
  void ask_home(Request request, std::uint32_t ticket, Time duration, Cycle now);

  void take_reply(const Reply& reply, Cycle now);
  void answer_when_valid(const Visit& visit);
  void answer(const Asker& asker, Cycle now);

  const L2Config& config_;
  const CrossbarConfig& crossbar_config_;
  const bool masked_writes_;
  const Crossbar& crossbar_;
  const std::uint32_t index_;
  const std::uint32_t partition_;
  const Time read_sector_ticks_;
  const Time write_sector_ticks_;
  const Time link_sector_ticks_;
  const Time write_back_ticks_;
  const policy::Choices& choices_;
  /// It keeps data, by the built-in policies.
  const bool plain_;
  std::unique_ptr<policy::CachePolicies> policies_;  ///< Null with the built-in ones.

  Cycle next_service_ = 0;
  // One request may need several transfers, so these can dip a little below zero.
  std::int32_t read_credits_ = 0;
  std::int32_t write_credits_ = 0;
  std::int32_t link_credits_ = 0;
  std::uint64_t served_ = 0;
  Line last_atomic_line_ = 0;
  Time last_atomic_done_ = 0;
  Port data_port_;
  Port link_port_;
  Port write_back_port_;

  Inbox<Request> from_sms_;
  Inbox<Request> from_link_;
  Inbox<Reply> link_replies_;
  Inbox<Reply> dram_replies_;

  L2Cache cache_;
  Pool<Asker> askers_;
  RecentReads recent_reads_;
};

}  // namespace gpusim
