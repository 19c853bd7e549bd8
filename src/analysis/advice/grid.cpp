// A grid that leaves SMs idle, throughout or in its last wave. Both are mended by cutting the work
// finer: by sharing each block's loops between several blocks, or else by making blocks smaller.
#include <fmt/core.h>

#include <algorithm>

#include "advice/mend.hpp"
#include "advice/reshape.hpp"
#include "base/bits.hpp"
#include "base/text.hpp"
#include "survey/division.hpp"

namespace gpusim::advice {
namespace {

/// Into how many parts to cut each of `blocks`, so that they take the least time in `slots`.
std::uint64_t best_parts(std::uint64_t blocks, std::uint64_t slots, std::uint64_t most) {
  constexpr std::uint64_t kPartsToEvenOut = 8;
  const auto time = [&](std::uint64_t parts) {
    return static_cast<double>(divide_up(blocks * parts, slots)) / static_cast<double>(parts);
  };
  const std::uint64_t limit = 2 * blocks <= slots ? slots / blocks : kPartsToEvenOut;
  std::uint64_t best = 1;
  for (std::uint64_t parts = 2; parts <= std::min(most, limit); ++parts) {
    best = time(parts) < time(best) ? parts : best;
  }
  return best;
}

/// Returns whether the blocks can be made smaller. They get `warps`, or the nearest fewer that
/// divide them.
bool use_smaller_blocks(Mend& mend, const Subject& subject, unsigned warps) {
  const unsigned old_warps = warps_per_block(subject.info());
  warps = std::max(warps, 1U);
  if (warps >= old_warps) {
    return false;
  }
  while (old_warps % warps != 0) {
    --warps;
  }
  const KernelInfo launch = regrouped(subject.info(), warps);
  mend.change = fmt::format("Use smaller blocks, which spread more evenly: {} of {} threads.",
                            count_of(launch.grid.volume(), "block"), launch.block.volume());
  if (count_barriers(subject.kernel.code()) > 0) {
    mend.change += " The work that a block's threads share must be cut up likewise.";
  }
  mend.simulated = "The same warps run in those blocks.";
  mend.write = [&subject, warps](TraceWriter& trace) {
    write_regrouped(trace, subject.kernel, warps);
  };
  return true;
}

void split_loops(Mend& mend, const Subject& subject, const Division& division, std::uint64_t first,
                 std::uint64_t parts) {
  mend.place = division.main.tail;
  mend.write = [&subject, loops = division.loops, first, parts](TraceWriter& trace) {
    write_split(trace, subject.kernel, loops, first, parts);
  };
}

}  // namespace

std::optional<Mend> mend_small_grid(const Subject& subject) {
  constexpr double kUseOfAnIdleSm = 40;
  const std::uint64_t blocks = subject.kernel.block_count();
  const std::uint64_t sms = subject.gpu.sm.count;
  const std::uint64_t slots = block_slots(subject.kernel, subject.gpu);
  const bool starves_sms = 2 * blocks <= slots && subject.busiest_use() < kUseOfAnIdleSm;
  const double filled =
      static_cast<double>(blocks) / static_cast<double>(starves_sms ? slots : sms);
  Mend mend{.cause = Cause::SmallGrid, .promise = subject.active_cycles() * (1 - filled)};
  if (mend.promise < subject.least_cycles || !can_be_reshaped(subject.kernel) ||
      saturates_memory(subject.result.metrics)) {
    return std::nullopt;
  }
  mend.finding = describe_small_grid(subject.kernel, subject.gpu);
  const std::optional<Division> division = find_division(subject.kernel);
  if (const std::uint64_t parts = division ? best_parts(blocks, slots, division->most_parts) : 1;
      division && parts > 1) {
    mend.change = fmt::format(
        "If this loop's iterations are independent, launch about {} blocks and share them out, as "
        "a grid-stride loop or a split reduction does.",
        with_thousands(blocks * parts));
    mend.simulated = fmt::format(
        "{} blocks share each block's loop. Combining partial results is not included.", parts);
    split_loops(mend, subject, *division, 0, parts);
    return mend;
  }
  const auto warps = static_cast<unsigned>(blocks * warps_per_block(subject.info()) / sms);
  return blocks < sms && use_smaller_blocks(mend, subject, warps) ? std::optional(mend)
                                                                  : std::nullopt;
}

std::optional<Mend> mend_tail_wave(const Subject& subject) {
  constexpr unsigned kWarpsOfASmallBlock = 4;
  const std::uint64_t blocks = subject.kernel.block_count();
  const std::uint64_t sms = subject.gpu.sm.count;
  const std::uint64_t resident = block_slots(subject.kernel, subject.gpu);
  // If all the blocks fit at once, the tail is the SMs that have one more than the others.
  const std::uint64_t wave = blocks > resident ? resident : sms;
  const std::uint64_t tail = blocks % wave;
  const double filled = static_cast<double>(blocks) / static_cast<double>(round_up(blocks, wave));
  Mend mend{.cause = Cause::TailWave, .promise = subject.active_cycles() * (1 - filled)};
  if (blocks <= sms || mend.promise < 2 * subject.least_cycles ||
      !can_be_reshaped(subject.kernel) || saturates_memory(subject.result.metrics)) {
    return std::nullopt;
  }
  mend.finding =
      blocks > resident
          ? fmt::format("The GPU holds {} of the {} blocks at once, so the last wave has only {}.",
                        with_thousands(wave), with_thousands(blocks), with_thousands(tail))
          : fmt::format("{} blocks do not divide between {} SMs: the rest wait for the {} with {}.",
                        with_thousands(blocks), sms, tail, count_of(blocks / sms + 1, "block"));
  const std::optional<Division> division = find_division(subject.kernel);
  if (const std::uint64_t parts = division ? best_parts(tail, wave, division->most_parts) : 1;
      division && parts > 1) {
    mend.change = fmt::format(
        "If this loop's iterations are independent, launch a multiple of {} blocks and share them "
        "out evenly, as a grid-stride loop does.",
        with_thousands(wave));
    mend.simulated =
        fmt::format("The loop of the last {} is shared out over the SMs.", count_of(tail, "block"));
    split_loops(mend, subject, *division, blocks - tail, parts);
    return mend;
  }
  return use_smaller_blocks(mend, subject, kWarpsOfASmallBlock) ? std::optional(mend)
                                                                : std::nullopt;
}

}  // namespace gpusim::advice
