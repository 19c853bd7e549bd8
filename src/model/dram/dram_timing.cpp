#include "dram/dram_timing.hpp"

#include <cmath>

#include "base/bits.hpp"
#include "rules/sectors.hpp"

namespace gpusim {
namespace {

/// A delay lasts a whole number of cycles, and never less than it should.
Cycle cycles_of(std::uint64_t picoseconds, const DramConfig& config) {
  constexpr double kRoundingSlack = 1e-6;
  const double exact = static_cast<double>(picoseconds) * 1e-12 * static_cast<double>(config.clock);
  return static_cast<Cycle>(std::ceil(exact - kRoundingSlack));
}

}  // namespace

DramTiming::DramTiming(const DramConfig& config)
    : config_(config),
      pseudo_channels_(pseudo_channels_of(config)),
      channel_burst_(divide_up(kSectorBytes, config.bus_bandwidth)),
      interleaved_(config.timing.same_group_bursts),
      burst_(channel_burst_ * pseudo_channels()),
      same_group_burst_(burst_ * interleaved_),
      precharge_(cycles_of(config.timing.precharge, config)),
      activate_to_precharge_(cycles_of(config.timing.activate_to_precharge, config)),
      activate_to_activate_(
          cycles_of(config.timing.activate_to_activate * pseudo_channels(), config)),
      four_activates_(cycles_of(config.timing.four_activates * pseudo_channels(), config)),
      read_to_precharge_(cycles_of(config.timing.read_to_precharge, config)),
      write_recovery_(cycles_of(config.timing.write_recovery, config)),
      read_to_write_(cycles_of(config.timing.read_to_write, config)),
      write_to_read_(cycles_of(config.timing.write_to_read, config)),
      refresh_(cycles_of(config.timing.refresh, config)),
      refresh_step_(cycles_of(config.timing.refresh_interval, config)),
      to_column_{{cycles_of(config.timing.activate_to_read, config),
                  cycles_of(config.timing.activate_to_write, config)}},
      to_data_{{cycles_of(config.timing.read, config), cycles_of(config.timing.write, config)}} {
  if (config.refresh == RefreshMode::PerBank) {
    refresh_step_ = divide_up<Cycle>(refresh_step_, config.banks);
    // The stalls must leave time to work in.
    refresh_stall_ = std::min(cycles_of(config.timing.refresh_stall, config),
                              refresh_step_ * pseudo_channels() / 2);
  }
  reset();
}

void DramTiming::reset() {
  for (Bus& bus : buses_) {
    bus = {};
    bus.recent_activations.fill(-four_activates_);
  }
  next_refresh_ = config_.refresh == RefreshMode::Off ? kNever : refresh_step_;
  bank_to_refresh_ = 0;
  const unsigned groups = round_up(config_.bank_groups, pseudo_channels());
  group_free_.assign(groups, 0);
  banks_.assign(config_.banks, {});
  for (unsigned bank = 0; bank < config_.banks; ++bank) {
    banks_[bank].pseudo_channel = bank % pseudo_channels();
    banks_[bank].group = bank % groups;
  }
}

void DramTiming::activate(unsigned bank, std::uint64_t row, Cycle now) {
  Bank& state = banks_[bank];
  state.row = row;
  state.activated = now;
  state.idle_from = now + activate_to_precharge_;

  Bus& bus = buses_[state.pseudo_channel];
  bus.recent_activations[bus.activations++ % 4] = now;
  const Cycle fourth_last = bus.recent_activations[bus.activations % 4];
  bus.next_activate = std::max(now + activate_to_activate_, fourth_last + four_activates_);
}

Cycle DramTiming::transfer(unsigned bank, Direction direction, unsigned sectors, Cycle now) {
  Bank& state = banks_[bank];
  Bus& bus = buses_[state.pseudo_channel];
  const Cycle end = now + sectors * same_group_burst_;
  group_free_[state.group] = end;
  // It takes the place of the request that ended first.
  Cycle later = end;
  for (unsigned next = 1; next < interleaved_; ++next) {
    bus.interleaved[next - 1] = std::min(later, bus.interleaved[next]);
    later = std::max(later, bus.interleaved[next]);
  }
  bus.interleaved[interleaved_ - 1] = later;
  bus.free[direction] = std::max(now + burst_, bus.interleaved[0]);

  const Cycle last_burst = end - same_group_burst_;
  const Cycle arrived = last_burst + burst_ + to_data_[direction];
  Cycle& turned = bus.free[opposite(direction)];
  turned = std::max(turned, bus.free[direction]);
  if (direction == Direction::Read) {
    turned = std::max(turned, last_burst + burst_ + read_to_write_);
    state.idle_from = std::max(state.idle_from, last_burst + read_to_precharge_);
  } else {
    turned = std::max(turned, arrived + write_to_read_);
    state.idle_from = std::max(state.idle_from, arrived + write_recovery_);
  }
  return arrived;
}

std::uint64_t DramTiming::refresh_until(Cycle now) {
  const bool per_bank = config_.refresh == RefreshMode::PerBank;
  const Cycle round = per_bank ? refresh_step_ * config_.banks : refresh_step_;
  std::uint64_t closed = 0;
  for (unsigned done = 0; next_refresh_ <= now; next_refresh_ += refresh_step_) {
    // After two rounds with nothing else going on, every further round leaves the same state.
    if (done == 2 * config_.banks && now - next_refresh_ >= 2 * round) {
      next_refresh_ += ((now - next_refresh_) / round - 1) * round;
    }
    const std::uint64_t banks = per_bank ? bit(bank_to_refresh_) : low_bits(config_.banks);
    for (const unsigned bank : SetBits(banks)) {
      refresh(bank, next_refresh_);
      ++done;
    }
    closed |= banks;
    bank_to_refresh_ = bank_to_refresh_ + 1 == config_.banks ? 0 : bank_to_refresh_ + 1;
  }
  return closed;
}

void DramTiming::refresh(unsigned bank, Cycle now) {
  Bank& state = banks_[bank];
  const Cycle start = std::max(now, state.idle_from) + (state.row == kClosed ? 0 : precharge_);
  state.row = kClosed;
  state.idle_from = start + refresh_;
  if (refresh_stall_ > 0) {
    stall(buses_[state.pseudo_channel], now);
  }
}

void DramTiming::stall(Bus& bus, Cycle now) const {
  const auto delay = [&](Cycle& time) { time = std::max(time, now) + refresh_stall_; };
  delay(bus.free[Direction::Read]);
  delay(bus.free[Direction::Write]);
  std::for_each_n(bus.interleaved.begin(), interleaved_, delay);
  delay(bus.next_activate);
}

}  // namespace gpusim
