// What an instruction's handler sees of the warp that executes it.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "emulate/execute/on_chip.hpp"
#include "emulate/grid/block_state.hpp"

namespace gpusim::ptx {

struct Context {
  BlockState& block;
  const OnChipMemory& on_chip;
  unsigned warp = 0;
  Memory& memory = block.grid.memory;
  const Geometry& geometry = block.grid.geometry;
  Location location;  ///< Of the instruction that is executing.
  Dim3 block_index;
  std::array<Lanes, 3> thread_index{};
  std::array<std::vector<std::uint8_t>, kWarpSize> stacks;  ///< Each lane's local memory.
  Word cycles = 0;  ///< That the warp has taken, as Pace describes.

  /// Accesses that may be polling: volatile loads, and atomics that changed nothing.
  unsigned polls = 0;

  LaneMask mask = 0;  ///< The lanes that execute this instruction.
  Lanes* registers = nullptr;
  const Lanes* constants = nullptr;
  AccessRecord* records = nullptr;  ///< By Op::access.

  const Lanes& read(Slot slot) const {
    return is_constant(slot) ? constants[slot - kFirstConstant] : registers[slot];
  }

  /// Sets a register to `value_of(lane)` in the executing lanes. That is called for every lane,
  /// which lets the compiler use vector instructions, so it must be safe on any values.
  template <typename ValueOf>
  [[gnu::always_inline]] void write(Slot slot, ValueOf value_of) {
    Lanes values;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      values[lane] = value_of(lane);
    }
    commit(slot, values);
  }

  void commit(Slot slot, const Lanes& values);
  /// The lanes in which the predicate is true, executing or not.
  LaneMask true_lanes(Slot predicate) const;
};

using LanePointers = std::array<std::uint8_t*, kWarpSize>;

/// What one address operand asks of memory.
struct Request {
  const AddressOperand& address;
  Space space;  ///< None if it is generic.
  unsigned bytes;
  AccessKind kind = AccessKind::Read;
};

/// Finds the bytes of each lane in `lanes`, and records the addresses. Throws Fault.
LanePointers locate(Context& context, const Request& request, LaneMask lanes, AccessRecord& record);

/// A value at a generic address. Throws Fault.
Word read_generic(Context& context, unsigned lane, Address address, unsigned bytes);

}  // namespace gpusim::ptx
