// A function as the assembler might leave it. This form is never executed, only timed: the PTX runs
// as it was written, and the trace lists these instructions in place of each basic block. A rule
// here can therefore cost accuracy, but never change what a kernel computes.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "emulate/execute/on_chip.hpp"
#include "emulate/program.hpp"

namespace gpusim::ptx {

/// A register of 32 bits, or a predicate, before it has a number.
using Value = std::uint32_t;
using Values = std::vector<Value>;

enum class RegisterFile : std::uint8_t { General, Uniform, Predicate };

/// A number is known to equal `value` in its lowest `bits` bits.
struct LowBits {
  unsigned bits = 0;
  Word value = 0;

  bool operator==(const LowBits&) const = default;
};

struct MachineOp {
  std::string opcode;
  Values results;
  Values sources;
  std::optional<Value> guard;
  const Op* origin = nullptr;  ///< Null for a branch that only the layout needs.
  std::optional<std::uint32_t> constant_address;

  // For an access whose addresses are recorded. Its first sources are the address.
  std::optional<std::uint32_t> record;  ///< Its place in the block's records.
  unsigned address_sources = 0;
  Word offset = 0;
  unsigned bytes = 0;
  LowBits alignment;
  bool merges_lanes = false;  ///< An atomic that one lane makes for all.

  Role role() const { return origin != nullptr ? origin->role : Role::Branch; }
  bool is_copy() const { return opcode == "MOV" && !guard; }
  bool is_load() const { return record && origin->name().starts_with("ld"); }
  Values inputs() const;
  bool has_same_base(const MachineOp& other) const;
};

struct MachineBlock {
  std::vector<MachineOp> ops;
  std::vector<std::uint32_t> successors;
  std::uint32_t source = 0;  ///< Its basic block.
  unsigned copies = 1;       ///< How many trips round that block it stands for.
};

struct MachineFunction {
  /// One for each basic block, in their order, and then the unrolled loops.
  std::vector<MachineBlock> blocks;
  std::vector<RegisterFile> files;  ///< By value.

  Value new_value(RegisterFile file) {
    files.push_back(file);
    return static_cast<Value>(files.size() - 1);
  }
};

// The passes, in order.

/// Chooses machine instructions, fusing what the assembler fuses and expanding what it expands.
MachineFunction select_instructions(const Function& function, const OnChipMemory& memory);
/// Adds versions of small loops of loads that make two and four trips at once. Simplify both before
/// and after.
void unroll_loops(const Function& function, MachineFunction& machine);
/// Removes copies and whatever has no effect, and gives values that live within a block new names.
void simplify(MachineFunction& machine);
/// Merges neighbouring accesses to shared or local memory where the alignment is certain.
void widen_accesses(MachineBlock& block);
/// Starts long operations early, for as long as there are registers to hold their results.
void schedule(MachineFunction& machine, unsigned registers);

/// How many registers the scheduler may always fill, beyond those live at a block's start. The
/// assembler finds room by keeping values in uniform registers, which is not imitated.
constexpr unsigned kLeastRoom = 24;

struct Allocation {
  std::vector<Register> registers;  ///< By value.
  unsigned general_registers = 0;
};

/// Numbers the values by live range, and removes the copies that this makes needless.
Allocation allocate_registers(MachineFunction& machine);

/// For each block, the values that are still needed at its end.
std::vector<std::set<Value>> live_after_blocks(const MachineFunction& machine);
/// How many instructions write each value, copies of unrolled loops included.
std::vector<unsigned> count_definitions(const MachineFunction& machine);

}  // namespace gpusim::ptx
