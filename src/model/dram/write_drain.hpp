#pragma once

#include <cmath>
#include <cstdint>

#include "base/bits.hpp"
#include "config/gpu_config.hpp"
#include "dram/dram_scheduler.hpp"

namespace gpusim {

/// Decides when a channel turns its buses around, which is slow. Writes gather up to the high
/// watermark and drain down to the low one, and dram.batch keeps either kind from starving.
class WriteDrain {
 public:
  explicit WriteDrain(const DramConfig& config)
      : batch_(config.batch),
        requests_(config, config.write_queue),
        rows_(config, config.write_rows) {}

  void reset() {
    served_ = 0;
    owed_ = 0;
  }

  void note_served() { ++served_; }

  /// Returns whether the direction now changes.
  bool turns(Direction direction, const QueueLevel& reads, const QueueLevel& writes) {
    if (!(direction == Direction::Read ? writes_due(reads, writes) : reads_due(reads, writes))) {
      return false;
    }
    served_ = 0;
    owed_ = direction == Direction::Write && !is_low(writes) ? divide_up(reads.requests, 2U) : 0;
    return true;
  }

 private:
  struct Watermarks {
    Watermarks(const DramConfig& config, std::uint32_t capacity)
        : low(static_cast<std::uint32_t>(config.write_low_watermark * capacity)),
          high(static_cast<std::uint32_t>(std::ceil(config.write_high_watermark * capacity))) {}

    std::uint32_t low;
    std::uint32_t high;
  };

  bool is_low(const QueueLevel& writes) const {
    return writes.requests <= requests_.low && writes.rows <= rows_.low;
  }
  bool is_high(const QueueLevel& writes) const {
    return writes.requests >= requests_.high || writes.rows >= rows_.high;
  }
  bool writes_due(const QueueLevel& reads, const QueueLevel& writes) const {
    return writes.requests > 0 &&
           (reads.requests == 0 ||
            (!is_low(writes) && (served_ >= batch_ || (is_high(writes) && served_ >= owed_))));
  }
  bool reads_due(const QueueLevel& reads, const QueueLevel& writes) const {
    return reads.requests > 0 && (is_low(writes) || served_ >= batch_);
  }

  std::uint32_t batch_;
  Watermarks requests_;
  Watermarks rows_;
  std::uint32_t served_ = 0;  ///< Since the last turnaround.
  /// Reads that interrupt writes which have not drained get half their number served before the
  /// high watermark counts again. Waiting for all of them would leave the bus idle behind the last
  /// few.
  std::uint32_t owed_ = 0;
};

}  // namespace gpusim
