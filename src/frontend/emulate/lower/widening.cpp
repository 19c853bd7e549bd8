#include <algorithm>

#include "emulate/lower/expansion.hpp"
#include "emulate/lower/machine.hpp"

namespace gpusim::ptx {
namespace {

constexpr unsigned kWidestAccess = 16;
/// How far ahead an access looks for its other half. That bounds the work on huge blocks.
constexpr std::ptrdiff_t kPartnerWindow = 2048;

bool can_widen(const MachineOp& op) {
  return op.record && op.origin->is("ld st") &&
         (op.origin->space == Space::Shared || op.origin->space == Space::Local) &&
         !op.origin->has("volatile") && !op.origin->polls && op.bytes >= 4;
}

/// Whether the halves of a wider access may not be brought together across `between`.
bool separates(const MachineOp& access, const Values& inputs, const MachineOp& between) {
  if (between.role() == Role::Ordering ||
      std::ranges::find_first_of(between.results, inputs) != between.results.end()) {
    return true;
  }
  if (!between.record || (access.is_load() && between.is_load())) {
    return false;
  }
  const Space space = between.origin->space;
  if (between.has_same_base(access)) {
    const Word start = access.offset - access.alignment.value % (2 * access.bytes);
    return between.offset - start + between.bytes - 1 < 2 * access.bytes + between.bytes - 1;
  }
  return space == access.origin->space || space == Space::None;
}

bool are_halves(const MachineOp& lower, const MachineOp& upper) {
  const unsigned bytes = 2 * lower.bytes;
  return upper.offset == lower.offset + lower.bytes && bit(lower.alignment.bits) >= bytes &&
         lower.alignment.value % bytes == 0;
}

bool are_partners(const MachineOp& first, const MachineOp& second) {
  const auto negated = [](const MachineOp& op) {
    return op.origin->guard.value_or(Guard{}).negated;
  };
  return second.opcode == first.opcode && can_widen(second) && second.guard == first.guard &&
         negated(first) == negated(second) && second.has_same_base(first) &&
         (are_halves(first, second) || are_halves(second, first));
}

MachineOp merged(const MachineOp& first, const MachineOp& second) {
  const bool ascending = are_halves(first, second);
  MachineOp whole = ascending ? first : second;
  const MachineOp& upper = ascending ? second : first;
  whole.results.insert(whole.results.end(), upper.results.begin(), upper.results.end());
  whole.sources.insert(whole.sources.end(), upper.sources.begin() + upper.address_sources,
                       upper.sources.end());
  whole.bytes *= 2;
  whole.opcode = access_opcode(*whole.origin, whole.bytes, true);
  return whole;
}

}  // namespace

void widen_accesses(MachineBlock& block) {
  std::vector<MachineOp>& ops = block.ops;
  for (unsigned bytes = 4; bytes < kWidestAccess; bytes *= 2) {
    for (auto first = ops.begin(); first != ops.end(); ++first) {
      if (first->bytes != bytes || !can_widen(*first)) {
        continue;
      }
      const Values inputs = first->inputs();
      const auto end = first + std::min(ops.end() - first, kPartnerWindow);
      const auto second = std::find_if(first + 1, end, [&](const MachineOp& op) {
        return are_partners(*first, op) || separates(*first, inputs, op);
      });
      if (second != end && are_partners(*first, *second)) {
        // A load moves up to its partner, and a store down.
        const bool loads = first->is_load();
        *(loads ? first : second) = merged(*first, *second);
        *(loads ? second : first) = {};
      }
    }
    std::erase_if(ops, [](const MachineOp& op) { return op.opcode.empty(); });
  }
}

}  // namespace gpusim::ptx
