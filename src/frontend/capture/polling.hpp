#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "capture/execution_counts.hpp"
#include "capture/launch_records.hpp"
#include "capture/sites.hpp"
#include "isa/sass/listing.hpp"

namespace gpusim::capture {

/// Whether the instruction is the branch that repeats a failed wait at an mbarrier. A failed wait
/// leaves no record, so such a loop is shortened by ignoring its counts.
bool closes_barrier_wait(const Listing& listing, std::uint32_t place);

/// Shortens polling loops to one iteration, since their length reflects only the timing under the
/// tracer.
class PollingFilter {
 public:
  PollingFilter(const Listing& listing, const std::vector<Site>& sites,
                const ExecutionCounts& counts);

  /// A warp's records without those that repeat a poll. The result lasts until the next call.
  std::span<const Record> apply(std::span<const Record> records);
  std::uint64_t removed() const { return removed_; }

 private:
  std::vector<bool> may_poll_;
  bool any_may_poll_ = false;
  std::vector<Record> kept_;
  std::uint64_t removed_ = 0;
};

}  // namespace gpusim::capture
