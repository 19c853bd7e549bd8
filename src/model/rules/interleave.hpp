#pragma once

#include <cstdint>

#include "base/bits.hpp"

namespace gpusim {

/// Interleaves consecutive numbers over any count of places (slices, channels, banks, sets).
///
/// Each round of `count` numbers covers every place once, so a contiguous range spreads exactly
/// evenly. A hash of the round picks the place at which it starts, so no stride favours a few.
class Interleave {
 public:
  struct Location {
    std::uint32_t place = 0;
    std::uint64_t round = 0;  ///< The number's position among those that go to this place.
  };

  explicit Interleave(std::uint32_t count = 1)
      : reciprocal_(~std::uint64_t{0} / count), count_(count) {}

  std::uint32_t count() const { return count_; }

  /// `number` must be below 2^63.
  Location operator()(std::uint64_t number) const {
    // Multiplying by the reciprocal gives the quotient or one less, much faster than dividing.
    __extension__ using Wide = unsigned __int128;
    auto round = static_cast<std::uint64_t>((Wide{number} * reciprocal_) >> 64);
    std::uint64_t place = number - round * count_;
    const bool short_by_one = place >= count_;
    round += short_by_one ? 1 : 0;
    place -= short_by_one ? count_ : 0;

    place += hash_below(count_, round);
    place -= place >= count_ ? count_ : 0;
    return {static_cast<std::uint32_t>(place), round};
  }

 private:
  std::uint64_t reciprocal_;
  std::uint32_t count_;
};

}  // namespace gpusim
