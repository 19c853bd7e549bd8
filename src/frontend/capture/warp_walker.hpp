// Rebuilds a warp's whole instruction stream from its records, by walking the kernel's code as the
// hardware does: lanes move in groups, which part at branches and meet again at BSYNC.
//
// Execution says which way each lane goes, but the records overrule it: a lane never takes a way
// from which its next record cannot be reached. Where its way is unknown, it takes the shortest.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "capture/barrier_arrivals.hpp"
#include "capture/hopper_writer.hpp"
#include "capture/mbarrier_looks.hpp"
#include "capture/pending_records.hpp"
#include "capture/polling.hpp"
#include "capture/routes.hpp"
#include "capture/slice_executor.hpp"
#include "capture/step_writer.hpp"

namespace gpusim::capture {

/// What a kernel's walks could not find out.
struct Doubts {
  /// How often an unknown value left a choice of ways, by the instruction at which it arose.
  std::map<std::uint32_t, std::uint64_t> choices;
  /// How often execution contradicted the records, and how many choices that left.
  std::uint64_t contradictions = 0;
  std::uint64_t choices_astray = 0;
  std::set<std::uint32_t> guessed_branches;  ///< Where the choices of both kinds were.
  /// How often no path led to a record, so that its lanes were moved straight to it.
  std::uint64_t resyncs = 0;
  /// By instruction, the executions whose guard or address is assumed.
  std::map<std::uint32_t, std::uint64_t> assumed_accesses;
  bool cut_polls = false;
};

class WarpWalker {
 public:
  /// No warp ran more than `most_instructions`.
  WarpWalker(const SlicedCode& code, const std::vector<Site>& sites, SliceExecutor& executor,
             StepWriter& writer, HopperWriter& hopper, BarrierArrivals& arrivals,
             std::uint64_t most_instructions);

  /// Writes one warp, with every record but those that repeat a poll.
  void walk(WarpId warp, std::span<const Record> records);

  const Doubts& doubts() const { return doubts_; }

 private:
  struct Group {
    enum class State : std::uint8_t { Running, AwaitsRegion, AwaitsLanes, Lost };

    LaneMask lanes = 0;
    std::uint32_t place = 0;
    State state = State::Running;
    CallStack stack;
    /// For each convergence barrier, which of the warp's BSSYs set it last.
    std::array<std::uint32_t, Flow::kRegionCount> regions{};
    /// While it waits to reconverge. Groups in the innermost region, with the highest depth, resume
    /// first.
    std::uint64_t depth = 0;
  };

  bool is_at_look(const Group& group) const;
  void run(Group group);
  void execute(Group& group);
  void execute_look(Group& group);
  void execute_hopper(std::uint32_t place, LaneMask lanes);
  void execute_recorded(Group& group);
  void execute_guarded(Group& group);
  const Record* record_due(const Group& group, const Outcome& outcome);
  void consume(Group& group, const Record& record, LaneMask due);
  LaneMask bound_for(std::uint32_t place, LaneMask lanes);
  void write(const Record& record);
  void reach(const Record& record);
  void execute_unrecorded(std::uint32_t place, LaneMask lanes);
  void execute_arrival(std::uint32_t place, LaneMask lanes);
  void execute_transfer(Group& group);
  void route(const Group& group, const LaneTarget& target, const Outcome& outcome);
  void narrow_by_arrivals(const Group& group, const Record& next);
  void contradict(LaneMask lanes);
  void follow(Group& group, const Edge& edge);
  void split_off(Group& group, LaneMask lanes, Group::State state);
  void emit(std::uint32_t first, std::uint32_t count, LaneMask mask);

  bool wake_at_record();
  bool wake_at_region_end();
  void resync();
  void merge_into(std::size_t index);

  const SlicedCode& code_;
  const Listing& listing_;
  const std::vector<Site>& sites_;
  SliceExecutor& executor_;
  StepWriter& writer_;
  HopperWriter& hopper_;
  BarrierArrivals& arrivals_;
  /// For each instruction, the next one (or itself) that needs more than advancing the PC.
  std::vector<std::uint32_t> next_stop_;
  Routes routes_;
  PollingFilter polling_;
  /// A longer stretch with no record shows that some value is wrong.
  std::uint64_t longest_silence_;
  Doubts doubts_;

  PendingRecords pending_;
  MbarrierLooks looks_;
  std::vector<Group> groups_;
  std::uint32_t regions_begun_ = 0;
  LaneMask live_ = 0;
  /// The lanes whose values the records contradicted, until they reach their next record.
  LaneMask astray_ = 0;
  std::uint64_t silence_ = 0;  ///< Instructions since the last record.
  std::vector<LaneMask> lanes_by_edge_;
  std::vector<Routes::Distance> distances_;
};

}  // namespace gpusim::capture
