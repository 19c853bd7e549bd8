// What std::vector and std::ranges gain only in C++23.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace gpusim {

/// What `function`, which may be a pointer to a member, gives for each item.
template <typename Range, typename Function>
auto transformed(const Range& items, Function function) {
  std::vector<std::decay_t<decltype(std::invoke(function, *std::begin(items)))>> results;
  std::ranges::transform(items, std::back_inserter(results), function);
  return results;
}

template <typename Item>
void append_range(std::vector<Item>& items, const std::vector<Item>& more) {
  items.insert(items.end(), more.begin(), more.end());
}

}  // namespace gpusim
