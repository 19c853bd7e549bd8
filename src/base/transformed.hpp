#pragma once

#include <functional>
#include <type_traits>
#include <vector>

namespace gpusim {

/// A vector of `function(item)` for each item, in order. The function may be a pointer to a member.
template <typename Items, typename Function>
auto transformed(const Items& items, Function function) {
  std::vector<std::decay_t<decltype(std::invoke(function, *items.begin()))>> results;
  results.reserve(items.size());
  for (const auto& item : items) {
    results.push_back(std::invoke(function, item));
  }
  return results;
}

}  // namespace gpusim
