#pragma once

#include <algorithm>
#include <cstdint>

#include "rules/occupancy.hpp"

namespace gpusim {

/// What the block scheduler knows to be taken of one SM.
class SmResources {
 public:
  /// How many more blocks fit, of a kernel that has `own_warps` there already. The split between
  /// shared memory and L1 changes only on an empty SM, so a kernel must wait for that unless the
  /// SM has set aside enough shared memory for its full occupancy.
  std::uint32_t room_for(const BlockNeeds& needs, std::uint32_t own_warps,
                         const GpuConfig& gpu) const {
    if (blocks_ == 0) {
      return needs.most_blocks;
    }
    if (needs.least_carve_out > carve_out_) {
      return 0;
    }
    const auto fit = [&](std::uint32_t free, std::uint32_t each) {
      return each == 0 ? gpu.sm.max_blocks : free / each;
    };
    return std::min({fit(needs.most_warps - own_warps, needs.warps), gpu.sm.max_blocks - blocks_,
                     fit(gpu.sm.max_warps - warps_, needs.warps),
                     fit(gpu.registers.count - registers_, needs.warps * needs.registers_per_warp),
                     fit(barriers_per_sm(gpu.sm) - barriers_, needs.barriers),
                     fit(carve_out_ - shared_bytes_, needs.shared_bytes)});
  }

  void take(const BlockNeeds& needs) {
    carve_out_ = blocks_++ == 0 ? needs.carve_out : carve_out_;
    warps_ += needs.warps;
    registers_ += needs.warps * needs.registers_per_warp;
    barriers_ += needs.barriers;
    shared_bytes_ += needs.shared_bytes;
  }

  void release_warps(const BlockNeeds& needs, std::uint32_t count) {
    warps_ -= count;
    registers_ -= count * needs.registers_per_warp;
  }

  /// Frees what a block holds besides its warps.
  void release_block(const BlockNeeds& needs) {
    --blocks_;
    barriers_ -= needs.barriers;
    shared_bytes_ -= needs.shared_bytes;
  }

  bool empty() const { return blocks_ == 0; }
  std::uint32_t carve_out() const { return carve_out_; }

 private:
  std::uint32_t blocks_ = 0;
  std::uint32_t warps_ = 0;
  std::uint32_t registers_ = 0;
  std::uint32_t barriers_ = 0;
  std::uint32_t shared_bytes_ = 0;
  std::uint32_t carve_out_ = 0;
};

}  // namespace gpusim
