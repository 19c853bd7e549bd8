// The two sides of a comparison: their names, and which of their launches and sites correspond.
#pragma once

#include <algorithm>
#include <cmath>

#include "gpusim/compare.hpp"
#include "gpusim/error.hpp"

namespace gpusim::what_if {

constexpr Both<std::string_view> kSideNames = {"A", "B"};

/// Calls `work`, and puts the side's name before the message of any InputError.
template <typename Work>
auto naming_the_side(unsigned side, Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError("side " + std::string(kSideNames[side]) + ": " + error.what());
  }
}

/// The largest change of time first, whichever its sign; unknown ones last.
template <typename Item>
void sort_by_change(std::vector<Item>& items) {
  std::ranges::stable_sort(items, std::greater(), [](const Item& item) {
    const double change = item.change_us();
    return std::isnan(change) ? -1 : std::abs(change);
  });
}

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

/// Finds the sites that correspond in two versions of a kernel. An edit moves lines and PCs, so
/// sites are paired by opcode: in order if both kernels have as many, or else by line, with the
/// remaining ones treated as one site. The largest change comes first.
std::vector<SitePair> pair_sites(const std::vector<CodeSite>& a, const std::vector<CodeSite>& b);

}  // namespace gpusim::what_if
