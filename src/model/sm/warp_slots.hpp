#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "base/bits.hpp"
#include "config/gpu_config.hpp"

namespace gpusim {

/// An SM's free warp slots. Consecutive slots belong to different schedulers.
class WarpSlots {
 public:
  explicit WarpSlots(const SmConfig& sm) : free_(sm.schedulers) {
    for (unsigned slot = 0; slot < sm.max_warps; ++slot) {
      release(slot);
    }
  }

  /// Deals a block's warps to the schedulers that have room, beginning with the emptiest.
  void take(std::span<std::uint16_t> slots) {
    const auto count = [](std::uint64_t mask) { return std::popcount(mask); };
    auto scheduler =
        static_cast<std::size_t>(std::ranges::max_element(free_, {}, count) - free_.begin());
    for (std::uint16_t& slot : slots) {
      while (free_[scheduler] == 0) {
        scheduler = (scheduler + 1) % free_.size();
      }
      const auto place = static_cast<unsigned>(std::countr_zero(free_[scheduler]));
      free_[scheduler] &= ~bit(place);
      slot = static_cast<std::uint16_t>(place * free_.size() + scheduler);
      scheduler = (scheduler + 1) % free_.size();
    }
  }

  void release(unsigned slot) {
    const auto schedulers = static_cast<unsigned>(free_.size());
    free_[slot % schedulers] |= bit(slot / schedulers);
  }

 private:
  std::vector<std::uint64_t> free_;  ///< A mask for each scheduler.
};

}  // namespace gpusim
