#pragma once

#include <array>
#include <cstdint>

#include "base/bits.hpp"
#include "isa/checks.hpp"
#include "isa/instruction.hpp"

namespace gpusim {

/// The barriers of one block. Sets of warps are masks, by a warp's number in its block.
class Barriers {
 public:
  explicit Barriers(unsigned warps = 0) : warps_(warps), live_(low_bits(warps)) {}

  /// Returns the warps that may go on: none, or all that waited, this one among them.
  std::uint64_t arrive(unsigned warp, const BarrierFields& fields);
  /// No barrier waits for a warp that has exited. Returns the warps that this exit releases.
  std::uint64_t end_warp(unsigned warp);

  /// Whether some warps are live and all of them wait.
  bool deadlocked() const { return live_ != 0 && waiting_ == live_; }
  unsigned arrived(unsigned number) const { return barriers_[number].arrived; }
  unsigned expected(unsigned number) const { return barriers_[number].expected; }

 private:
  struct Barrier {
    std::uint64_t waiting = 0;
    std::uint64_t came = 0;  ///< With those that went straight on.
    std::uint32_t arrived = 0;
    std::uint32_t expected = 0;
  };

  std::uint64_t release_if_complete(unsigned number);

  unsigned warps_;
  std::uint64_t live_;
  std::uint64_t waiting_ = 0;
  std::uint32_t in_use_ = 0;
  std::array<Barrier, kBarrierCount> barriers_{};
};

}  // namespace gpusim
