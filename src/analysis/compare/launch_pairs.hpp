#pragma once

#include <optional>
#include <vector>

#include "gpusim/compare.hpp"

namespace gpusim::what_if {

/// A launch of A and the launch of B that does the same job, by their places in the two lists.
struct LaunchPair {
  std::optional<std::size_t> a;
  std::optional<std::size_t> b;
  PairedBy paired_by = PairedBy::Nothing;

  bool operator==(const LaunchPair&) const = default;
};

/// Every launch is in one pair, alone if need be: A's in their order, then B's that are left.
std::vector<LaunchPair> pair_launches(const std::vector<KernelInfo>& a,
                                      const std::vector<KernelInfo>& b);

}  // namespace gpusim::what_if
