#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "rules/sectors.hpp"

namespace gpusim {

/// Says which allocation of device memory a line belonged to when a given kernel was launched.
/// Kernels of different streams run out of order, so any launch can be asked about at any time.
///
/// It is a segment tree over the launches: an allocation is listed in the few nodes that cover its
/// lifetime. Neither building it nor asking it takes time for every pair of launch and allocation.
class AllocationHistory {
 public:
  struct Allocation {
    Address address = 0;
    std::uint64_t bytes = 0;
    std::size_t first_launch = 0;
    std::size_t end_launch = 0;  ///< The first at which it is no longer live.
  };

  /// Consecutive lines that all belong to one allocation, or all to none.
  struct Stretch {
    Line first = 0;
    std::uint64_t count = 0;
    std::optional<std::size_t> allocation;  ///< Its place in the constructor's list.
  };

  AllocationHistory(std::vector<Allocation> allocations, std::size_t launches);

  bool empty() const { return allocations_.empty(); }
  /// A line belongs to the last allocation that starts before its end, if that one reaches it.
  Stretch stretch_around(Line line, std::size_t launch) const;

 private:
  Line first_line(std::size_t allocation) const {
    return allocations_[allocation].address / kLineBytes;
  }

  std::vector<Allocation> allocations_;
  std::size_t launches_;
  std::vector<std::vector<std::size_t>> nodes_;  ///< Each lists allocations in order of address.
};

}  // namespace gpusim
