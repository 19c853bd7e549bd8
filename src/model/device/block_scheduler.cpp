#include "device/block_scheduler.hpp"

#include <algorithm>

namespace gpusim {

BlockScheduler::BlockScheduler(const GpuPlacement& placement, const GpuConfig& gpu)
    : GpuPart(placement, kSmClock), config_(gpu.launch), block_ends_(*this, gpu.sm.count) {}

void BlockScheduler::start_kernel(std::uint64_t blocks, std::uint32_t blocks_per_sm) {
  launched_ = 0;
  block_count_ = blocks;
  retirement_ = {};
  candidates_ = {};
  for (Target& sm : sms_) {
    sm.credits = blocks_per_sm;
    sm.free_at = 0;
  }
  // SMs are numbered GPC by GPC, and a grid too small for all is spread over the GPCs.
  const std::uint64_t used = std::min<std::uint64_t>(blocks, sms_.size());
  for (std::uint64_t place = 0; place < used; ++place) {
    candidates_.push({0, static_cast<std::uint32_t>(place * sms_.size() / used)});
  }
}

Cycle BlockScheduler::collect(std::span<const std::uint32_t> senders) {
  return block_ends_.collect(senders);
}

Cycle BlockScheduler::step(Cycle now) {
  while (next_retirement() <= now) {
    retire(now);
  }
  while (next_launch() <= now) {
    launch(now);
  }
  return std::min(next_retirement(), next_launch());
}

Cycle BlockScheduler::next_retirement() const {
  return std::max(block_ends_.first_arrival(), kSmClock.cycle_of(retirement_.free_at()));
}

void BlockScheduler::retire(Cycle now) {
  const std::uint32_t sm = block_ends_.take().sm;
  const Time retired =
      retirement_.reserve(clock().time_of(now), kSmClock.ticks(config_.retire_interval));
  if (sms_[sm].credits++ == 0) {
    candidates_.push({std::max(sms_[sm].free_at, retired), sm});
  }
}

Cycle BlockScheduler::next_launch() const {
  const bool waiting = launched_ == block_count_ || candidates_.empty();
  return waiting ? kNever : kSmClock.cycle_of(candidates_.top().since);
}

void BlockScheduler::launch(Cycle now) {
  const Candidate next = candidates_.top();
  candidates_.pop();
  Target& target = sms_[next.sm];
  const Time start = clock().time_of(now);
  target.blocks->post(group(), 0, start + clock().time_of(config_.latency), {launched_++});
  // At least a tick, so that with no limit on the rate the SMs still take turns.
  target.free_at = next.since + std::max<Time>(1, kSmClock.ticks(config_.start_interval));
  if (--target.credits > 0) {
    candidates_.push({target.free_at, next.sm});
  }
}

Cycle BlockScheduler::finished_at() const {
  return std::max<Cycle>(0, kSmClock.cycle_of(retirement_.free_at()) - config_.latency);
}

void BlockScheduler::add_usage(ResourceUsage& usage) const {
  usage[Resource::BlockLaunch].add(kSmClock.cycles(retirement_.busy()));
}

}  // namespace gpusim
