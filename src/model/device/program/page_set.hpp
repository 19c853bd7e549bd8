#pragma once

#include <cstdint>
#include <map>

namespace gpusim {

/// The pages from `first` up to, but not including, `end`.
struct PageRun {
  std::uint64_t first = 0;
  std::uint64_t end = 0;
};

/// A set of page numbers, kept as runs so that an allocation's size costs nothing.
class PageSet {
 public:
  bool empty() const { return ends_.empty(); }
  /// Returns how many of them were new.
  std::uint64_t insert(PageRun pages);
  /// Returns how many of them it held.
  std::uint64_t erase(PageRun pages);

 private:
  std::map<std::uint64_t, std::uint64_t> ends_;  ///< From each run's first page.
};

}  // namespace gpusim
