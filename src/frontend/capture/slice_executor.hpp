// Executes a kernel's slice for one warp at a time, and keeps track of which lanes of each register
// hold a known value.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "capture/barrier_counts.hpp"
#include "capture/recorded_surroundings.hpp"
#include "capture/slice.hpp"

namespace gpusim::capture {

/// What execution says of the lanes that reach an instruction.
struct Outcome {
  LaneMask known = 0;
  LaneMask taking = 0;  ///< Those of the known lanes for which it takes effect.
  /// If any lane is not known, the instruction at which the unknown value arose.
  std::uint32_t origin = 0;
};

class SliceExecutor {
 public:
  /// A bank that is empty is unknown.
  SliceExecutor(const SlicedCode& code, const Journal& journal, const Launch& launch,
                const sass::ConstantBanks& banks);

  void start_warp(WarpId warp);

  /// Executes the instructions from `first` to before `end`, none of which left a record.
  void run(std::uint32_t first, std::uint32_t end, LaneMask lanes);
  /// Executes an instruction for the lanes of its record, whatever their guards are taken to be.
  void run(const Record& record);
  /// The same for a record whose values are not those that the lanes went on with.
  void run_stale(const Record& record) {
    mark_results(record.place, record.mask, {.origin = record.place});
  }
  /// For lanes that pass a watched instruction and are not in its record.
  void pass(std::uint32_t place, LaneMask lanes);

  /// Whose guards hold.
  Outcome enabled(std::uint32_t place, LaneMask lanes) const;
  /// Sorts the known lanes at a branch, call or return by its edges. `live` have not exited.
  Outcome choose_edges(std::uint32_t place, LaneMask lanes, LaneMask live,
                       std::span<LaneMask> lanes_by_edge) const;
  /// For an instruction with a computed address, before it runs. Nothing if any is unknown.
  std::optional<ComputedAccess> locate(std::uint32_t place, LaneMask lanes);
  /// Those of a BAR.ARV's operands that are known.
  BarrierUse arrival(std::uint32_t place, LaneMask lanes) const;
  /// Executes a look at an mbarrier's phase, whose result the caller gives.
  void run_look(std::uint32_t place, LaneMask lanes, LaneMask successes);

  const sass::Warp& warp() const { return warp_; }
  /// The lanes in which all of an instruction's inputs are known, or one of its operands is.
  Outcome known_inputs(std::uint32_t place, LaneMask lanes) const;
  Outcome known_operand(const sass::Value& operand, LaneMask lanes) const;

 private:
  void execute(std::uint32_t place, LaneMask lanes, const Record* record);
  bool call_handler(const sass::Op& op, LaneMask lanes);
  void restrict_to_known(Outcome& outcome, Register number) const;
  void mark_results(std::uint32_t place, LaneMask lanes, const Outcome& inputs);

  const SlicedCode& code_;
  std::uint32_t code_address_;  ///< Its lower half.
  RecordedSurroundings surroundings_;
  sass::Warp warp_;
  /// For each instruction, the next one (or itself) that is in the slice.
  std::vector<std::uint32_t> next_in_slice_;
  std::vector<bool> reads_unknown_bank_;

  std::array<LaneMask, kRegisterCount> known_{};
  /// For each register, where the latest of its unknown values arose.
  std::array<std::uint32_t, kRegisterCount> origins_{};
};

}  // namespace gpusim::capture
