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
      burst_(divide_up(kSectorBytes, config.bus_bandwidth)),
      precharge_(cycles_of(config.timing.precharge, config)),
      activate_to_precharge_(cycles_of(config.timing.activate_to_precharge, config)),
      activate_to_activate_(cycles_of(config.timing.activate_to_activate, config)),
      four_activates_(cycles_of(config.timing.four_activates, config)),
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
  }
  reset();
}

void DramTiming::reset() {
  bus_free_ = {};
  next_activate_ = 0;
  next_refresh_ = config_.refresh == RefreshMode::Off ? kNever : refresh_step_;
  bank_to_refresh_ = 0;
  activations_ = 0;
  recent_activations_.fill(-four_activates_);
  group_free_.assign(config_.bank_groups, 0);
  banks_.assign(config_.banks, {});
  for (unsigned bank = 0; bank < config_.banks; ++bank) {
    banks_[bank].group = bank % config_.bank_groups;
  }
}

Cycle DramTiming::open(unsigned bank, std::uint64_t row, Cycle now) {
  Bank& state = banks_[bank];
  const Cycle activation = std::max(now + (state.row == kClosed ? 0 : precharge_), next_activate_);
  state.row = row;
  state.activated = activation;
  state.earliest_open = activation + activate_to_precharge_;

  recent_activations_[activations_++ % 4] = activation;
  const Cycle fourth_last = recent_activations_[activations_ % 4];
  next_activate_ = std::max(activation + activate_to_activate_, fourth_last + four_activates_);
  return activation;
}

Cycle DramTiming::transfer(unsigned bank, Direction direction, unsigned sectors, Cycle now) {
  Bank& state = banks_[bank];
  const Cycle duration = bus_cycles(sectors);
  const Cycle end = now + duration;
  const Cycle arrived = end + to_data_[direction];
  group_free_[state.group] = now + duration * config_.timing.same_group_bursts;
  if (direction == Direction::Read) {
    bus_free_ = {{end, end + read_to_write_}};
    state.earliest_open = std::max(state.earliest_open, end - burst_ + read_to_precharge_);
  } else {
    bus_free_ = {{arrived + write_to_read_, end}};
    state.earliest_open = std::max(state.earliest_open, arrived + write_recovery_);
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
  const Cycle start = std::max(now, state.earliest_open) + (state.row == kClosed ? 0 : precharge_);
  state.row = kClosed;
  state.earliest_open = start + refresh_;
}

}  // namespace gpusim
