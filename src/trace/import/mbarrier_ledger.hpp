#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "isa/arguments.hpp"
#include "trace/kernel_walk.hpp"

namespace gpusim {

/// Adds up all that a kernel does to each mbarrier, to find a wait for a phase that nothing ends.
class MbarrierLedger {
 public:
  explicit MbarrierLedger(const KernelReader& kernel) : kernel_(kernel) {}

  /// Executions come warp by warp, with arguments that are in range.
  void add(const Execution& execution);
  /// Says which mbarrier such a wait is at, if there is one.
  std::optional<std::string> endless_wait() const;

 private:
  struct Account {
    std::uint32_t arrivals_per_phase = 0;
    /// It was invalidated or lost a participant, so totals say nothing of its phases.
    bool changes = false;
    std::uint64_t arrivals = 0;
    std::int64_t bytes_due = 0;
    /// The fewest phases that must end for the waits of any warp, and of the latest.
    std::uint64_t phases_awaited = 0;
    std::uint64_t phases_seen = 0;
    std::uint32_t latest_warp = 0;
  };

  Account& account_at(Address address, std::uint64_t block);
  void add_copy(const BulkCopy& copy, std::uint64_t block);
  static void add_action(const MbarrierAction& action, std::uint32_t warp, Account& account);

  const KernelReader& kernel_;
  /// By block and offset.
  std::map<std::pair<std::uint64_t, std::uint32_t>, Account> accounts_;
};

}  // namespace gpusim
