#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "base/bits.hpp"
#include "rules/sectors.hpp"

namespace gpusim {

/// Says which allocation of device memory a line belongs to.
class AllocationMap {
 public:
  struct Range {
    Address address = 0;
    std::uint64_t bytes = 0;
  };

  AllocationMap() = default;
  /// The ranges must be in order of address.
  explicit AllocationMap(const std::vector<Range>& ranges) {
    for (const Range& range : ranges) {
      const Line first = range.address / kLineBytes;
      ranges_.push_back(
          {first, divide_up<Address>(range.address + range.bytes, kLineBytes) - first});
    }
  }

  std::size_t size() const { return ranges_.size(); }
  /// The last range that starts before the line's end, if it reaches into the line. There must be
  /// at least one range.
  std::optional<std::size_t> find(Line line) const {
    // A binary search without branches: which array an access is to is hard to predict.
    const Lines* range = ranges_.data();
    for (std::size_t left = size(); left > 1; left -= left / 2) {
      range = range[left / 2].first <= line ? range + left / 2 : range;
    }
    const bool inside = line - range->first < range->count;
    return inside ? std::optional(range - ranges_.data()) : std::nullopt;
  }

 private:
  struct Lines {
    Line first = 0;
    std::uint64_t count = 0;
  };

  std::vector<Lines> ranges_;
};

}  // namespace gpusim
