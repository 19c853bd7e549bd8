#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "base/enum_array.hpp"
#include "base/host_prefetcher.hpp"
#include "config/gpu_config.hpp"
#include "sim/time.hpp"

namespace gpusim {

enum class Direction : std::uint8_t { Read, Write };
template <>
inline constexpr auto kLastValue<Direction> = Direction::Write;

constexpr Direction opposite(Direction direction) {
  return direction == Direction::Read ? Direction::Write : Direction::Read;
}

/// The timing rules of one DRAM channel, in its own cycles. It keeps the earliest time at which
/// each command is allowed, for the bus, each bank group and each bank; a command only raises them.
/// DramScheduler chooses which command to issue.
class DramTiming {
 public:
  static constexpr std::uint64_t kClosed = ~std::uint64_t{0};

  explicit DramTiming(const DramConfig& config);

  void reset();

  std::uint64_t open_row(unsigned bank) const { return banks_[bank].row; }

  /// Opening a row is a precharge, if another is open, and then an activation. Both are scheduled
  /// together, no sooner than the precharge could be issued. This is the channel's constraint, from
  /// tRRD and tFAW.
  Cycle earliest_open() const { return next_activate_ - precharge_; }
  /// The bank's own constraint, from tRAS, tRTP, tWR and refresh.
  Cycle earliest_open(unsigned bank) const { return banks_[bank].earliest_open; }
  /// Returns the cycle of the activation.
  Cycle open(unsigned bank, std::uint64_t row, Cycle now);
  /// Precharges the open row as soon as its last access allows.
  void close(unsigned bank) {
    banks_[bank].row = kClosed;
    banks_[bank].earliest_open += precharge_;
  }

  /// The data bus's constraint, with its turnarounds.
  Cycle earliest_transfer(Direction direction) const { return bus_free_[direction]; }
  /// The constraints of the bank and its group, from tRCD and tCCD_L.
  Cycle earliest_transfer(unsigned bank, Direction direction) const {
    const Bank& state = banks_[bank];
    return std::max(group_free_[state.group], state.activated + to_column_[direction]);
  }
  /// Moves sectors of the open row in bursts back to back. Returns when the last has arrived.
  Cycle transfer(unsigned bank, Direction direction, unsigned sectors, Cycle now);

  Cycle next_refresh() const { return next_refresh_; }
  /// Does every refresh that is due by `now`, and returns the banks that they closed.
  [[gnu::noinline]] std::uint64_t refresh_until(Cycle now);

  /// For how long a transfer uses the data bus.
  Cycle bus_cycles(unsigned sectors) const { return sectors * burst_; }

  void list_working_set(WorkingSet& memory) const {
    memory.add(group_free_);
    memory.add(banks_);
  }

 private:
  struct Bank {
    std::uint64_t row = kClosed;
    Cycle activated = 0;
    /// When an open row may be precharged, or a closed bank activated.
    Cycle earliest_open = 0;
    std::uint32_t group = 0;
  };

  void refresh(unsigned bank, Cycle now);

  const DramConfig& config_;
  Cycle burst_;
  Cycle precharge_;
  Cycle activate_to_precharge_;
  Cycle activate_to_activate_;
  Cycle four_activates_;
  Cycle read_to_precharge_;
  Cycle write_recovery_;
  Cycle read_to_write_;
  Cycle write_to_read_;
  Cycle refresh_;
  Cycle refresh_step_;
  EnumArray<Direction, Cycle> to_column_;
  EnumArray<Direction, Cycle> to_data_;

  EnumArray<Direction, Cycle> bus_free_;
  Cycle next_activate_ = 0;
  Cycle next_refresh_ = 0;
  unsigned bank_to_refresh_ = 0;
  std::uint64_t activations_ = 0;
  std::array<Cycle, 4> recent_activations_{};
  std::vector<Cycle> group_free_;
  std::vector<Bank> banks_;
};

}  // namespace gpusim
