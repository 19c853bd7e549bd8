#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "interconnect/cluster_switch.hpp"
#include "sm/load_store_unit.hpp"
#include "sm/mbarriers.hpp"
#include "sm/tma.hpp"
#include "sm/warp.hpp"
#include "sm/wgmma_unit.hpp"

namespace gpusim {

/// What Hopper adds to an SM: the TMA, the tensor cores' queues of wgmma, mbarriers, setmaxnreg and
/// the port to the other SMs of a cluster. Their work goes on after its instruction has issued, and
/// a warp that must wait for some is suspended here.
///
/// async_units.cpp has what stays within a block, async_cluster.cpp what passes between blocks, and
/// async_deadlock.cpp the description of a wait that can never end.
class AsyncUnits final : private Tma::Listener {
 public:
  /// The rest of the SM.
  class Core : public AccessListener {
   public:
    virtual Scoreboard scoreboard_of(const Warp& warp) = 0;
    /// A suspended warp moves on to its next instruction.
    virtual void go_on(Warp& warp, Cycle now) = 0;
    /// Something that a warp started has ended, as `end` says.
    virtual void async_work_ended(Warp& warp, const Wait& end, Cycle now) = 0;
  };

  struct Wiring {
    L1Cache::Wiring sm;
    Core& core;
    std::vector<Warp>& warps;
    LoadStoreUnit& load_store;
    DataPath& data_path;
    PatternCache& patterns;
    Inbox<ClusterMessage>* cluster_switch;
  };

  /// One execution of an instruction that has an active lane.
  struct Issue {
    Warp& warp;
    const Decoded& decoded;
    AccessOrigin origin;
    Account& account;
    Counts<InstructionCount>& counts;
    Cycle now;
  };

  AsyncUnits(const GpuConfig& gpu, const Wiring& wiring);

  void reset();
  Inbox<ClusterMessage>& messages() { return messages_; }

  /// For each block of a launch that is_async. `warps` are their slots, and last as long as it
  /// does.
  [[gnu::noinline]] void start_block(std::span<const std::uint16_t> warps,
                                     const SmCommand& command);
  /// The warp has issued its last instruction.
  [[gnu::noinline]] void end_warp(Warp& warp, Cycle now);
  void end_block(std::uint16_t slot) { blocks_[slot].cluster = nullptr; }

  [[gnu::noinline]] void execute(const Issue& issue, std::span<const LaneAddresses> sets);
  /// Follows execute(), once the warp's stream has moved on. Core::go_on() ends it, maybe at once.
  [[gnu::noinline]] void suspend(Warp& warp, Cycle now);
  void step(Cycle now);
  /// The next cycle in which step() may have something to do.
  Cycle wake() const;
  Cycle products_end(unsigned scheduler) const { return tensor_cores_[scheduler].busy_until(); }

  void bulk_data_arrived(Tma::CopyId copy, SectorMask sectors, Cycle now);
  void cp_async_finished(const AccessOrigin& copy, Cycle ready, Cycle now) {
    if (!deferred_arrivals_.empty()) {
      make_deferred_arrivals(copy, ready, now);
    }
  }

  /// For a deadlock: what the warp waits for here, with the instruction that waits.
  std::vector<std::pair<std::uint32_t, std::string>> waits_of(const Warp& warp) const;
  void add_usage(const Account& account, ResourceUsage& usage) const;
  void list_working_set(WorkingSet& memory) const;

 private:
  struct Block {
    const ClusterPlacement* cluster = nullptr;
    std::uint8_t rank = 0;
    LaunchId launch = 0;
    std::span<const std::uint16_t> warps;
    ClusterBarrier barrier;
    Mbarriers mbarriers;
    std::uint32_t free_registers = 0;  ///< Given up by its warps, for each thread of one warp.
  };

  /// An arrival at an mbarrier that waits for its warp's earlier cp.async.
  struct DeferredArrival {
    AccessOrigin origin;
    ClusterAddress address = 0;
    MbarrierAction action;
    std::uint8_t epoch = 0;
    std::uint16_t copies = 0;
  };

