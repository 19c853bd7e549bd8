#pragma once

#include <optional>
#include <vector>

#include "emulate/execute/on_chip.hpp"
#include "emulate/program.hpp"

namespace gpusim::ptx {

/// The instructions that a trace lists for `copies` trips through a basic block.
struct LoweredBlock {
  struct Access {
    std::uint32_t instruction = 0;
    std::uint32_t record = 0;
    bool merges_lanes = false;  ///< One lane makes it for all, if they have the same address.
  };

  unsigned copies = 1;
  std::uint32_t first = 0;
  std::uint32_t end = 0;
  std::vector<Access> accesses;
};

struct LoweredProgram {
  KernelCode code;
  /// By function and basic block, with the copies ascending from 1.
  std::vector<std::vector<std::vector<LoweredBlock>>> blocks;
  unsigned registers = 0;        ///< How many a thread needs, by estimate.
  unsigned least_registers = 0;  ///< With fewer, it would spill however the code was ordered.
};

/// Imitates the assembler, keeping within its count of registers if that is known.
LoweredProgram lower(const Program& program, const OnChipMemory& memory,
                     std::optional<unsigned> registers);

}  // namespace gpusim::ptx
