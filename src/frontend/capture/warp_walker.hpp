// Rebuilds a warp's whole instruction stream from its records, by walking the kernel's code as the
// hardware does: lanes move in groups, which part at branches and meet again at BSYNC.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "capture/branch_chooser.hpp"
#include "capture/launch_records.hpp"
#include "capture/pending_records.hpp"
#include "capture/sites.hpp"
#include "isa/sass/listing.hpp"

namespace gpusim::capture {

/// Consecutive instructions under one mask, or a single one that left a record.
struct Step {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  LaneMask mask = 0;
  const Record* record = nullptr;
};

class WarpWalker {
 public:
  WarpWalker(const Listing& listing, const std::vector<Site>& sites, const ExecutionCounts& counts);

  using StepSink = std::function<void(std::span<const Step>)>;

  /// Gives one warp's steps in batches, since a loop that leaves no record can make any number.
  /// Every record appears in exactly one step.
  void walk(std::span<const Record> records, const StepSink& sink);

  bool had_to_choose() const { return chooser_.had_to_choose(); }
  /// How often no path led to a record, so that its lanes were moved straight to it.
  std::uint64_t resyncs() const { return resyncs_; }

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
    std::uint32_t detours = 0;
  };

  void run(Group group);
  void execute(Group& group);
  void execute_recorded(Group& group);
  void consume(Group& group, const Record& record);
  void execute_transfer(Group& group);
  void follow(Group& group, const Edge& edge);
  void split_off(Group& group, LaneMask lanes, Group::State state);
  void hand_over_steps();
  void emit(std::uint32_t first, std::uint32_t count, LaneMask mask);

  bool wake_at_record();
  bool wake_at_region_end();
  void resync();
  void merge_into(std::size_t index);

  const Listing& listing_;
  const std::vector<Site>& sites_;
  /// For each instruction, the next one (or itself) that needs more than advancing the PC.
  std::vector<std::uint32_t> next_stop_;
  BranchChooser chooser_;
  std::uint64_t resyncs_ = 0;

  PendingRecords pending_;
  std::vector<Group> groups_;
  std::uint32_t regions_begun_ = 0;
  const StepSink* sink_ = nullptr;
  std::vector<Step> steps_;  ///< Not yet handed over.
};

}  // namespace gpusim::capture
