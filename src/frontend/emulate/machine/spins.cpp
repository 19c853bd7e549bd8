#include "emulate/machine/spins.hpp"

#include <set>
#include <vector>

namespace gpusim::ptx {
namespace {

constexpr std::size_t kLongestSpin = 1024;

/// A place, and the predicate of the last look, if that is still known to be false there.
using SpinStep = std::pair<std::uint32_t, std::uint16_t>;
constexpr std::uint16_t kNoFlag = UINT16_MAX;

bool may_be_in_spin(const sass::Op& op, const Instruction& instruction) {
  using enum sass::Role;
  switch (op.role) {
    case Access:
      return instruction.operation == Operation::Load;
    case Branch:
      return op.mnemonic == sass::Name("BRA");
    case Compute:
    case Collective:
    case BeginRegion:
    case EndRegion:
    case LeaveRegion:
    case WarpBarrier:
    case Sleep:
      return true;
    default:
      return false;
  }
}

/// Adds where the step may lead. False if the instruction does other work.
bool follow_spin(const sass::Op& op, const Instruction& instruction, SpinStep step,
                 std::vector<SpinStep>& next) {
  const auto [place, flag] = step;
  const bool is_decided = op.guard.index == flag;
  if (is_decided && !op.guard.inverted) {
    next.emplace_back(place + 1, flag);
    return true;
  }
  if (is_look(op)) {
    next.emplace_back(place + 1, op.flags[0].index);
    return true;
  }
  const bool branches = op.role == sass::Role::Branch && op.source_count > 0;
  if (branches) {
    next.emplace_back(op.sources[op.source_count - 1].bits / kInstructionBytes, flag);
  }
  const bool is_sure = (is_decided || op.guard.index == sass::kTruePredicate) &&
                       op.condition_count == 0 && op.modifiers.empty();
  if (!branches || !is_sure) {
    const bool is_overwritten = std::ranges::count(op.flags, flag, &sass::Value::index) > 0;
    next.emplace_back(place + 1, is_overwritten ? kNoFlag : flag);
  }
  return may_be_in_spin(op, instruction);
}

}  // namespace

bool only_spins(std::span<const sass::Op> ops, const KernelCode& code, std::uint32_t place) {
  std::vector<SpinStep> open{{place, kNoFlag}};
  std::set<SpinStep> seen;
  while (!open.empty()) {
    const SpinStep step = open.back();
    open.pop_back();
    if (step.first >= code.instructions.size() || seen.size() > kLongestSpin) {
      return false;
    }
    if (seen.insert(step).second &&
        !follow_spin(ops[step.first], code.instructions[step.first], step, open)) {
      return false;
    }
  }
  return true;
}

}  // namespace gpusim::ptx
