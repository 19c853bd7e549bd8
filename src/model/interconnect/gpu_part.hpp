// The parts of a GPU, as sim/part.hpp defines parts, and the phases of a window in which they run:
//
//     Endpoints   SMs, the copy engine and DRAM channels
//     Detours     the MMU, for requests that miss in their SM's TLB
//     Requests    L2 slices, the switches between SMs and the command processor
//     Replies     GPC ports
//
// The shortest round trip, and so the window, is over 200 cycles on an H100, unless a kernel runs
// in clusters.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "interconnect/account.hpp"
#include "sim/part_registry.hpp"

namespace gpusim {

/// The SMs run on the reference clock.
constexpr Clock kSmClock;

/// A group of parts, with the accounts that they share.
struct GpuGroup : Group {
  std::array<Account*, kLaunchIds> accounts{};
  std::uint32_t meter_count = 0;

  /// Only while the parts are being made.
  Meter add_meters(std::uint32_t count = 1) {
    return Meter(std::exchange(meter_count, meter_count + count));
  }
};

using GpuPlacement = Placement<GpuGroup>;

class GpuPart : public Part {
 public:
  GpuPart(const GpuPlacement& placement, Clock clock) : Part(placement, clock) {}

  GpuGroup& group() const { return static_cast<GpuGroup&>(Part::group()); }
  Account& account(unsigned launch) const { return *group().accounts[launch]; }

  /// Returns to the state in which it was made. No message may be in flight.
  virtual void reset() {}
  /// Adds how busy a launch kept its resources, from that launch's account in its group.
  virtual void add_usage(const Account& /*account*/, ResourceUsage& /*usage*/) const {}

  /// Where the part's policies count. They know of no launch, so the part moves their counts to
  /// one with credit_policies() after it has consulted them.
  std::span<std::uint64_t> policy_counts() { return policy_counts_.values; }
  void credit_policies(Account& account) {
    account.policies += policy_counts_;
    std::ranges::fill(policy_counts_.values, 0);
  }

 private:
  PolicyCounts policy_counts_;
};

using GpuParts = PartRegistry<GpuPart, GpuGroup>;

}  // namespace gpusim
