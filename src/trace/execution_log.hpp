// Only one thread may use a KernelWriter. Others can work out what warps execute meanwhile, into
// logs that are then appended in the trace's order, and the trace is the same to the byte.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "trace/native/shape_table.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim {

/// The executions of some warps, one warp after another.
class ExecutionLog {
 public:
  /// A place between two warps.
  struct Mark {
    std::size_t step = 0;
    std::size_t set = 0;
  };

  // As KernelWriter's.
  void append(std::uint32_t instruction, LaneMask mask, std::span<const LaneAddresses> sets);
  void append_run(std::uint32_t first, std::uint32_t count, LaneMask mask) {
    steps_.push_back({first, count, mask, 0});
  }

  Mark end() const { return {steps_.size(), sets_.size()}; }
  std::size_t bytes() const;
  /// Appends what lies between two marks, as executed by `warp`.
  void replay(Mark from, Mark to, WarpId warp, KernelWriter& kernel) const;

 private:
  struct LoggedStep {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    LaneMask mask = 0;
    std::uint32_t sets = 0;
  };

  std::vector<LoggedStep> steps_;
  std::vector<LaneAddresses> sets_;  ///< One with a shape has no offsets.
  std::deque<LaneArray> lists_;      ///< The offsets of the others.
  ShapeTable shapes_;
  std::vector<std::array<std::uint32_t, 2>> last_shapes_;  ///< By instruction.
};

/// Where executions go: into the kernel, or into a log.
class ExecutionSink {
 public:
  explicit ExecutionSink(KernelWriter& kernel) : kernel_(&kernel) {}
  explicit ExecutionSink(ExecutionLog& log) : log_(&log) {}

  bool is_log() const { return log_ != nullptr; }
  void append(WarpId warp, std::uint32_t instruction, LaneMask mask,
              std::span<const LaneAddresses> sets) const {
    is_log() ? log_->append(instruction, mask, sets)
             : kernel_->append(warp, instruction, mask, sets);
  }
  void append_run(WarpId warp, std::uint32_t first, std::uint32_t count, LaneMask mask) const {
    is_log() ? log_->append_run(first, count, mask) : kernel_->append_run(warp, first, count, mask);
  }

 private:
  KernelWriter* kernel_ = nullptr;
  ExecutionLog* log_ = nullptr;
};

/// How many threads to fill logs with, for ImportOptions::threads; 0 if it is not worth any.
unsigned logging_threads(unsigned threads);

}  // namespace gpusim
