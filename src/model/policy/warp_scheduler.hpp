#pragma once

#include <cstdint>
#include <optional>

#include "policy/policy.hpp"

namespace gpusim::policy {

/// One scheduler's warps, which are numbered from 0 to 63. A set of them is a mask.
class Warps {
 public:
  struct Next {
    std::uint32_t pc = 0;
    std::optional<RequestKind> access;  ///< If it goes through the L1.
  };

  virtual ~Warps() = default;

  /// Those that can issue now or at a known time. The rest wait for memory or at a barrier.
  virtual std::uint64_t running() const = 0;
  /// The first to have started, of a set that is not empty.
  virtual unsigned oldest(std::uint64_t among) const = 0;
  /// Whether the instruction that issued last had the compiler's flag to prefer another warp.
  virtual bool yielded() const = 0;
  /// The instruction that a running warp will issue.
  virtual Next next(unsigned warp) const = 0;
};

/// Chooses which warp issues.
class WarpScheduler : public Policy {
 public:
  static constexpr Kind kKind = Kind::WarpScheduler;

  /// Returns one of `ready`, which is not empty. That warp then issues.
  virtual unsigned pick(std::uint64_t ready, const Warps& warps) = 0;
};

}  // namespace gpusim::policy
