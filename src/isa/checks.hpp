#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "gpusim/kernel_info.hpp"
#include "isa/instruction.hpp"

/// The rules that every trace obeys, whatever its format, so that the engine can trust it.
namespace gpusim {

constexpr std::uint64_t kMaxGridBlocks = std::uint64_t{1} << 48;
constexpr std::uint32_t kMaxBlockThreads = 4096;
constexpr std::uint32_t kMaxStaticInstructions = 1U << 20;
constexpr unsigned kBarrierCount = 16;
constexpr unsigned kMaxAccessBytes = 32;
constexpr unsigned kMaxOperands = 16;
constexpr unsigned kMaxClusterBlocks = 16;
/// What one bulk copy may move: more than any shared memory holds.
constexpr std::uint32_t kMaxBulkBytes = 1U << 20;

// Each says what is wrong, if anything is.
std::optional<std::string> launch_fault(const KernelInfo& info);
std::optional<std::string> instruction_fault(const Instruction& instruction);
std::optional<std::string> code_fault(const KernelCode& code);

}  // namespace gpusim
