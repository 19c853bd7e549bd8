#include "isa/checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/text.hpp"

namespace gpusim {
namespace {

bool within(const Dim3& size, std::uint64_t limit) {
  const std::uint64_t area = std::uint64_t{size.x} * size.y;
  return area > 0 && size.z > 0 && area <= limit / size.z;
}

bool can_reach(Operation operation, Space space) {
  switch (operation) {
    case Operation::Load:
      return space != Space::None;
    case Operation::Store:
      return space != Space::None && space != Space::Constant;
    case Operation::Atomic:
    case Operation::Reduction:
      return space == Space::Global || space == Space::Shared || space == Space::Cluster;
    case Operation::MatrixLoad:
    case Operation::MatrixStore:
      return space == Space::Shared;
    case Operation::AsyncCopy:
    case Operation::Prefetch:
      return space == Space::Global;
    default:
      return space == Space::None;
  }
}

std::optional<std::string> access_fault(const Instruction& instruction) {
  if (!can_reach(instruction.operation, instruction.space)) {
    return "that operation cannot reach that memory space";
  }
  const unsigned sets = usual_address_sets(instruction.operation);
  const bool has_width =
      accesses_memory(instruction.operation) || instruction.operation == Operation::AsyncStore;
  if (has_width &&
      (!std::has_single_bit(instruction.bytes) || instruction.bytes > kMaxAccessBytes)) {
    return fmt::format("a lane accesses 1, 2, 4, 8, 16 or 32 bytes, not {}", instruction.bytes);
  }
  const bool may_lack_sets = !is_hopper_operation(instruction.operation);
  if (instruction.address_sets != sets && (instruction.address_sets != 0 || !may_lack_sets)) {
    return fmt::format("it takes {} sets of addresses, not {}", sets, instruction.address_sets);
  }
  return std::nullopt;
}

bool operand_fits(const Operand& operand) {
  // The last of each file is the zero register or the true predicate.
  const unsigned next = operand.first + 1U;
  const bool is_constant = next == kFirstUniformRegister || next == kFirstPredicate ||
                           next == kFirstUniformPredicate || next == kRegisterCount;
  return !is_constant && operand.count > 0 && operand.first + operand.count <= kRegisterCount &&
         operand.slot <= 2;
}

bool operands_fit(const std::vector<Operand>& operands) {
  return operands.size() <= kMaxOperands && std::ranges::all_of(operands, operand_fits);
}

bool control_fits(const ControlFields& control) {
  const auto counter_fits = [](unsigned counter) {
    return counter < ControlFields::kCounterCount || counter == ControlFields::kNoCounter;
  };
  return control.stall < 16 && control.wait_mask < 64 && counter_fits(control.write_counter) &&
         counter_fits(control.read_counter);
}

}  // namespace

std::optional<std::string> launch_fault(const KernelInfo& info) {
  if (!within(info.grid, kMaxGridBlocks)) {
    return fmt::format("a grid has from 1 to 2^48 blocks, not {} x {} x {}", info.grid.x,
                       info.grid.y, info.grid.z);
  }
  if (!within(info.block, kMaxBlockThreads)) {
    return fmt::format("a block has from 1 to {} threads, not {} x {} x {}", kMaxBlockThreads,
                       info.block.x, info.block.y, info.block.z);
  }
  const Dim3& cluster = info.cluster;
  if (!within(cluster, kMaxClusterBlocks)) {
    return fmt::format("a cluster has from 1 to {} blocks, not {} x {} x {}", kMaxClusterBlocks,
                       cluster.x, cluster.y, cluster.z);
  }
  if (info.grid.x % cluster.x != 0 || info.grid.y % cluster.y != 0 ||
      info.grid.z % cluster.z != 0) {
    return fmt::format("a grid of {} x {} x {} cannot be divided into clusters of {} x {} x {}",
                       info.grid.x, info.grid.y, info.grid.z, cluster.x, cluster.y, cluster.z);
  }
  return std::nullopt;
}

std::optional<std::string> instruction_fault(const Instruction& instruction) {
  if (instruction.operation > kLastOperation || instruction.space > Space::Cluster ||
      instruction.cache_policy > CachePolicy::NoAllocate) {
    return "its operation, space or cache policy is unknown";
  }
  if (!operands_fit(instruction.destinations) || !operands_fit(instruction.sources)) {
    return "it has too many registers, or one that is out of range";
  }
  if (instruction.control && !control_fits(*instruction.control)) {
    return "a control field is out of range";
  }
  if (instruction.barrier.number >= kBarrierCount) {
    return fmt::format("barriers are numbered from 0 to {}, not {}", kBarrierCount - 1,
                       instruction.barrier.number);
  }
  return access_fault(instruction);
}

std::optional<std::string> code_fault(const KernelCode& code) {
  if (code.instructions.size() > kMaxStaticInstructions) {
    return fmt::format("a kernel's code has at most {} instructions",
                       with_thousands(kMaxStaticInstructions));
  }
  for (const Instruction& instruction : code.instructions) {
    auto fault = instruction_fault(instruction);
    if (instruction.source_file >= std::max<std::size_t>(code.source_files.size(), 1)) {
      fault = "its source file is not listed";
    }
    if (fault) {
      return fmt::format("{} at pc {:#x}: {}", quote(instruction.opcode), instruction.pc, *fault);
    }
  }
  return std::nullopt;
}

}  // namespace gpusim
