#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "sim/time.hpp"
#include "sm/decoded.hpp"

namespace gpusim {

/// One scheduler's share of the register file: its banks' read ports, and the operand reuse cache.
/// It takes the place of the operand collector of older GPUs and of other simulators.
///
/// An instruction has registers.read_window cycles in which to read its operands, and they overlap
/// those of the instructions before it. So a lone bank conflict costs nothing, while a run of them
/// stalls issue. Time is counted in turns: a bank has one a cycle for each of its ports.
class RegisterBanks {
 public:
  struct Read {
    Cycle delay = 0;      ///< Of the next issue.
    unsigned reused = 0;  ///< Operands that came from the reuse cache.
  };

  RegisterBanks() = default;
  explicit RegisterBanks(const RegistersConfig& config)
      : banks_(config.banks),
        ports_(config.perfect ? kPortsToSpare : config.read_ports),
        window_turns_(config.read_window * ports_) {}

  /// Reads an instruction's operands.
  Read read(const Decoded& decoded, unsigned warp, Cycle now) {
    const std::int64_t first_turn = now * ports_;
    const bool meets_reuse = ((full_latches_ & decoded.latches_read) | decoded.latches_kept) != 0;
    unsigned reused = 0;
    const std::int64_t last_turn = meets_reuse ? read_with_reuse(decoded, warp, first_turn, reused)
                                               : read_banks(decoded, first_turn);
    const std::int64_t late_turns = last_turn - first_turn - window_turns_;
    return {late_turns <= 0 ? 0 : (late_turns + ports_ - 1) / ports_, reused};
  }

  /// For how many cycles so many reads keep an average port busy.
  double busy_cycles(std::int64_t reads) const {
    return static_cast<double>(reads) / static_cast<double>(banks_ * ports_);
  }

 private:
  /// More than an instruction has registers.
  static constexpr std::uint32_t kPortsToSpare = 256;

  // Each of these returns the first turn after its reads.

  std::int64_t read_banks(const Decoded& decoded, std::int64_t first_turn) {
    std::int64_t last_turn = first_turn;
    next_turn_[kMaxRegisterBanks] = 0;
    decoded.demands.for_each([&](BankDemand demand) {
      last_turn = std::max(last_turn, take_turns(demand.bank, demand.operands, first_turn));
    });
    return last_turn;
  }

  std::int64_t read_with_reuse(const Decoded& decoded, unsigned warp, std::int64_t first_turn,
                               unsigned& hits) {
    std::int64_t last_turn = first_turn;
    next_turn_[kMaxRegisterBanks] = 0;
    decoded.reads.for_each([&](BankRead read) {
      const unsigned key = ((warp + 1) << 8) | read.index;
      std::uint16_t& kept = reuse_cache_[read.latch];
      const unsigned reused = kept == key ? 1 : 0;
      kept = static_cast<std::uint16_t>(key * static_cast<unsigned>(read.reuse));
      last_turn = std::max(last_turn, take_turns(read.bank, read.turns() & ~reused, first_turn));
      hits += reused;
    });
    full_latches_ = (full_latches_ & ~decoded.latches_read) | decoded.latches_kept;
    return last_turn;
  }

  std::int64_t take_turns(unsigned bank, unsigned turns, std::int64_t first_turn) {
    next_turn_[bank] = std::max(next_turn_[bank], first_turn) + turns;
    return next_turn_[bank];
  }

  std::int64_t banks_ = 1;
  std::int64_t ports_ = 1;
  std::int64_t window_turns_ = 0;
  std::uint32_t full_latches_ = 0;
  /// For each bank, and for the dummy bank that padding reads.
  std::array<std::int64_t, kMaxRegisterBanks + 1> next_turn_{};
  /// For each bank and operand slot, the warp and register that it keeps, or 0.
  std::array<std::uint16_t, kMaxRegisterBanks * kOperandSlots + 1> reuse_cache_{};
};

}  // namespace gpusim