  /// A warp's access to other blocks' shared memory.
  struct RemoteAccess {
    AccessOrigin origin;
    std::uint32_t requests = 1;  ///< Unanswered, and one more until all have been sent.
  };

  // async_units.cpp
  bool try_to_go_on(Warp& warp, Cycle now);
  bool is_satisfied(const Warp& warp, const Decoded& decoded) const;
  std::span<const std::uint16_t> warpgroup_of(const Warp& warp) const;
  [[gnu::noinline]] void resume_warps(Cycle now);
  static AccessOrigin start_work(const Issue& issue);
  void end_work(const AccessOrigin& origin, Cycle when, Stall reason, Cycle now);
  [[gnu::noinline]] void take_messages(Cycle now);
  [[gnu::noinline]] void end_products(Cycle now);
  void start_product(const Issue& issue, const WarpgroupMma& product);
  void start_bulk_copy(const Issue& issue, const BulkCopy& arguments);
  Cycle fetch_tensor_map(Residency& kernel, std::uint32_t map, Cycle now) const;
  [[gnu::noinline]] void copied(const Tma::Copy& copy, Cycle when, Cycle now) override;
  void access_mbarriers(const Issue& issue, const LaneAddresses& addresses,
                        const LaneAddresses& actions);
  void wait_at_mbarrier(const Issue& issue, std::uint32_t offset, std::uint32_t parity, Cycle done);
  void end_wait(const AccessOrigin& origin, Cycle when, Cycle now);
  void act_on_own_mbarrier(std::uint16_t block, std::uint32_t offset, const MbarrierAction& action,
                           Cycle when, Cycle now);
  [[gnu::noinline]] void make_deferred_arrivals(const AccessOrigin& copy, Cycle ready, Cycle now);

  // async_cluster.cpp
  void send_to_rank(std::uint16_t slot, unsigned rank, ClusterMessage message, Cycle departure,
                    Cycle now);
  void post_to_switch(const ClusterMessage& message, Cycle departure);
  std::optional<std::uint16_t> receiver_of(const ClusterMessage& message) const;
  void receive_from_block(const ClusterMessage& message, Cycle now);
  Cycle serve_message(std::optional<std::uint16_t> slot, const ClusterMessage& message, Cycle start,
                      Cycle now);
  void take_reply_from_block(ClusterMessage::Kind kind, std::uint32_t id, Cycle now);
  void access_other_blocks(const Issue& issue, std::span<const LaneAddresses> sets);
  ClusterMessage request_to_block(const Issue& issue, std::span<const LaneAddresses> sets,
                                  LaneMask lanes) const;
  void finish_remote_request(std::uint32_t id, Cycle now);
  void act_on_mbarrier(const Warp& warp, ClusterAddress address, const MbarrierAction& action,
                       Cycle when, Cycle now);
  [[gnu::noinline]] void send_to_block(const Tma::Copy& copy, Tma::CopyId id, std::uint32_t bytes,
                                       Cycle now) override;
  [[gnu::noinline]] void multicast(const Tma::Copy& copy, std::uint32_t bytes, Cycle now) override;
  void complete_load(const Tma::Copy& copy, Cycle when, Cycle now);
  void announce_cluster_phases(const Warp& warp, Cycle now);

  Account& account(unsigned launch) const { return wiring_.sm.sm.account(launch); }

  const GpuConfig& gpu_;
  Wiring wiring_;
  Core& core_ = wiring_.core;
  std::vector<Warp>& warps_ = wiring_.warps;
  DataPath& data_path_ = wiring_.data_path;
  const SmClock& clock_ = wiring_.sm.clock;

  Tma tma_;
  Port mbarrier_unit_;
  Cycle next_product_end_ = kNever;       ///< Of any tensor core.
  std::vector<WgmmaUnit> tensor_cores_;   ///< By scheduler.
  std::vector<Block> blocks_;             ///< By slot.
  std::vector<std::uint16_t> suspended_;  ///< Warps, in the order in which they stopped.
  std::vector<DeferredArrival> deferred_arrivals_;
  Pool<RemoteAccess> remote_accesses_;
  std::uint32_t remote_requests_ = 0;
  Inbox<ClusterMessage> messages_;
};

}  // namespace gpusim
