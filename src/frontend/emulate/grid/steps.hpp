// What the warps of a launch did, on its way into a trace.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "isa/arguments.hpp"
#include "isa/instruction.hpp"
#include "trace/kernel_reader.hpp"

namespace gpusim::ptx {

/// Where one execution of an instruction went, in the addresses that a trace holds.
struct AccessRecord {
  LaneMask mask = 0;
  /// For a generic access, which lanes reached these spaces; the rest reached global memory.
  LaneMask shared = 0;
  LaneMask local = 0;
  LaneMask constant = 0;
  LaneMask cluster = 0;
  unsigned bytes = 0;  ///< Of a texel, which the instruction does not say.
  LaneArray addresses{};
};

/// A bulk copy, whose map has yet to get its number in the trace.
struct TracedCopy {
  BulkCopy copy;
  std::optional<TensorMap> map;
};

/// A place is an index in the kernel's code.
class StepSink {
 public:
  virtual ~StepSink() = default;

  /// Consecutive instructions that have no addresses.
  virtual void write_run(WarpId warp, std::uint32_t first, std::uint32_t count, LaneMask lanes) = 0;
  /// There are two records for an asynchronous copy, and else one.
  virtual void write_access(WarpId warp, std::uint32_t place,
                            std::span<const AccessRecord> records) = 0;
  virtual void write_barrier(WarpId warp, std::uint32_t place, LaneMask lanes,
                             BarrierFields barrier) = 0;
  /// One of Hopper's instructions, with the sets that isa/arguments.hpp describes.
  virtual void write_arguments(WarpId warp, std::uint32_t place, LaneMask lanes,
                               std::span<const AccessRecord> sets) = 0;
  virtual void write_copy(WarpId warp, std::uint32_t place, LaneMask lanes,
                          const TracedCopy& copy) = 0;
};

/// Holds a block's steps until those of the blocks before it are written.
class StepLog final : public StepSink {
 public:
  void write_run(WarpId warp, std::uint32_t first, std::uint32_t count, LaneMask lanes) override;
  void write_access(WarpId warp, std::uint32_t place,
                    std::span<const AccessRecord> records) override;
  void write_barrier(WarpId warp, std::uint32_t place, LaneMask lanes,
                     BarrierFields barrier) override;
  void write_arguments(WarpId warp, std::uint32_t place, LaneMask lanes,
                       std::span<const AccessRecord> sets) override;
  void write_copy(WarpId warp, std::uint32_t place, LaneMask lanes,
                  const TracedCopy& copy) override;

  void replay(StepSink& sink) const;
  void clear();

 private:
  struct Entry {
    enum class Kind : std::uint8_t { Run, Access, Barrier, Arguments, Copy };

    Kind kind = Kind::Run;
    WarpId warp;
    std::uint32_t place = 0;
    std::uint32_t count = 0;  ///< Of instructions or of records.
    LaneMask lanes = 0;
    BarrierFields barrier;
  };

  std::vector<Entry> entries_;
  std::vector<AccessRecord> records_;
  std::vector<TracedCopy> copies_;
};

}  // namespace gpusim::ptx
