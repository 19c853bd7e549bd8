#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "sim/port_queue.hpp"
#include "sm/data_path.hpp"
#include "sm/l1_cache.hpp"
#include "sm/pattern_cache.hpp"

namespace gpusim {

/// The load/store unit (LSU), which takes global, local and texture accesses through an SM:
///
///     coalescer -> queue -> L1 tag stage -> (miss: crossbar, and back) -> data path -> registers
///
/// Accesses pass the tag stage in order, so one that stalls there blocks the rest. A warp's misses
/// complete in order; hits, and other warps' misses, overtake them.
class LoadStoreUnit {
 public:
  /// A memory instruction as it issues. An address set is null if the trace lacks it.
  struct Issue {
    const Decoded& decoded;
    Account& account;
    AccessOrigin origin;
    Cycle operands_sent = 0;  ///< When its scheduler starts to pass its operands on.
    const LaneAddresses* addresses = nullptr;
    const LaneAddresses* copy_destination = nullptr;
  };

  LoadStoreUnit(const GpuConfig& gpu, const L1Cache::Wiring& wiring, DataPath& data_path,
                PatternCache& patterns);

  void reset();
  /// The next access takes this much longer, to translate its address, and holds up the rest.
  void delay_next_access(Cycle latency) { first_access_latency_ = latency; }
  /// When an access that starts at `start` has its address translated.
  Cycle translate(Cycle start) {
    if (first_access_latency_) {
      translation_ready_ = start + *first_access_latency_;
      first_access_latency_.reset();
    }
    return std::max(start, translation_ready_);
  }

  void issue(const Issue& issue, Cycle now);
  void step(Cycle now);
  /// The next cycle in which step() may have something to do.
  Cycle wake() const { return wake_; }
  /// The unit does not wake for each request that leaves, so this must be called as each window
  /// ends. Returns when the next request will leave.
  Cycle send_requests_before(Cycle end);
  /// Takes in new replies, and returns the cycle of the first.
  Cycle collect(std::span<const std::uint32_t> senders);

  Inbox<Reply>& replies() { return l1_.replies(); }
  L1Cache& l1() { return l1_; }
  const L1Cache& l1() const { return l1_; }
  void add_usage(const Account& account, ResourceUsage& usage) const;
  void list_working_set(WorkingSet& memory) const;
  /// Visits the warps that the replies before `end` are for, and says whether each may wake.
  template <typename Visit>
  void host_prefetch_for_replies(Cycle end, Visit visit_warp) const;

 private:
  struct Access {
    const Decoded* decoded = nullptr;
    Cycle earliest = 0;  ///< When it can reach the tag stage.
    AccessOrigin origin;
    unsigned lines_left = 0;     ///< Still to pass the tag stage.
    unsigned lines_pending = 0;  ///< Still to come back from the L2.
    unsigned tag_cycles = 0;
    unsigned data_cycles = 0;
    unsigned conflicts = 0;  ///< How many of the data cycles are due to bank conflicts.
  };
  using AccessId = Pool<Access>::Id;

  void coalesce_access(const Issue& issue, Access& access);
  [[gnu::noinline]] void coalesce_copy(LaneAddresses source, LaneAddresses destination,
                                       Access& access);
  void queue_lines(const LaneAddresses& addresses, Access& access);
  Line local_line(unsigned warp, Line in_warp) const;

  Cycle next_tag_cycle() const;
  void run_tag_stage(Cycle now);
  void leave_tag_stage(AccessId id, Cycle now);
  void line_arrived(AccessId id, Cycle now);
  Cycle finish(AccessId id, Cycle now);

  // host_prefetch.cpp
  void host_prefetch_queued_line() const;
  void host_prefetch_later_line() const;

  Account& account_of(const Access& access) const {
    return wiring_.sm.account(access.origin.launch);
  }
  Counts<InstructionCount>& counts_of(const Access& access) const {
    return account_of(access).instructions[access.origin.instruction];
  }

  const GpuConfig& gpu_;
  L1Cache::Wiring wiring_;
  DataPath& data_path_;
  PatternCache& patterns_;

  Cycle wake_ = kNever;
  Cycle tag_wake_ = kNever;
  Cycle data_queue_free_ = 0;
  std::optional<Cycle> first_access_latency_;
  Cycle translation_ready_ = 0;
  std::uint32_t accesses_missing_ = 0;
  Port address_stage_;
  Port texture_stage_;
  Meter address_stage_busy_ = wiring_.sm.group().add_meters();
  Meter texture_stage_busy_ = wiring_.sm.group().add_meters();

  Pool<Access> accesses_;
  Ring<AccessId> queue_;
  Ring<LineAccess> lines_;        ///< Those of all the queued accesses, in order.
  std::vector<PoolList> misses_;  ///< For each warp, its accesses that wait for the L2.
  PortQueue data_queue_;  ///< Of hits. Misses whose data has come do not hold up the tag stage.
  L1Cache l1_;
};

}  // namespace gpusim
