#pragma once

#include <map>
#include <span>
#include <tuple>

#include "emulate/grid/steps.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim::ptx {

/// Writes the instructions whose space, width or barrier only running them can tell. The trace's
/// code gains a copy of such an instruction for each form in which it ran.
class VariantWriter final : public StepSink {
 public:
  explicit VariantWriter(KernelWriter& writer) : writer_(writer) {}

  void write_run(WarpId warp, std::uint32_t first, std::uint32_t count, LaneMask lanes) override {
    writer_.append_run(warp, first, count, lanes);
  }
  void write_access(WarpId warp, std::uint32_t place,
                    std::span<const AccessRecord> records) override;
  void write_barrier(WarpId warp, std::uint32_t place, LaneMask lanes,
                     BarrierFields barrier) override;
  void write_arguments(WarpId warp, std::uint32_t place, LaneMask lanes,
                       std::span<const AccessRecord> sets) override;
  void write_copy(WarpId warp, std::uint32_t place, LaneMask lanes,
                  const TracedCopy& copy) override;

 private:
  std::uint32_t variant(std::uint32_t place, Space space, unsigned bytes,
                        BarrierFields barrier = {});

  KernelWriter& writer_;
  std::map<std::tuple<std::uint32_t, Space, unsigned, unsigned, unsigned>, std::uint32_t> variants_;
};

}  // namespace gpusim::ptx
