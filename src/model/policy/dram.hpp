// The policies of a DRAM channel.
#pragma once

#include <cstdint>

#include "policy/policy.hpp"

namespace gpusim::policy {

/// A request in a channel's queue.
struct DramAccess {
  RequestView request;  ///< A Read, a Prefetch or a Write.
  unsigned bank = 0;
  std::uint64_t row = 0;
  bool row_hit = false;      ///< Its row is open.
  std::uint32_t streak = 0;  ///< The accesses that the bank's open row has served.
};

/// Orders the reads, or the writes, that wait in a channel. A row that has just been opened serves
/// a request before it closes, whatever the order.
class DramScheduler : public Policy {
 public:
  static constexpr Kind kKind = Kind::DramScheduler;

  /// The highest goes first, in a bank and among the banks that are ready, and then the oldest.
  virtual std::int64_t priority(const DramAccess& access) const = 0;
  /// Whether a pseudo-channel's bus waits for the request that is first, even if others are ready.
  virtual bool in_order() const { return false; }
  /// Returns whether this changes any priority in another bank.
  virtual bool served(const DramAccess& /*access*/) { return false; }
};

/// Chooses when a row closes.
class Page : public Policy {
 public:
  static constexpr Kind kKind = Kind::Page;

  /// The access has been served: returns whether its row now closes. `wanted` says whether another
  /// request for the row is waiting.
  virtual bool closes_after(const DramAccess& access, bool wanted) = 0;
};

}  // namespace gpusim::policy
