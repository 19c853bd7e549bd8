#include "survey/dependence.hpp"

#include <algorithm>
#include <bitset>

namespace gpusim {
namespace {

using RegisterSet = std::bitset<kRegisterCount>;

bool reads_any(const Instruction& instruction, const RegisterSet& registers) {
  return std::ranges::any_of(instruction.sources, [&](const Operand& operand) {
    return operand.first < kFirstPredicate && registers[operand.first];
  });
}

void set_results(const Instruction& instruction, bool value, RegisterSet& registers) {
  for (const Operand& operand : instruction.destinations) {
    for (unsigned offset = 0; offset < operand.count; ++offset) {
      registers[operand.first + offset] = value;
    }
  }
}

/// Whether a load's address depends on what the same load gave in the iteration before.
bool chases_pointers(std::span<const Instruction> body) {
  constexpr unsigned kMostLoadsFollowed = 16;
  unsigned followed = 0;
  for (std::size_t load = 0; load < body.size() && followed < kMostLoadsFollowed; ++load) {
    if (!is_global_access(body[load]) || body[load].destinations.empty()) {
      continue;
    }
    ++followed;
    RegisterSet dependent;
    set_results(body[load], true, dependent);
    for (std::size_t ahead = 1; ahead < body.size(); ++ahead) {
      const Instruction& next = body[(load + ahead) % body.size()];
      set_results(next, reads_any(next, dependent), dependent);
    }
    if (reads_any(body[load], dependent)) {
      return true;
    }
  }
  return false;
}

/// Whether a value that was loaded in one iteration is stored in the next, at an address that
/// moves.
bool stores_a_running_value(std::span<const Instruction> body) {
  RegisterSet written;
  RegisterSet carried;
  for (const Instruction& each : body) {
    set_results(each, true, written);
    set_results(each, is_global_access(each) || reads_any(each, carried), carried);
  }
  const auto moves = [&written](const Operand& operand) {
    return operand.slot == 0 && operand.first < kFirstUniformRegister && written[operand.first];
  };
  for (const Instruction& each : body) {
    if (is_global_access(each) && each.operation == Operation::Store && reads_any(each, carried) &&
        std::ranges::any_of(each.sources, moves)) {
      return true;
    }
    set_results(each, reads_any(each, carried), carried);
  }
  return false;
}

/// Whether an iteration reads shared memory before it has put anything new there, and writes back
/// what it makes of that.
bool steps_shared_state(std::span<const Instruction> body) {
  RegisterSet from_global;
  RegisterSet from_shared;
  bool has_read = false;
  for (const Instruction& each : body) {
    const bool stores = each.space == Space::Shared && each.operation == Operation::Store;
    const bool loads = each.space == Space::Shared && each.operation == Operation::Load;
    if (!has_read &&
        (each.operation == Operation::AsyncCopy || (stores && reads_any(each, from_global)))) {
      return false;
    }
    if (stores && reads_any(each, from_shared)) {
      return true;
    }
    has_read |= loads;
    set_results(each, is_global_access(each) || reads_any(each, from_global), from_global);
    set_results(each, loads || reads_any(each, from_shared), from_shared);
  }
  return false;
}

}  // namespace

bool has_recurrence(std::span<const Instruction> body) {
  return chases_pointers(body) || stores_a_running_value(body) || steps_shared_state(body);
}

}  // namespace gpusim
