#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/host_prefetcher.hpp"
#include "isa/arguments.hpp"
#include "sim/time.hpp"
#include "sm/access_listener.hpp"

namespace gpusim {

/// The mbarriers in one block's shared memory. A phase ends when it has had all of its arrivals and
/// all of the bytes that it expects.
///
/// An action is applied when its instruction issues or its message arrives, and says when it takes
/// effect. A phase therefore knows when it ends a little before it does, and no event is needed.
class Mbarriers {
 public:
  struct Mbarrier {
    std::uint32_t offset = 0;
    bool initialised = false;
    std::int64_t expected_arrivals = 0;
    std::int64_t pending_arrivals = 0;
    std::int64_t pending_bytes = 0;  ///< Negative if data has come before it was expected.
    std::uint64_t phase = 0;
    Cycle last_action = 0;
    Cycle phase_start = 0;
    std::vector<AccessOrigin> waiters;  ///< For the present phase to end.

    /// Whether the latest phase of this parity has ended.
    bool has_passed(std::uint32_t parity) const { return initialised && phase % 2 != parity % 2; }
  };

  void clear() { mbarriers_.clear(); }
  /// The reference lasts until the next call.
  Mbarrier& at(std::uint32_t offset);
  std::span<const Mbarrier> all() const { return mbarriers_; }

  /// Does anything but a wait. Returns the waiters that it releases, at Mbarrier::phase_start.
  static std::vector<AccessOrigin> apply(Mbarrier& mbarrier, const MbarrierAction& action,
                                         Cycle when);

  void list_working_set(WorkingSet& memory) const { memory.add(mbarriers_); }

 private:
  std::vector<Mbarrier> mbarriers_;  ///< In order of offset.
};

}  // namespace gpusim
