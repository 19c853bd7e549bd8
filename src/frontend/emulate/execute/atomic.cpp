// Atomics. The lanes of a warp take their turns in order.

#include "emulate/execute/semantics.hpp"

namespace gpusim::ptx {
namespace {

enum class Update : std::uint32_t {
  Add,
  And,
  Or,
  Xor,
  Min,
  Max,
  Increment,
  Decrement,
  Exchange,
  Swap
};

Word add(Type type, Word a, Word b) {
  if (type.paired) {
    return add(type.element(), a, b) | add(type.element(), a >> 16, b >> 16) << 16;
  }
  return type.is_float() ? to_float(type, to_double(type, a) + to_double(type, b)) : a + b;
}

Word updated(const Op& op, Word old, Word operand, Word replacement) {
  switch (static_cast<Update>(op.mode)) {
    case Update::Add:
      return add(op.type, old, operand);
    case Update::And:
      return old & operand;
    case Update::Or:
      return old | operand;
    case Update::Xor:
      return old ^ operand;
    case Update::Min:
      return op.type.rank(operand) < op.type.rank(old) ? operand : old;
    case Update::Max:
      return op.type.rank(operand) > op.type.rank(old) ? operand : old;
    case Update::Increment:
      return old >= operand ? 0 : old + 1;
    case Update::Decrement:
      return old == 0 || old > operand ? operand : old - 1;
    case Update::Exchange:
      return operand;
    case Update::Swap:
      break;
  }
  return old == operand ? replacement : old;
}

void update(const Op& op, Context& context) {
  AccessRecord& record = context.records[op.access];
  const Request request{op.addresses[0], op.space, op.bytes, "updates", true};
  const LanePointers pointers = locate(context, request, context.mask, record);
  if (record.local != 0) {
    throw Fault(std::countr_zero(record.local), "uses an atomic on local memory");
  }
  const Lanes& operands = context.read(op.operands.front());
  const Lanes& replacements = context.read(op.operands.back());
  bool changed = false;
  for (const unsigned lane : SetBits(context.mask)) {
    const Word old = load_word(pointers[lane], op.bytes);
    const Word value = updated(op, old, operands[lane] & op.type.mask(), replacements[lane]);
    store_word(pointers[lane], op.bytes, value);
    changed = changed || load_word(pointers[lane], op.bytes) != old;
    if (!op.results.empty()) {
      context.registers[op.results[0]][lane] = old;
    }
  }
  context.polls += op.polls && !changed ? 1 : 0;
}

}  // namespace

bool bind_atomic(Op& op, Opcode& opcode) {
  if (!opcode.is({"atom", "red"})) {
    return false;
  }
  take_access_modifiers(op, opcode);
  opcode.ignore({"noftz"});
  const auto place =
      opcode.take_one_of({"add", "and", "or", "xor", "min", "max", "inc", "dec", "exch", "cas"});
  if (!place || !opcode.understood() || op.type.bytes() < 2 || op.space == Space::Local ||
      op.space == Space::Constant) {
    return false;
  }
  op.mode = *place;
  op.bytes = op.type.bytes();
  op.polls = opcode.is({"atom"});
  return use(op, update, opcode.is({"atom"}) ? 1 : 0, op.has("cas") ? 2 : 1, 1);
}

}  // namespace gpusim::ptx
