#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "config/gpu_config.hpp"
#include "interconnect/request_sink.hpp"
#include "sim/inbox.hpp"
#include "sim/port.hpp"
#include "sm/backlog.hpp"
#include "sm/data_path.hpp"
#include "sm/decoded.hpp"
#include "sm/l1_cache.hpp"
#include "sm/pattern_cache.hpp"
#include "sm/prefetch_queue.hpp"
#include "sm/request_queue.hpp"

namespace gpusim {

/// Who made an access.
struct AccessOrigin {
  std::uint32_t instruction = 0;
  std::uint16_t warp = 0;
  std::uint8_t copy_group = 0;
};

/// What the load/store unit tells the rest of its SM.
class AccessListener {
 public:
  virtual ~AccessListener() = default;

  /// An access has passed the tag stage, so there is room for another in its scheduler's queue.
  virtual void left_queue(unsigned warp, Pipe pipe, Cycle now) = 0;
  /// An access is over as far as the SM is concerned. What it loaded can be used from `ready`.
  virtual void finished(const AccessOrigin& origin, Cycle ready, Cycle now) = 0;
  /// One more write is on its way to the L2.
  virtual void write_sent(unsigned warp) = 0;
  virtual void write_acknowledged(unsigned warp, Cycle now) = 0;
};

/// The way of global, local and texture accesses through an SM:
///
///     queue -> tag stage -> (miss: crossbar, and back) -> data path -> registers
///
/// The tag stage takes accesses in order, and one that cannot get a credit holds up the rest. A
/// warp's misses come back in order; hits, and other warps' misses, overtake them.
class LoadStoreUnit {
 public:
  struct Wiring {
    const Part& sm;
    std::uint16_t sm_index;
    const RequestSink& memory;
    AccessListener& listener;
    DataPath& data_path;
    PatternCache& patterns;
  };

  /// What a warp asks for. An address set is null if the trace lacks it.
  struct Issue {
    const Decoded& decoded;
    AccessOrigin origin;
    Cycle handed_over = 0;  ///< When its scheduler starts to pass it on.
    const LaneAddresses* addresses = nullptr;
    const LaneAddresses* copy_destination = nullptr;
  };

  LoadStoreUnit(const GpuConfig& gpu, const Wiring& wiring);

  /// Starts a kernel with an empty L1 in this much storage.
  void reset(std::uint64_t storage_bytes);

  void issue(const Issue& issue, Cycle now);
  void step(Cycle now);
  /// The next cycle in which step() may have something to do.
  Cycle wake() const { return wake_; }
  /// To be called as each window ends, since it does not wake for a request to leave. Returns when
  /// the next one will.
  Cycle send_requests_before(Cycle end);
  /// Takes in new replies, and returns the cycle of the first.
  Cycle collect(std::span<const std::uint32_t> senders);

  /// Has the host load the lines that the replies before `end` will fill.
  void prefetch_for(Cycle end) const;
  void list_memory(HotMemory& memory) const;

  Inbox<Reply>& replies() { return replies_; }
  /// When the last write was acknowledged.
  Cycle last_acknowledged() const { return last_acknowledged_; }
  void add_usage(ResourceUsage& usage) const;

 private:
  /// Marks the ticket of a read that bypasses the cache: the rest of it names the access.
  static constexpr std::uint32_t kUncached = 0x80000000;

  struct Access {
    const Decoded* decoded = nullptr;
    Cycle earliest = 0;
    AccessOrigin origin;
    unsigned lines_left = 0;  ///< Still to pass the tag stage.
    unsigned awaited = 0;     ///< Lines to come back.
    unsigned tag_cycles = 0;
    unsigned data_cycles = 0;
    unsigned conflicts = 0;  ///< Of those, how many are due to the banks.
    RequestKind kind = RequestKind::Read;
    CachePolicy policy = CachePolicy::Default;
  };
  using AccessId = Pool<Access>::Id;

  struct Policies {
    policy::CachePolicies cache;
    PrefetchQueue l1_prefetches;
    PrefetchQueue l2_prefetches;
    std::optional<Request> write_back;  ///< An evicted line that has yet to leave.
  };

  void queue_access(const Issue& issue, Access& access);
  [[gnu::noinline]] void queue_copy(LaneAddresses source, LaneAddresses destination,
                                    Access& access);
  void queue_lines(const LaneAddresses& addresses, Access& access);
  Line local_area(unsigned warp) const;

  void run_tag_stage(Cycle now);
  bool look_up(AccessId id, const LineAccess& line, Cycle now);
  bool store(const Access& access, const LineAccess& line, Cycle now);
  bool send_store(const Request& request, Cycle now);
  bool read_through_cache(AccessId id, const LineAccess& line, Cycle now);
  bool can_send(RequestKind kind) const;
  Request request_for(const Access& access, const LineAccess& line, std::uint32_t ticket) const;
  void send(const Request& request, Cycle now);
  void leave_tag_stage(AccessId id, Cycle now);
  Cycle tag_stage_free() const;

  Cycle reply_wake() const;
  void take_reply(const Reply& reply, Cycle now);
  void line_arrived(AccessId id, Cycle now);
  void finish(AccessId id, Cycle now);

  // load_store_policies.cpp
  void choose_policies();
  [[gnu::noinline]] bool look_up_by_policy(AccessId id, const LineAccess& line, Cycle now);
  bool read_past_cache(AccessId id, const LineAccess& line, Cycle now);
  bool read_by_policy(AccessId id, const LineAccess& line, Cycle now);
  bool store_by_policy(const Access& access, const LineAccess& line, Cycle now);
  void carry_out(const L1Cache::Plan& plan, const Request& request,
                 const policy::RequestView& view);
  void write_back(const L1Cache::Evicted& evicted, const Request& cause);
  bool send_write_back(Cycle now);
  void show_l2_prefetcher(const Request& miss);
  [[gnu::noinline]] void run_prefetchers(Cycle now);
  void prefetch_into_l1(Request request, Cycle now);

  Group& group() const { return *wiring_.sm.seat().group; }
  Counters& counters() const { return group().counters; }
  Counts<InstructionCount>& counts_of(const Access& access) const {
    return counters().instructions[access.origin.instruction];
  }

  const GpuConfig& gpu_;
  Wiring wiring_;
  const Time reply_sector_ticks_;
  std::unique_ptr<Policies> policies_;  ///< Null with the built-in ones.

  Cycle wake_ = kNever;
  Cycle tag_wake_ = kNever;
  Cycle data_room_ = 0;
  Cycle last_acknowledged_ = 0;
  std::optional<Cycle> translation_ready_;
  std::uint32_t loads_in_flight_ = 0;
  std::uint32_t read_credits_ = 0;
  std::uint32_t write_credits_ = 0;

  // In cycles.
  Port address_stage_;
  Port texture_stage_;
  Port tag_stage_;
  // In ticks, since its rate is fractional.
  Port reply_port_;

  Pool<Access> accesses_;
  Ring<AccessId> queue_;
  Ring<LineAccess> lines_;
  std::vector<PoolList> missing_;  ///< For each warp, its accesses that missed.
  RequestQueue requests_;
  Backlog data_backlog_;
  L1Cache cache_;
  Inbox<Reply> replies_;
};

}  // namespace gpusim
