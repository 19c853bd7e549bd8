#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpusim/estimate.hpp"
#include "gpusim/kernel_info.hpp"

namespace gpusim {

enum class MetricUnit : std::uint8_t {
  Count,
  Cycles,
  Bytes,
  Microseconds,
  Percent,
  Ratio,
  Microjoules
};

struct MetricDefinition {
  std::string_view key;
  MetricUnit unit = MetricUnit::Count;
  std::string_view description;
  std::string_view nsight_counter;  ///< The Nsight Compute counter that defines it, if one does.
};

/// Every metric of a kernel, in the order of KernelResult::metrics.
std::span<const MetricDefinition> kernel_metrics();
/// Every metric of an instruction, in the order of InstructionResult::metrics.
/// Where a kernel has a count of the same key, the instructions' values sum to it.
std::span<const MetricDefinition> instruction_metrics();
/// Every metric of an allocation, in the order of AllocationResult::metrics.
std::span<const MetricDefinition> allocation_metrics();

/// A value for each of a table's metrics. Counts are whole numbers. If a kernel's trace is
/// incomplete, its times and all that derives from them are unknown, and are NaN.
class Metrics {
 public:
  /// One for each value, or none at all if every value is exact.
  using Intervals = std::vector<std::optional<Interval>>;

  Metrics() = default;
  Metrics(std::span<const MetricDefinition> definitions, std::vector<double> values,
          Intervals intervals = {});

  /// Throws InputError if the table has no such key.
  double operator[](std::string_view key) const;
  std::span<const MetricDefinition> definitions() const { return definitions_; }
  const std::vector<double>& values() const { return values_; }
  /// Nothing unless the value is an estimate. Throws as operator[] does.
  std::optional<Interval> interval(std::string_view key) const;
  const Intervals& intervals() const { return intervals_; }

  /// Unknown values equal each other.
  bool operator==(const Metrics& other) const;

 private:
  std::size_t place_of(std::string_view key) const;

  std::span<const MetricDefinition> definitions_;
  std::vector<double> values_;
  Intervals intervals_;
};

/// How many of a kernel's blocks share an SM, and why not more.
struct Occupancy {
  std::uint32_t blocks_per_sm = 0;
  std::uint32_t warps_per_sm = 0;
  std::uint32_t max_warps_per_sm = 0;
  /// "threads", "registers", "shared memory", "barriers", "block slots" or "grid size".
  std::string limit;
  std::uint64_t shared_carve_out_bytes = 0;
  std::uint64_t l1_bytes = 0;  ///< What the carve-out leaves for the L1.
};

/// A named share of something, from 0 to 100.
struct Share {
  std::string_view key;    ///< The kernel metric that holds the same figure.
  std::string_view label;  ///< A few words for a reader.
  double percent = 0;
};

/// What twice as much of a resource, or half a latency, would save.
struct Relief {
  std::string name;     ///< One of bottleneck_names().
  double saved_us = 0;  ///< A rough estimate from the kernel's counts, fit only for ranking.
};

/// What would save most if it were relieved. rank_resources() simulates what this estimates.
struct Bottleneck {
  std::string name;                ///< One of bottleneck_names().
  std::string explanation;         ///< A few sentences, which name those in `close` too.
  std::vector<std::string> close;  ///< Others that may save as much, the likeliest first.
  std::vector<Relief> reliefs;     ///< All that would save anything, the most first.
};

/// Every name that a bottleneck can have, in the order in which a request meets the parts.
std::span<const std::string_view> bottleneck_names();

/// What one instruction of the kernel's code cost, over all its executions.
struct InstructionResult {
  std::uint32_t pc = 0;
  std::string text;   ///< The disassembly if the trace has it, or else the opcode.
  std::string space;  ///< "global", "shared", "local", "constant", "texture" or empty.
  std::string source_file;
  std::uint32_t source_line = 0;  ///< 0 when unknown.
  Metrics metrics;
};

/// A kernel's traffic to one allocation of device memory.
struct AllocationResult {
  std::string name;
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
  Metrics metrics;
};

/// What a kernel did, over the whole GPU, during a part of its active cycles.
struct TimeSlice {
  std::uint64_t first_cycle = 0;
  std::uint64_t cycles = 0;
  std::uint64_t instructions = 0;
  double resident_warps = 0;   ///< The mean over the slice.
  std::uint64_t l2_bytes = 0;  ///< Between the SMs and the L2, both ways.
  std::uint64_t dram_read_bytes = 0;
  std::uint64_t dram_write_bytes = 0;
};

/// When a block ran on an SM, or in a large grid several that followed each other in one place.
struct BlockSpan {
  std::uint32_t sm = 0;
  std::uint32_t place = 0;        ///< The spans of one place on an SM never overlap.
  std::uint64_t first_block = 0;  ///< Its linear index in the grid.
  std::uint64_t blocks = 0;
  std::uint64_t first_cycle = 0;  ///< Among the kernel's active cycles.
  std::uint64_t cycles = 0;
};

/// An incomplete kernel has no resources, stalls, bottleneck, timeline or blocks.
struct KernelResult {
  KernelInfo kernel;
  Metrics metrics;
  Occupancy occupancy;
  std::vector<Share> resources;          ///< Each resource's use against its peak, busiest first.
  std::vector<Share> stalls;             ///< Where the warps' time went, most first; sums to 100.
  std::optional<Bottleneck> bottleneck;  ///< What limits its speed.
  std::vector<InstructionResult> instructions;  ///< Those that ran, in order of PC.
  std::vector<AllocationResult> allocations;    ///< Those that it touched, if the trace has any.
  std::vector<Note> notes;                      ///< The trace's notes on it, and the simulator's.
  std::vector<TimeSlice> timeline;              ///< At most 200 slices, if the options ask for it.
  std::vector<BlockSpan> blocks;                ///< About 50,000 at most, if they ask for those.
  /// Only in a sampled run. Skipped work has no blocks, and is one level slice of the timeline.
  std::optional<Sampling> sampling;
  /// The bytes that each partition of the GPU sent to each other, as [from][to]. They sum to
  /// l2.link.bytes, and are estimates if that is.
  std::vector<std::vector<std::uint64_t>> link_bytes;
};

}  // namespace gpusim
