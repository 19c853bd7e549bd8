#include "stats/allocation_history.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/bits.hpp"

namespace gpusim {

AllocationHistory::AllocationHistory(std::vector<Allocation> allocations, std::size_t launches)
    : allocations_(std::move(allocations)),
      launches_(launches),
      nodes_(empty() ? 0 : 2 * launches) {
  std::vector<std::size_t> order(allocations_.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order, {}, [this](std::size_t at) { return allocations_[at].address; });
  for (const std::size_t index : order) {
    std::size_t left = launches + allocations_[index].first_launch;
    std::size_t right = launches + allocations_[index].end_launch;
    for (; left < right; left /= 2, right /= 2) {
      if (left % 2 == 1) {
        nodes_[left++].push_back(index);
      }
      if (right % 2 == 1) {
        nodes_[--right].push_back(index);
      }
    }
  }
}

AllocationHistory::Stretch AllocationHistory::stretch_around(Line line, std::size_t launch) const {
  std::optional<std::size_t> below;
  Line next = ~Line{0};
  for (std::size_t node = launches_ + launch; node > 0; node /= 2) {
    const std::vector<std::size_t>& live = nodes_[node];
    const auto above =
        std::ranges::upper_bound(live, line, {}, [this](std::size_t at) { return first_line(at); });
    if (above != live.end()) {
      next = std::min(next, first_line(*above));
    }
    if (above != live.begin() &&
        (!below || allocations_[above[-1]].address > allocations_[*below].address)) {
      below = above[-1];
    }
  }
  if (!below) {
    return {0, next};
  }
  const Allocation& allocation = allocations_[*below];
  const Line first = first_line(*below);
  const Line end = std::clamp(divide_up<Address>(allocation.address + allocation.bytes, kLineBytes),
                              first, next);
  return line < end ? Stretch{first, end - first, below} : Stretch{end, next - end};
}

}  // namespace gpusim
