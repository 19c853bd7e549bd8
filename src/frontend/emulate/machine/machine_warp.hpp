// Executes one warp's machine code, and writes each instruction to the trace.
#pragma once

#include <map>

#include "emulate/grid/block_runner.hpp"
#include "emulate/machine/lane_groups.hpp"
#include "emulate/machine/thread_space.hpp"

namespace gpusim::ptx {

class MachineWarp final : public WarpExecutor {
 public:
  MachineWarp(const MachineLaunch& launch, unsigned number);

  void start() override;
  Pause run() override;
  const Arrival& arrival() const override { return arrival_; }
  void release(const Arrival& total) override;
  std::optional<Blockage> blockage() override;
  Word reluctance() override;
  void give_up() override;
  [[noreturn]] void fail_waiting(const Fault& fault) const override;

 private:
  using GroupState = LaneGroup::State;

  std::optional<Pause> step();
  std::optional<Pause> unblock();
  void run_group(LaneGroup group);
  void run_straight(LaneGroup& group);
  bool steer(const sass::Op& op, LaneGroup& group);
  bool transfer(const sass::Op& op, LaneGroup& group);
  bool leave(const sass::Op& op, LaneGroup& group);
  void leave_region(const sass::Op& op, LaneMask lanes);
  void leave_regions();
  bool end_region(const sass::Op& op, LaneGroup& group);
  void wait_for_members(const sass::Op& op, const LaneGroup& group, LaneMask lanes);
  void resume(const std::vector<LaneGroup>& gathered);
  std::uint32_t execute_collective(const std::vector<LaneGroup>& groups);
  LaneGroup follow(const sass::Op& op, LaneMask lanes, Address target);
  bool yields(std::uint32_t length);
  void call_outside(Address target, LaneMask lanes);
  std::string unknown_instruction(std::uint32_t place) const;
  void arrive();
  void write_run(std::uint32_t first, std::uint32_t end, LaneMask lanes);
  void issue(std::uint32_t place, LaneMask lanes);
  void count(Word instructions, LaneMask lanes);
  void finish();

  // In asynchronous.cpp.
  bool run_asynchronous(LaneGroup& group);
  bool wake_blocked();
  bool must_wait(const LaneGroup& group);
  LaneMask waiting_lanes(const sass::LaneSets& sets, LaneMask lanes);
  std::optional<unsigned> lagging_warp(const Instruction& wait) const;
  void execute_asynchronous(const LaneGroup& group);
  void move_on();
  void write_arguments(std::span<const AccessRecord> sets);
  void copy_in_bulk(const sass::Op& op);
  void multiply_in_warpgroup(const sass::Op& op);
  void look_at_mbarriers(const sass::Op& op);
  void change_mbarriers(const sass::Op& op);
  void store_asynchronously(const sass::Op& op, unsigned bytes);
  Word reluctance_of(const LaneGroup& blocked);
  std::optional<LaneGroup> readiest_blocked();
  Blockage describe_wait(const LaneGroup& group);

  const MachineLaunch launch_;
  BlockState& block_ = launch_.block;
  ThreadSpace space_;
  sass::Warp registers_;
  WarpId id_;
  LaneMask threads_;
  LaneGroups groups_;
  unsigned fruitless_turns_ = 0;
  bool has_long_turn_ = false;  ///< Some of the lanes that have yielded are not polling.
  /// Blocked lanes keep the others from running, until no warp can go on. The trace then does not
  /// depend on whether a wait had to block.
  bool is_held_ = false;
  Word turn_start_ = 0;
  Word warp_instructions_ = 0;
  Word failed_looks_ = 0;   ///< At mbarriers, since the warp last passed or signalled any barrier.
  Word cluster_phase_ = 0;  ///< In which it last arrived at the cluster's barrier.
  std::map<std::uint32_t, bool> spins_;  ///< What only_spins() has said of each place.
  Arrival arrival_;
};

}  // namespace gpusim::ptx
