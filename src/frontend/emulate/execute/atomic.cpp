// Atomics. The lanes of a warp take their turns in order.

#include "isa/alu/atomic.hpp"

#include "emulate/execute/semantics.hpp"
#include "isa/alu/floating.hpp"

namespace gpusim::ptx {
namespace {

/// Global memory has adders of its own, and for shared memory the SM adds in a loop.
Word updated_value(const Op& op, Word old, Word operand, bool in_global_memory) {
  const AtomicUpdate& update = kAtomicUpdates[op.mode];
  if (op.type.is_float() && update.name == "add" && !in_global_memory) {
    return float_add(op.type, {}, operand, old);
  }
  if (op.type == Type{Type::Kind::Float, 32} && update.name == "add") {
    return float_add(op.type, {.flushes = true}, old, operand);
  }
  return update.compute(op.type, old, operand);
}

void update(const Op& op, Context& context) {
  AccessRecord& record = context.records[op.access];
  const Request request{op.addresses[0], op.space, op.bytes, AccessKind::Update};
  const LanePointers pointers = locate(context, request, context.mask, record);
  if (record.local != 0) {
    throw Fault(std::countr_zero(record.local), "uses an atomic on local memory");
  }
  const LaneMask in_global_memory = op.space == Space::Shared ? 0 : ~record.shared;
  const Word mask = op.type.mask();
  const unsigned bytes = op.type.bytes();
  const unsigned elements = op.bytes / bytes;
  const bool compares = op.operands.size() > elements;
  bool changed = false;
  for (const unsigned lane : SetBits(context.mask)) {
    std::array<Word, 8> old{};
    bool matches = true;
    for (unsigned element = 0; element < elements; ++element) {
      old[element] = load_word(pointers[lane] + element * bytes, bytes);
      matches = matches &&
                (!compares || old[element] == (context.read(op.operands[element])[lane] & mask));
    }
    for (unsigned element = 0; matches && element < elements; ++element) {
      const Word operand =
          context.read(op.operands[(compares ? elements : 0) + element])[lane] & mask;
      const Word value =
          updated_value(op, old[element], operand, (in_global_memory >> lane & 1) != 0);
      store_word(pointers[lane] + element * bytes, bytes, value);
      changed = changed || (value & mask) != old[element];
    }
    for (std::size_t element = 0; element < op.results.size(); ++element) {
      context.registers[op.results[element]][lane] = old[element];
    }
  }
  context.polls += op.polls && !changed ? 1 : 0;
}

}  // namespace

bool bind_atomic(Op& op, Opcode& opcode) {
  take_access_modifiers(op, opcode);
  opcode.ignore("noftz");
  const std::optional<unsigned> vector =
      op.type.is_float() || op.has("b128") ? opcode.take_one_of("v2 v4 v8") : std::nullopt;
  const unsigned elements = vector ? 2U << *vector : 1;
  const std::optional<unsigned> place = opcode.take_one_of(kAtomicUpdates, &AtomicUpdate::name);
  op.bytes = elements * op.type.bytes();
  const bool has_update =
      place && (!op.type.is_float() ||
                op.is("atom.add atom.min atom.max atom.exch red.add red.min red.max"));
  if (!has_update || !opcode.understood() || op.bytes < 2 || op.bytes > 16 ||
      op.space == Space::Local || op.space == Space::Constant) {
    return false;
  }
  op.mode = *place;
  op.polls = op.is("atom");
  return use(op, update, op.is("atom") ? elements : 0, (op.has("cas") ? 2 : 1) * elements, 1);
}

}  // namespace gpusim::ptx
