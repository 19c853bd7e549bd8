// The error for a block whose warps wait for something that can never happen.
#include <fmt/core.h>

#include <string>
#include <vector>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "sm/sm.hpp"

namespace gpusim {
namespace {

std::string line_for(const Warp& warp, std::uint32_t instruction, const std::string& wait) {
  return fmt::format("\n  warp {} at PC {:#06x} waits {}", warp.index_in_block,
                     warp.kernel->code[instruction].pc, wait);
}

}  // namespace

std::string Sm::describe_waits(const Warp& warp) const {
  std::string lines;
  if (warp.state == Warp::State::AtBarrier) {
    const Barriers& barriers = blocks_[warp.block].barriers;
    const unsigned number = warp.kernel->code[warp.last_instruction].barrier.number;
    lines = line_for(warp, warp.last_instruction,
                     fmt::format("at barrier {}, which has {} of {} warps", number,
                                 barriers.arrived(number), barriers.expected(number)));
  } else if (warp.kernel->launch->is_async) {
    for (const auto& [instruction, wait] : async_.waits_of(warp)) {
      lines += line_for(warp, instruction, wait);
    }
  }
  return lines;
}

Sm::StuckBlock Sm::describe_stuck_block(std::uint16_t slot) const {
  const Block& block = blocks_[slot];
  const Launch& launch = *block.launch;
  std::string waits;
  bool at_barriers_only = true;
  for (unsigned index = 0; index < launch.warps_per_block; ++index) {
    const Warp& warp = warps_[block.warps[index]];
    // The slot of a warp that has exited may have gone to another block.
    const std::string lines = warp.block == slot ? describe_waits(warp) : "";
    at_barriers_only &= lines.empty() || warp.state == Warp::State::AtBarrier;
    waits += lines;
  }
  const KernelInfo& kernel = launch.kernel.info();
  const Dim3 place = coordinates_in(kernel.grid, block.index_in_grid);
  return {.order = {waits.empty(), waits.find("mbarrier") == std::string::npos, launch.serial,
                    block.index_in_grid},
          .message = fmt::format("kernel {}: every live warp of block ({},{},{}) waits {}{}",
                                 quote(demangle(kernel.name)), place.x, place.y, place.z,
                                 at_barriers_only ? "at a barrier that cannot complete"
                                                  : "for something that can never happen",
                                 waits)};
}

void Sm::report_deadlock(const Warp& last) const {
  throw InputError(describe_stuck_block(last.block).message);
}

std::vector<Sm::StuckBlock> Sm::stuck_blocks() const {
  std::vector<StuckBlock> stuck;
  for (std::size_t slot = 0; slot < blocks_.size(); ++slot) {
    if (blocks_[slot].resident_warps > 0) {
      stuck.push_back(describe_stuck_block(static_cast<std::uint16_t>(slot)));
    }
  }
  return stuck;
}

}  // namespace gpusim
