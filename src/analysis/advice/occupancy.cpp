// Low occupancy is mended by relaxing whichever limit holds it down.
#include <fmt/core.h>

#include <algorithm>

#include "advice/accesses.hpp"
#include "advice/reshape.hpp"
#include "base/text.hpp"
#include "render/figures.hpp"
#include "survey/division.hpp"

namespace gpusim::advice {
namespace {

/// Lowers one of a launch's demands, by steps and not below `least`, until an SM holds `blocks`.
std::optional<KernelInfo> lowered(const Subject& subject, std::uint32_t KernelInfo::*demand,
                                  std::uint32_t step, std::uint32_t least, std::uint32_t blocks) {
  KernelInfo launch = subject.info();
  while (subject.blocks_per_sm(launch) < blocks) {
    if (launch.*demand <= least) {
      return std::nullopt;
    }
    launch.*demand = (launch.*demand - 1) / step * step;
  }
  return launch;
}

void relaunch(Mend& mend, const Subject& subject, const KernelInfo& launch,
              std::string_view proviso) {
  mend.simulated = fmt::format("An SM holds {}, which run the same instructions{}.",
                               count_of(subject.blocks_per_sm(launch), "block"), proviso);
  mend.write = [&subject, launch](TraceWriter& trace) {
    rewrite_steps(trace, subject.kernel, launch, append_step);
  };
}

// Each of these returns whether it found a change.

bool use_less_shared_memory(Mend& mend, const Subject& subject) {
  constexpr std::uint32_t kStep = 1024;
  const std::uint32_t blocks = subject.result.occupancy.blocks_per_sm;
  const std::uint32_t allocated = subject.info().shared_bytes;
  const std::uint64_t used = range_of(survey_accesses(subject.kernel, Space::Shared)).bytes();
  KernelInfo trimmed = subject.info();
  trimmed.shared_bytes = static_cast<std::uint32_t>(std::min<std::uint64_t>(used, allocated));
  if (2 * used <= allocated && subject.blocks_per_sm(trimmed) > blocks) {
    mend.change = fmt::format("Allocate only the shared memory that a block uses: {} of its {}.",
                              used == 0 ? "none" : format_bytes(trimmed.shared_bytes),
                              format_bytes(allocated));
    relaunch(mend, subject, trimmed, "");
    return true;
  }
  for (const std::uint32_t wanted : {2 * blocks, blocks + 1}) {
    if (const auto launch = lowered(subject, &KernelInfo::shared_bytes, kStep, kStep, wanted)) {
      mend.change = fmt::format(
          "Cut a block's shared memory from {} to {} or less, with smaller tiles or fewer buffers.",
          format_bytes(allocated), format_bytes(launch->shared_bytes));
      relaunch(mend, subject, *launch, ": smaller tiles are taken to need no more loads");
      return true;
    }
  }
  return false;
}

bool use_fewer_registers(Mend& mend, const Subject& subject) {
  constexpr std::uint32_t kStep = 8;
  constexpr std::uint32_t kLeastRegisters = 32;
  const std::uint32_t blocks = subject.result.occupancy.blocks_per_sm;
  const std::uint32_t wanted = blocks + divide_up(blocks, 3U);
  const auto launch =
      lowered(subject, &KernelInfo::registers_per_thread, kStep, kLeastRegisters, wanted);
  if (!launch) {
    return false;
  }
  mend.change = fmt::format(
      "Cut a thread's registers from {} to {}, with __launch_bounds__({}, {}) or less unrolling.",
      subject.info().registers_per_thread, launch->registers_per_thread, launch->block.volume(),
      wanted);
  relaunch(mend, subject, *launch, ": the compiler is taken to need no spills");
  return true;
}

bool use_larger_blocks(Mend& mend, const Subject& subject) {
  constexpr unsigned kWarpsOfAUsualBlock = 8;
  const unsigned old_warps = warps_per_block(subject.info());
  const unsigned warps = kWarpsOfAUsualBlock / old_warps * old_warps;
  if (warps <= old_warps) {
    return false;
  }
  const KernelInfo launch = regrouped(subject.info(), warps);
  mend.change = fmt::format("Use larger blocks: {} of {} threads.",
                            count_of(launch.grid.volume(), "block"), launch.block.volume());
  mend.simulated = "The same warps run in those blocks.";
  mend.write = [&subject, warps](TraceWriter& trace) {
    write_regrouped(trace, subject.kernel, warps);
  };
  return true;
}

}  // namespace

std::optional<Mend> mend_low_occupancy(const Subject& subject) {
  constexpr double kBusy = 60;
  constexpr double kLowOccupancy = 50;
  const Occupancy& occupancy = subject.result.occupancy;
  const Metrics& metrics = subject.result.metrics;
  // Small blocks can end faster than an SM replaces them, which leaves its warp slots empty.
  const bool launches_slowly = metrics["use.block_launch"] >= kBusy &&
                               warps_per_block(subject.info()) <= 2 &&
                               metrics["occupancy.achieved"] <= kLowOccupancy;
  const bool lacks_warps =
      metrics["occupancy.theoretical"] <= kLowOccupancy && subject.busiest_use() < kBusy;
  if ((!launches_slowly && !lacks_warps) || !can_be_reshaped(subject.kernel)) {
    return std::nullopt;
  }
  Mend mend{.cause = Cause::LowOccupancy, .promise = subject.active_cycles() / 2};
  mend.finding =
      launches_slowly
          ? fmt::format(
                "Blocks of {} end faster than an SM can start them, so {} of its warp slots "
                "are in use.",
                count_of(subject.info().block.volume(), "thread"),
                format_percent(metrics["occupancy.achieved"]))
          : fmt::format("An SM holds {} of its {} warps, limited by {}: too few to hide latency.",
                        occupancy.warps_per_sm, occupancy.max_warps_per_sm, occupancy.limit);
  const bool has_change =
      launches_slowly || occupancy.limit == "block slots" ? use_larger_blocks(mend, subject)
      : occupancy.limit == "shared memory"
          ? use_less_shared_memory(mend, subject)
          : occupancy.limit == "registers" && use_fewer_registers(mend, subject);
  return has_change ? std::optional(mend) : std::nullopt;
}

}  // namespace gpusim::advice
