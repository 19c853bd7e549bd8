// Atomics. The lanes of a warp take their turns in order.

#include "isa/alu/atomic.hpp"

#include "emulate/execute/semantics.hpp"

namespace gpusim::ptx {
namespace {

void update(const Op& op, Context& context) {
  AccessRecord& record = context.records[op.access];
  const Request request{op.addresses[0], op.space, op.bytes, "updates", true};
  const LanePointers pointers = locate(context, request, context.mask, record);
  if (record.local != 0) {
    throw Fault(std::countr_zero(record.local), "uses an atomic on local memory");
  }
  const auto compute = kAtomicUpdates[op.mode].compute;
  const Word mask = op.type.mask();
  const bool compares = op.operands.size() == 2;
  const Lanes& expected = context.read(op.operands.front());
  const Lanes& operands = context.read(op.operands.back());
  bool changed = false;
  for (const unsigned lane : SetBits(context.mask)) {
    const Word old = load_word(pointers[lane], op.bytes);
    if (!compares || old == (expected[lane] & mask)) {
      const Word value = compute(op.type, old, operands[lane] & mask) & mask;
      store_word(pointers[lane], op.bytes, value);
      changed = changed || value != old;
    }
    if (!op.results.empty()) {
      context.registers[op.results[0]][lane] = old;
    }
  }
  context.polls += op.polls && !changed ? 1 : 0;
}

}  // namespace

bool bind_atomic(Op& op, Opcode& opcode) {
  take_access_modifiers(op, opcode);
  opcode.ignore("noftz");
  const std::optional<unsigned> place = opcode.take_one_of(kAtomicUpdates, &AtomicUpdate::name);
  if (!place || !opcode.understood() || op.type.bytes() < 2 || op.space == Space::Local ||
      op.space == Space::Constant) {
    return false;
  }
  op.mode = *place;
  op.bytes = op.type.bytes();
  op.polls = op.is("atom");
  return use(op, update, op.is("atom") ? 1 : 0, op.has("cas") ? 2 : 1, 1);
}

}  // namespace gpusim::ptx
