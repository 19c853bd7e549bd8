#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "sm/decoded.hpp"

namespace gpusim {

/// A kernel's decoded instructions, with their dependences and their reads of the register banks.
class DecodedKernel {
 public:
  DecodedKernel(const KernelCode& code, const GpuConfig& gpu);
  DecodedKernel(const DecodedKernel&) = delete;
  DecodedKernel& operator=(const DecodedKernel&) = delete;

  std::span<const Decoded> instructions() const { return instructions_; }
  std::span<const std::uint32_t> pcs() const { return pcs_; }
  /// How many entries a warp's scoreboard needs.
  std::uint32_t scoreboard_size() const { return scoreboard_size_; }
  bool has_route(Route route) const {
    return std::ranges::find(instructions_, route, &Decoded::route) != instructions_.end();
  }
  bool has_async_routes() const {
    return std::ranges::any_of(instructions_, is_async, &Decoded::route);
  }

 private:
  void number_registers(const KernelCode& code);
  void resolve_dependences(const Instruction& instruction, Decoded& decoded);
  void resolve_reads(const Instruction& instruction, const RegistersConfig& registers,
                     Decoded& decoded);
  void sum_up_reads(std::span<const BankRead> reads, Decoded& decoded);
  void track(const std::vector<Operand>& operands);

  std::vector<Decoded> instructions_;
  std::vector<std::uint32_t> pcs_;
  std::vector<ScoreboardIndex> place_of_register_;
  std::uint32_t scoreboard_size_ = 0;
  // The instructions' lists point into these.
  std::vector<ScoreboardIndex> tracked_;
  std::vector<BankRead> reads_;
  std::vector<BankDemand> demands_;
};

}  // namespace gpusim
