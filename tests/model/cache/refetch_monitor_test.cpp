#include "cache/refetch_monitor.hpp"

#include "support/catch.hpp"

using namespace gpusim;

namespace {

constexpr Line kCacheLines = 4096;

/// Of one pass over so many lines, each of which misses.
double refetched_share(RefetchMonitor& monitor, Line lines) {
  double watched = 0;
  double refetched = 0;
  for (Line line = 0; line < lines; ++line) {
    if (RefetchMonitor::watches(line)) {
      ++watched;
      refetched += monitor.fill(line) ? 1 : 0;
    }
  }
  return refetched / watched;
}

}  // namespace

TEST_CASE("a miss is a refetch if a cache of twice the size would have kept its line") {
  RefetchMonitor monitor;
  monitor.reset(kCacheLines);
  CHECK(refetched_share(monitor, kCacheLines * 3 / 2) == 0);
  CHECK(refetched_share(monitor, kCacheLines * 3 / 2) > 0.8);

  monitor.reset(kCacheLines);
  CHECK(refetched_share(monitor, 3 * kCacheLines) == 0);
  CHECK(refetched_share(monitor, 3 * kCacheLines) == 0);
}
