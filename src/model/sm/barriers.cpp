#include "sm/barriers.hpp"

#include "isa/lanes.hpp"

namespace gpusim {

std::uint64_t Barriers::arrive(unsigned warp, const BarrierFields& fields) {
  Barrier& barrier = barriers_[fields.number];
  barrier.expected = fields.threads == 0 ? warps_ : (fields.threads - 1) / kWarpSize + 1;
  ++barrier.arrived;
  barrier.came |= bit(warp);
  in_use_ |= 1U << fields.number;
  if (fields.waits) {
    barrier.waiting |= bit(warp);
    waiting_ |= bit(warp);
  }
  return release_if_complete(fields.number);
}

std::uint64_t Barriers::end_warp(unsigned warp) {
  live_ &= ~bit(warp);
  std::uint64_t released = 0;
  for (const unsigned number : SetBits(in_use_)) {
    released |= release_if_complete(number);
  }
  return released;
}

std::uint64_t Barriers::release_if_complete(unsigned number) {
  Barrier& barrier = barriers_[number];
  // Exited warps count as arrived only once every live warp has arrived. Otherwise a barrier for
  // part of the block would open early when warps that never use it exit.
  const bool nobody_else_can_come = (live_ & ~barrier.came) == 0 && barrier.expected <= warps_;
  if (barrier.arrived < barrier.expected && !nobody_else_can_come) {
    return 0;
  }
  const std::uint64_t released = barrier.waiting;
  waiting_ &= ~released;
  barrier = {};
  in_use_ &= ~(1U << number);
  return released;
}

}  // namespace gpusim
