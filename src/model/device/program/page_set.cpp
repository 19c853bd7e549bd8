#include "device/program/page_set.hpp"

#include <algorithm>
#include <iterator>

namespace gpusim {

std::uint64_t PageSet::insert(PageRun pages) {
  const std::uint64_t held = erase(pages);
  if (pages.first < pages.end) {
    ends_.emplace(pages.first, pages.end);
  }
  return pages.end - pages.first - held;
}

std::uint64_t PageSet::erase(PageRun pages) {
  auto run = ends_.upper_bound(pages.first);
  if (run != ends_.begin() && std::prev(run)->second > pages.first) {
    --run;
  }
  std::uint64_t held = 0;
  while (run != ends_.end() && run->first < pages.end) {
    const auto [first, end] = *run;
    held += std::min(end, pages.end) - std::max(first, pages.first);
    run = ends_.erase(run);
    if (first < pages.first) {
      ends_.emplace(first, pages.first);
    }
    if (end > pages.end) {
      ends_.emplace(pages.end, end);
    }
  }
  return held;
}

}  // namespace gpusim
