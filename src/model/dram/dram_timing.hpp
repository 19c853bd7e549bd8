#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "base/bits.hpp"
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
/// each command is allowed, for each pseudo-channel, bank group and bank; a command only raises
/// them. DramScheduler chooses which command to issue.
///
/// Consecutive banks lie in different pseudo-channels, and then in different groups.
class DramTiming {
 public:
  static constexpr std::uint64_t kClosed = ~std::uint64_t{0};
  static constexpr unsigned kMostPseudoChannels = 4;

  explicit DramTiming(const DramConfig& config);

  void reset();

  unsigned pseudo_channels() const { return pseudo_channels_; }
  unsigned pseudo_channel_of(unsigned bank) const { return banks_[bank].pseudo_channel; }
  std::uint64_t open_row(unsigned bank) const { return banks_[bank].row; }

  /// A pseudo-channel's constraint on activations, from tRRD and tFAW.
  Cycle bus_can_activate(unsigned pseudo_channel) const {
    return buses_[pseudo_channel].next_activate;
  }
  /// The bank's own constraint, from refresh and from the precharge of its last row, which follows
  /// tRAS, tRTP and tWR.
  Cycle bank_can_activate(unsigned bank) const {
    const Bank& state = banks_[bank];
    return state.idle_from + (precharge_ & static_cast<Cycle>(all_or_none(state.row != kClosed)));
  }
  /// Replaces the row that the bank had open, if any.
  void activate(unsigned bank, std::uint64_t row, Cycle now);

  /// Says that the open row is no longer needed, so that its precharge issues as soon as the rules
  /// allow. A precharge is thus no event of its own: settle_precharge() finds whether it has
  /// issued.
  void plan_precharge(unsigned bank, Cycle now) {
    Bank& state = banks_[bank];
    state.idle_from = state.row == kClosed ? state.idle_from : std::max(state.idle_from, now);
  }
  /// Closes the row if its planned precharge issued before `now`. Until then it can still be used.
  void settle_precharge(unsigned bank, Cycle now) {
    if (banks_[bank].row != kClosed && banks_[bank].idle_from < now) {
      close(bank);
    }
  }
  /// Precharges the open row as soon as its last access allows.
  void close(unsigned bank) {
    banks_[bank].row = kClosed;
    banks_[bank].idle_from += precharge_;
  }

  /// The constraint of a pseudo-channel's data bus, with its turnarounds.
  Cycle bus_can_transfer(unsigned pseudo_channel, Direction direction) const {
    return buses_[pseudo_channel].free[direction];
  }
  /// The constraints of the bank and its group, from tRCD and tCCD_L.
  Cycle bank_can_transfer(unsigned bank, Direction direction) const {
    const Bank& state = banks_[bank];
    return std::max(group_free_[state.group], state.activated + to_column_[direction]);
  }
  /// Moves sectors of the open row, a burst for each. Returns when the last has arrived.
  Cycle transfer(unsigned bank, Direction direction, unsigned sectors, Cycle now);

  Cycle next_refresh() const { return next_refresh_; }
  /// Does every refresh that is due by `now`, and returns the banks that they closed.
  [[gnu::noinline]] std::uint64_t refresh_until(Cycle now);

  /// For how long a transfer would use the whole width of the channel.
  Cycle channel_cycles(unsigned sectors) const { return sectors * channel_burst_; }

  void list_working_set(WorkingSet& memory) const {
    memory.add(group_free_);
    memory.add(banks_);
  }

 private:
  static constexpr unsigned kMostInterleaved = 8;

  /// A pseudo-channel's data bus, and its limit on activations.
  struct Bus {
    EnumArray<Direction, Cycle> free;
    /// The bursts of one request are tCCD_L apart, and those of other groups fill the gaps. The bus
    /// thus serves dram.timing.same_group_bursts requests at once. This has when each ends, sorted.
    std::array<Cycle, kMostInterleaved> interleaved{};
    Cycle next_activate = 0;
    std::uint64_t activations = 0;
    std::array<Cycle, 4> recent_activations{};
  };

  struct Bank {
    std::uint64_t row = kClosed;
    Cycle activated = 0;
    /// When an open row may be precharged, or a closed bank activated.
    Cycle idle_from = 0;
    std::uint32_t pseudo_channel = 0;
    std::uint32_t group = 0;
  };

  void refresh(unsigned bank, Cycle now);
  void stall(Bus& bus, Cycle now) const;

  const DramConfig& config_;
  unsigned pseudo_channels_;
  Cycle channel_burst_;
  unsigned interleaved_;
  Cycle burst_;
  Cycle same_group_burst_;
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
  Cycle refresh_stall_ = 0;
  EnumArray<Direction, Cycle> to_column_;
  EnumArray<Direction, Cycle> to_data_;

  Cycle next_refresh_ = 0;
  unsigned bank_to_refresh_ = 0;
  std::vector<Cycle> group_free_;
  std::vector<Bank, LineAligned<Bank>> banks_;
  std::array<Bus, kMostPseudoChannels> buses_;
};

}  // namespace gpusim
