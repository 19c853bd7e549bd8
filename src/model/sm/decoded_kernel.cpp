#include "sm/decoded_kernel.hpp"

#include <algorithm>
#include <array>

#include "base/bits.hpp"

namespace gpusim {
namespace {

constexpr unsigned kCounterCount = ControlFields::kCounterCount;

std::size_t registers_in(const std::vector<Operand>& operands) {
  std::size_t count = 0;
  for (const Operand& operand : operands) {
    count += operand.count;
  }
  return count;
}

/// Tensor cores and memory instructions collect their operands later, by paths of their own.
bool reads_banks_at_issue(const Decoded& decoded) {
  return decoded.pipe <= Pipe::Fp64;
}

}  // namespace

DecodedKernel::DecodedKernel(const KernelCode& code, const GpuConfig& gpu) {
  number_registers(code);
  // Room for the worst case, so that the spans handed out below stay valid.
  std::size_t operands = 0;
  for (const Instruction& instruction : code.instructions) {
    operands += registers_in(instruction.sources) + 2 * registers_in(instruction.destinations);
    operands += instruction.control ? kCounterCount + 1 : 0;
  }
  tracked_.reserve(operands);
  reads_.reserve(operands);
  demands_.reserve(operands);

  instructions_.reserve(code.instructions.size());
  for (const Instruction& instruction : code.instructions) {
    Decoded decoded = decode(instruction, gpu);
    resolve_dependences(instruction, decoded);
    resolve_reads(instruction, gpu.registers, decoded);
    instructions_.push_back(decoded);
    pcs_.push_back(instruction.pc);
  }
}

/// Only registers that something writes are tracked, which keeps scoreboards small.
void DecodedKernel::number_registers(const KernelCode& code) {
  place_of_register_.assign(kRegisterCount, Decoded::kUntracked);
  scoreboard_size_ = kNeverRead + 1;
  for (const Instruction& instruction : code.instructions) {
    for (const Operand& operand : instruction.destinations) {
      const unsigned end = std::min<unsigned>(operand.first + operand.count, kRegisterCount);
      for (unsigned index = operand.first; index < end; ++index) {
        if (place_of_register_[index] == Decoded::kUntracked) {
          place_of_register_[index] = static_cast<ScoreboardIndex>(scoreboard_size_++);
        }
      }
    }
  }
}

void DecodedKernel::track(const std::vector<Operand>& operands) {
  for (const Operand& operand : operands) {
    const unsigned end = std::min<unsigned>(operand.first + operand.count, kRegisterCount);
    for (unsigned index = operand.first; index < end; ++index) {
      if (place_of_register_[index] != Decoded::kUntracked) {
        tracked_.push_back(place_of_register_[index]);
      }
    }
  }
}

void DecodedKernel::resolve_dependences(const Instruction& instruction, Decoded& decoded) {
  const ControlFields control = instruction.control.value_or(ControlFields{});

  const std::size_t first_need = tracked_.size();
  track(instruction.sources);
  if (!instruction.control) {
    // Write-after-write hazards. Where the compiler's counters are known they cover these, and omit
    // those that are safe, such as writes under opposite guards.
    track(instruction.destinations);
  }
  for (const unsigned counter : SetBits(control.wait_mask & low_bits(kCounterCount))) {
    tracked_.push_back(static_cast<ScoreboardIndex>(counter));
  }
  decoded.needs = {std::span(tracked_).subspan(first_need), kNeverWritten};

  const std::size_t first_result = tracked_.size();
  // A wgmma's result is waited for by its group, and the next product accumulates without waiting.
  if (decoded.route != Route::Wgmma) {
    track(instruction.destinations);
  }
  if (control.write_counter < kCounterCount) {
    tracked_.push_back(control.write_counter);
  }
  decoded.results = {std::span(tracked_).subspan(first_result), kNeverRead};

  if (control.read_counter < kCounterCount) {
    decoded.operands_read = control.read_counter;
  }
}

void DecodedKernel::resolve_reads(const Instruction& instruction, const RegistersConfig& registers,
                                  Decoded& decoded) {
  if (!reads_banks_at_issue(decoded)) {
    return;
  }
  const std::size_t first_read = reads_.size();
  for (const Operand& operand : instruction.sources) {
    // Without control fields, assume that the compiler asked for reuse wherever it would help.
    const bool reuse = registers.reuse_cache && (operand.reuse || !instruction.control);
    const unsigned end = std::min<unsigned>(operand.first + operand.count, kFirstUniformRegister);
    for (unsigned index = operand.first; index < end; ++index) {
      const auto same_register = [index](const BankRead& read) { return read.index == index; };
      if (std::ranges::none_of(std::span(reads_).subspan(first_read), same_register)) {
        const unsigned bank = index % registers.banks;
        const unsigned slot = std::min<unsigned>(operand.slot, kOperandSlots - 1);
        reads_.push_back({.index = static_cast<std::uint8_t>(index),
                          .bank = static_cast<std::uint8_t>(bank),
                          .latch = static_cast<std::uint8_t>(bank * kOperandSlots + slot),
                          .reuse = reuse});
      }
    }
  }
  sum_up_reads(std::span(reads_).subspan(first_read), decoded);
}

void DecodedKernel::sum_up_reads(std::span<const BankRead> reads, Decoded& decoded) {
  std::array<std::uint8_t, kMaxRegisterBanks> operands{};
  for (const BankRead& read : reads) {
    ++operands[read.bank];
    decoded.latches_read |= 1U << read.latch;
    decoded.latches_kept &= ~(1U << read.latch);
    decoded.latches_kept |= (read.reuse ? 1U : 0U) << read.latch;
  }
  const std::size_t first_demand = demands_.size();
  for (std::uint8_t bank = 0; bank < kMaxRegisterBanks; ++bank) {
    if (operands[bank] > 0) {
      demands_.push_back({bank, operands[bank]});
    }
  }
  decoded.reads = {reads, {}};
  decoded.demands = {std::span(demands_).subspan(first_demand), {}};
}

}  // namespace gpusim
