#include "device/dispatcher.hpp"

#include <algorithm>

namespace gpusim {

Dispatcher::Dispatcher(Seat seat, const GpuConfig& gpu)
    : Part(seat, Clock()), config_(gpu.launch), block_ends_(*this, gpu.sm.count) {}

void Dispatcher::start_kernel(std::uint64_t blocks, std::uint32_t blocks_per_sm) {
  launched_ = 0;
  block_count_ = blocks;
  retirement_ = {};
  turns_ = {};
  for (Target& sm : sms_) {
    sm.credits = blocks_per_sm;
    sm.free_at = 0;
  }
  // SMs are numbered cluster by cluster, and a grid too small for all is spread over the clusters.
  const std::uint64_t used = std::min<std::uint64_t>(blocks, sms_.size());
  for (std::uint64_t place = 0; place < used; ++place) {
    turns_.push({0, static_cast<std::uint32_t>(place * sms_.size() / used)});
  }
}

Cycle Dispatcher::collect(std::span<const std::uint32_t> senders) {
  return block_ends_.collect(senders);
}

Cycle Dispatcher::step(Cycle now) {
  while (next_retirement() <= now) {
    retire(now);
  }
  while (next_launch() <= now) {
    launch(now);
  }
  return std::min(next_retirement(), next_launch());
}

Cycle Dispatcher::next_retirement() const {
  return std::max(block_ends_.first_arrival(), sm_cycle_of(retirement_.free_at()));
}

void Dispatcher::retire(Cycle now) {
  const std::uint32_t sm = block_ends_.take().sm;
  const Time turn = retirement_.reserve(clock().time_of(now), sm_ticks(config_.retire_interval));
  if (sms_[sm].credits++ == 0) {
    turns_.push({std::max(sms_[sm].free_at, turn), sm});
  }
}

Cycle Dispatcher::next_launch() const {
  const bool waiting = launched_ == block_count_ || turns_.empty();
  return waiting ? kNever : sm_cycle_of(turns_.top().since);
}

void Dispatcher::launch(Cycle now) {
  const Turn turn = turns_.top();
  turns_.pop();
  Target& target = sms_[turn.sm];
  const Time start = clock().time_of(now);
  target.blocks->post(group(), 0, start + clock().time_of(config_.latency), {launched_++});
  // At least a tick, so that with no limit on the rate the SMs still take turns.
  target.free_at = turn.since + std::max<Time>(1, sm_ticks(config_.start_interval));
  if (--target.credits > 0) {
    turns_.push({target.free_at, turn.sm});
  }
}

Cycle Dispatcher::finished_at() const {
  return std::max<Cycle>(0, sm_cycle_of(retirement_.free_at()) - config_.latency);
}

void Dispatcher::add_usage(ResourceUsage& usage) const {
  usage[Resource::BlockLaunch].add(sm_cycles(retirement_.busy()));
}

}  // namespace gpusim
