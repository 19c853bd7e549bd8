#include "cache/set_directory.hpp"

#include <algorithm>
#include <numeric>

namespace gpusim {

void SetDirectory::reset_sets(std::uint32_t sets, std::uint32_t ways) {
  if (ways != ways_) {
    words_.clear();
  }
  sets_ = Interleave(sets);
  ways_ = ways;
  all_ways_ = low_bits(ways);
  padded_ways_ = round_up(ways, 4U);
  // Rounded up, so that no set lies across more of the host's cache lines than it must.
  const std::uint32_t words = 1 + 2 * padded_ways_ / 8 + state_words_;
  stride_ = words <= 4 ? 4 : round_up(words, 8U);
  ++epoch_;
  // Sixteen bytes are taken at a time, so the last set may need some after it.
  words_.resize(std::max(words_.size(), std::size_t{sets} * stride_ + 2));
}

void SetDirectory::touch_beyond_sixteen(std::uint8_t* order, std::uint8_t way) {
  std::uint8_t* const place = std::find(order, order + kMaxWays, way);
  std::rotate(order, place, place + 1);
}

void SetDirectory::demote(Slot slot) {
  touch(slot);
  const Place place{.set = set_of(slot)};
  std::uint8_t* const order = order_in(place.set);
  std::uint32_t rank = 0;
  for (; rank + 1 < ways_ && occupied(by_rank(place, rank + 1)); ++rank) {
    order[rank] = order[rank + 1];
  }
  order[rank] = static_cast<std::uint8_t>(way_of(slot));
}

void SetDirectory::empty_set(std::uint32_t set) {
  std::fill_n(words_of(set), stride_, 0);
  words_of(set)[0] = epoch_;
  std::iota(order_in(set), order_in(set) + ways_, std::uint8_t{0});
}

}  // namespace gpusim
