#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "capture/recorded_surroundings.hpp"
#include "capture/sites.hpp"
#include "capture/slice.hpp"
#include "executor/hopper_arguments.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim::capture {

/// Puts a kernel's code, and then what each warp executed, in a trace.
class StepWriter {
 public:
  /// If it `promotes`, Hopper's asynchronous instructions get their operations and sets.
  StepWriter(KernelWriter& kernel, const SlicedCode& code, const std::vector<Site>& sites,
             const LocalRange& local, bool promotes);

  bool promotes() const { return promotes_; }
  // Of the present warp.
  sass::SharedWindow window() const { return window_; }
  std::uint64_t first_block_of_cluster() const { return first_block_of_cluster_; }

  void start_warp(WarpId warp);
  /// Consecutive instructions under one mask, none of which left a record.
  void write_run(std::uint32_t first, std::uint32_t count, LaneMask mask);
  void write_record(const Record& record);
  /// One of Hopper's instructions, with its arguments.
  void write_sets(std::uint32_t place, LaneMask mask, std::span<const LaneAddresses> sets);
  std::uint32_t add_tensor_map(const TensorMap& map) { return kernel_.add_tensor_map(map); }
  /// Returns false if its address is assumed, as when there is no `access`.
  bool write_computed(std::uint32_t place, LaneMask mask,
                      const std::optional<ComputedAccess>& access);
  void write_arrival(std::uint32_t place, LaneMask mask, const BarrierFields& barrier);
  /// Makes plain instructions of all barriers, for when they might never complete.
  void omit_barriers();
  /// Returns how often each instruction ran with at least one lane.
  std::vector<std::uint64_t> finish();

 private:
  /// How a copy of an instruction differs from the one at its place.
  enum class Difference : std::uint8_t { Space, Barrier, ConstantAddress, NoAddress };

  struct Run {
    std::uint32_t first = 0;
    std::uint32_t end = 0;
    LaneMask mask = 0;
  };

  void place_local_memory(const LocalRange& range);
  bool has_address_set(std::uint32_t place) const;
  Instruction as_recorded(const Record& record) const;
  template <typename Make>
  std::uint32_t variant(std::uint32_t place, Difference difference, std::uint64_t value, Make make);
  std::uint32_t variant_for(const Record& record);
  void flush_run();
  void count(const Run& run);
  void append(std::uint32_t place, std::uint32_t index, LaneMask mask,
              std::span<const LaneAddresses> sets = {});
  void write_unrecorded_access(std::uint32_t place, LaneMask mask);
  void rebase(record::Kind kind, LaneMask lanes, LaneArray& addresses) const;

  KernelWriter& kernel_;
  const SlicedCode& code_;
  const std::vector<Site>& sites_;
  bool promotes_;
  /// For each instruction, the next one (or itself) that has addresses.
  std::vector<std::uint32_t> next_with_addresses_;
  std::vector<LaneMask> addressing_lanes_;
  std::map<std::tuple<std::uint32_t, Difference, std::uint64_t>, std::uint32_t> variants_;
  Address local_base_ = 0;
  Address spill_base_ = 0;
  std::array<LaneArray, 2> addresses_{};

  WarpId warp_;
  sass::SharedWindow window_;
  std::uint64_t first_block_of_cluster_ = 0;
  Run held_;  ///< Not yet written, since the next may continue it.
  /// For each instruction, how many more executions it has than the one before, modulo 2^64.
  std::vector<std::uint64_t> execution_steps_;
};

}  // namespace gpusim::capture
