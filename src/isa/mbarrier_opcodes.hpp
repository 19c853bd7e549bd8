// What SYNCS and ARRIVES do to an mbarrier. `opcode` is anything whose has() tests for a modifier,
// and `operand` is the value of the register that follows the address.
#pragma once

#include <cstdint>

#include "isa/arguments.hpp"

namespace gpusim::sass {

/// The modifier says how many arrivals (A) and expected bytes (T) there are: none, one, as many as
/// the register holds (R), or for X that many fewer. Without one it is A1TR.
MbarrierAction arrival_of(const auto& opcode, std::uint32_t operand) {
  const auto bytes = static_cast<std::int32_t>(operand & kMaxMbarrierCount);
  MbarrierAction action{opcode.has("OPTOUT") ? MbarrierAction::Kind::ArriveAndDrop
                                             : MbarrierAction::Kind::Arrive};
  if (opcode.has("ART0")) {
    action.count = operand & kMaxMbarrierCount;
  } else if (opcode.has("A0T1")) {
    action.bytes = 1;
  } else if (opcode.has("A0TR") || opcode.has("A0TX")) {
    action.bytes = opcode.has("A0TX") ? -bytes : bytes;
  } else {
    action.count = 1;
    action.bytes = opcode.has("A1T0") ? 0 : bytes;
  }
  return action;
}

MbarrierAction mbarrier_action_of(const auto& opcode, std::uint32_t operand) {
  using enum MbarrierAction::Kind;
  if (opcode.has("LDGSTSBAR")) {
    // TRANSCNT takes back the one byte that an A0T1 has just made the barrier expect.
    return opcode.has("TRANSCNT") ? MbarrierAction{ArriveAfterCopies, 0, -1}
                                  : MbarrierAction{ArriveAfterCopies, 1, 0};
  }
  if (opcode.has("PHASECHK")) {
    return {Wait, operand >> 31};
  }
  if (opcode.has("EXCH")) {
    return {Init, -(operand >> 1) & kMaxMbarrierCount};  // It stores the count negated.
  }
  return opcode.has("CCTL") ? MbarrierAction{Invalidate} : arrival_of(opcode, operand);
}

}  // namespace gpusim::sass
