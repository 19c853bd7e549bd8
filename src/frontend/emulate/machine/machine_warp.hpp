// Executes one warp's machine code, and writes each instruction to the trace.
#pragma once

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

  const MachineLaunch launch_;
  BlockState& block_ = launch_.block;
  ThreadSpace space_;
  sass::Warp registers_;
  WarpId id_;
  LaneMask threads_;
  LaneGroups groups_;
  unsigned fruitless_turns_ = 0;
  bool has_long_turn_ = false;  ///< Some of the lanes that have yielded are not polling.
  Word turn_start_ = 0;
  Word warp_instructions_ = 0;
  Arrival arrival_;
};

}  // namespace gpusim::ptx
