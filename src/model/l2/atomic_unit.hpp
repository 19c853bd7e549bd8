#pragma once

#include <algorithm>
#include <array>

#include "config/gpu_config.hpp"
#include "interconnect/messages.hpp"
#include "sim/time.hpp"

namespace gpusim {

/// The ALU in which a slice performs atomics, in order. Updates of different sectors are pipelined,
/// but each update of a sector waits for the result of the last. Reads and writes go on beside it.
class AtomicUnit {
 public:
  AtomicUnit(const L2Config& config, const Clock& clock)
      : whole_ticks_(clock.ticks(kSectorBytes / config.write_bandwidth)),
        partial_ticks_(std::max(whole_ticks_, clock.ticks(config.partial_atomic_interval))),
        integer_latency_(clock.ticks(config.integer_atomic_latency)),
        float_latency_(clock.ticks(config.float_atomic_latency)) {}

  void reset() {
    free_at_ = 0;
    recent_ = {};
  }

  /// Returns for how long the request keeps the unit from others, with its wait for operands.
  Time perform(const Request& request, Time now) {
    const Time latency = request.floating_point ? float_latency_ : integer_latency_;
    const Time turn = std::max(now, free_at_);
    const Time start = std::max(turn, operands_ready(request));
    const unsigned whole =
        std::min<unsigned>(count_sectors(request.bytes.whole_sectors()), request.updates);
    const Time pipelined = whole * whole_ticks_ + (request.updates - whole) * partial_ticks_;
    free_at_ = start + std::max(pipelined, (request.rounds - 1) * latency + whole_ticks_);
    recent_ = {{{request.line, request.sectors, start + request.rounds * latency}, recent_[0]}};
    return free_at_ - turn;
  }

  Time free_at() const { return free_at_; }

 private:
  struct Update {
    Line line = 0;
    SectorMask sectors = 0;
    Time done = 0;
  };

  Time operands_ready(const Request& request) const {
    Time ready = 0;
    for (const Update& earlier : recent_) {
      if (earlier.line == request.line && (earlier.sectors & request.sectors) != 0) {
        ready = std::max(ready, earlier.done);
      }
    }
    return ready;
  }

  const Time whole_ticks_;
  const Time partial_ticks_;
  const Time integer_latency_;
  const Time float_latency_;
  Time free_at_ = 0;
  /// The latest first. An update takes at least a cycle, so two cover a latency of three.
  std::array<Update, 2> recent_{};
};

}  // namespace gpusim
