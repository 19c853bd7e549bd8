#include "advice/reshape.hpp"

#include <algorithm>

#include "advice/accesses.hpp"
#include "trace/warp_walker.hpp"

namespace gpusim::advice {

KernelInfo regrouped(const KernelInfo& launch, unsigned warps) {
  const std::uint64_t old_warps = warps_per_block(launch);
  KernelInfo changed = launch;
  changed.recorded_blocks = divide_up<std::uint64_t>(launch.recorded_blocks * old_warps, warps);
  changed.grid = {static_cast<std::uint32_t>(changed.recorded_blocks)};
  changed.block = {warps * kWarpSize};
  changed.shared_bytes =
      static_cast<std::uint32_t>(std::uint64_t{launch.shared_bytes} * warps / old_warps);
  return changed;
}

void write_regrouped(TraceWriter& trace, const KernelReader& kernel, unsigned warps) {
  KernelWriter writer(trace, regrouped(kernel.info(), warps), AppendOrder::WarpByWarp);
  writer.copy_tables(kernel);
  WarpWalker walker(kernel);
  const unsigned old_warps = warps_per_block(kernel.info());
  for (std::uint64_t warp = 0; warp < kernel.block_count() * old_warps; ++warp) {
    const WarpId moved{warp / warps, static_cast<std::uint32_t>(warp % warps)};
    walker.walk(warp / old_warps, static_cast<unsigned>(warp % old_warps),
                [&](const Step& step) { append_step(writer, moved, step); });
  }
  writer.finish();
}

namespace {

/// Deals one warp's steps to the same warp of the blocks `to.block`, `to.block + apart` and so on.
class WarpSplitter {
 public:
  WarpSplitter(KernelWriter& writer, const std::vector<Loop>& loops, WarpId to, std::uint64_t apart,
               std::uint64_t parts)
      : writer_(writer),
        loops_(loops),
        to_(to),
        apart_(apart),
        parts_(parts),
        turns_(loops.size()) {}

  void append(const Step& step) {
    const auto loop =
        std::ranges::find_if(loops_, [&step](const Loop& each) { return each.holds(step.first); });
    if (loop == loops_.end()) {
      for (std::uint64_t part = 0; part < parts_; ++part) {
        give(part, step);
      }
      return;
    }
    // Each loop keeps its own count, so that warps that meet at a barrier in it stay together.
    std::uint64_t& turn = turns_[loop - loops_.begin()];
    turn += step.first == loop->head ? 1 : 0;
    give(turn % parts_, step);
  }

 private:
  void give(std::uint64_t part, const Step& step) {
    append_step(writer_, {to_.block + part * apart_, to_.warp}, step);
  }

  KernelWriter& writer_;
  const std::vector<Loop>& loops_;
  WarpId to_;
  std::uint64_t apart_;
  std::uint64_t parts_;
  std::vector<std::uint64_t> turns_;
};

}  // namespace

void write_split(TraceWriter& trace, const KernelReader& kernel, const std::vector<Loop>& loops,
                 std::uint64_t first, std::uint64_t parts) {
  const std::uint64_t split = kernel.block_count() - first;
  KernelInfo launch = kernel.info();
  launch.grid = {static_cast<std::uint32_t>(first + split * parts)};
  KernelWriter writer(trace, launch, AppendOrder::Any);
  writer.copy_tables(kernel);
  WarpWalker walker(kernel, ends_of(loops));
  for (WarpId warp; warp.block < kernel.block_count(); ++warp.block) {
    for (warp.warp = 0; warp.warp < warps_per_block(launch); ++warp.warp) {
      WarpSplitter splitter(writer, loops, warp, split, warp.block < first ? 1 : parts);
      walker.walk(warp.block, warp.warp, [&splitter](const Step& step) { splitter.append(step); });
    }
  }
  writer.finish();
}

void write_with_copies(TraceWriter& trace, const KernelReader& kernel, std::uint64_t copies) {
  constexpr Address kCopiesApart = (Address{1} << 16) + kLineBytes;
  const auto rewrite = [&](KernelWriter& writer, WarpId warp, const Step& step) {
    const Instruction& instruction = kernel.code().instructions[step.first];
    if (!is_atomic(instruction.operation) || !set_in(Space::Global, instruction)) {
      append_step(writer, warp, step);
      return;
    }
    const std::uint64_t turn = warp.block + (kernel.block_count() < copies ? warp.warp : 0);
    std::array set{step.address_sets[0]};
    set[0].base += turn % copies * kCopiesApart;
    writer.append(warp, step.first, step.mask, set);
  };
  rewrite_steps(trace, kernel, kernel.info(), rewrite);
}

}  // namespace gpusim::advice
