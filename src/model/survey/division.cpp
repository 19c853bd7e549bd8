#include "survey/division.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "isa/opcodes.hpp"
#include "rules/occupancy.hpp"

namespace gpusim {

bool can_be_reshaped(const KernelReader& kernel) {
  return records_whole_grid(kernel) && kernel.info().cluster.volume() == 1 &&
         std::ranges::none_of(kernel.code().instructions, [](const Instruction& each) {
           return is_hopper_operation(each.operation) || each.barrier.threads != 0;
         });
}

std::optional<Division> find_division(const KernelReader& kernel) {
  const Loops all = find_loops(kernel);
  Division division{divisible_loops(all, kernel)};
  std::uint64_t inside = 0;
  for (const Loop& loop : division.loops) {
    inside += loop.instructions;
  }
  if (2 * inside <= all.instructions) {
    return std::nullopt;
  }
  division.main = std::ranges::max(division.loops, {}, &Loop::instructions);
  // Every part repeats the code outside the loops, which must not come to outweigh them.
  const std::uint64_t outside = std::max<std::uint64_t>(all.instructions - inside, 1);
  division.most_parts =
      std::min(division.main.iterations / division.main.entries, 1 + inside / outside);
  return division.most_parts > 1 ? std::optional(division) : std::nullopt;
}

std::uint64_t block_slots(const KernelReader& kernel, const GpuConfig& gpu) {
  return std::uint64_t{gpu.sm.count} *
         needs_of_block(kernel.info(), gpu, count_barriers(kernel.code())).most_blocks;
}

bool saturates_memory(const Metrics& metrics) {
  constexpr double kSaturatedPercent = 70;
  return std::max({metrics["use.dram"], metrics["use.l2"], metrics["use.l2_link"]}) >=
         kSaturatedPercent;
}

std::optional<DoubledGrid> double_grid(const KernelReader& kernel, const GpuConfig& gpu,
                                       const Metrics& metrics) {
  if (kernel.block_count() >= block_slots(kernel, gpu) || saturates_memory(metrics) ||
      !can_be_reshaped(kernel)) {
    return std::nullopt;
  }
  if (std::optional<Division> division = find_division(kernel)) {
    return DoubledGrid{std::move(division->loops)};
  }
  const bool can_be_halved =
      kernel.block_count() < gpu.sm.count && warps_per_block(kernel.info()) % 2 == 0;
  return can_be_halved ? std::optional(DoubledGrid{}) : std::nullopt;
}

std::string describe_small_grid(const KernelReader& kernel, const GpuConfig& gpu) {
  const std::string blocks = count_of(kernel.block_count(), "block");
  const std::string sms = count_of(gpu.sm.count, "SM");
  const std::string slots = with_thousands(block_slots(kernel, gpu));
  return kernel.block_count() < gpu.sm.count
             ? fmt::format("A grid of {} is too small for {}, which hold {} at once.", blocks, sms,
                           slots)
             : fmt::format("A grid of {} is too small to fill the GPU: {} hold {} at once.", blocks,
                           sms, slots);
}

}  // namespace gpusim
