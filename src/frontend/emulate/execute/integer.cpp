// Integer arithmetic. It is all done in 64 bits, so that one handler serves every width.

#include <algorithm>
#include <limits>

#include "emulate/execute/semantics.hpp"

namespace gpusim::ptx {
namespace {

__extension__ using DoubleWord = __int128;
__extension__ using UnsignedDoubleWord = unsigned __int128;

DoubleWord value_of(Type type, Word word) {
  const Word extended = type.extend(word);
  return type.is_signed() ? DoubleWord{static_cast<std::int64_t>(extended)} : DoubleWord{extended};
}

Word high_product(Type type, Word a, Word b) {
  const auto widen = [type](Word x) { return static_cast<UnsignedDoubleWord>(value_of(type, x)); };
  return static_cast<Word>(widen(a) * widen(b) >> type.bits);
}

/// Dividing by zero gives all ones, as it does on a GPU.
template <bool kRemainder>
Word divide(Type type, Word a, Word b) {
  const Word dividend = type.extend(a);
  const Word divisor = type.extend(b);
  if (divisor == 0) {
    return ~Word{0};
  }
  if (!type.is_signed()) {
    return kRemainder ? dividend % divisor : dividend / divisor;
  }
  if (divisor == ~Word{0}) {  // The host would trap on the least value over -1.
    return kRemainder ? 0 : -dividend;
  }
  const auto top = static_cast<std::int64_t>(dividend);
  const auto bottom = static_cast<std::int64_t>(divisor);
  return static_cast<Word>(kRemainder ? top % bottom : top / bottom);
}

Word saturate(Type type, DoubleWord value) {
  const auto most = static_cast<DoubleWord>(type.mask() - type.sign());
  return static_cast<Word>(std::clamp(value, -static_cast<DoubleWord>(type.sign()), most));
}

Word product_of_24_bits(Form form, Word a, Word b) {
  const Type narrow{form.type.kind, 24};
  return narrow.extend(a) * narrow.extend(b) >> (form.mode != 0 ? 16 : 0);
}

/// The bits of Op::mode for the instructions that read or write the carry.
constexpr unsigned kCarryIn = 1;
constexpr unsigned kCarryOut = 2;
constexpr unsigned kSubtract = 4;
constexpr unsigned kHigh = 8;

void add_with_carry(const Op& op, Context& context) {
  const bool carry_in = (op.mode & kCarryIn) != 0;
  const std::size_t inputs = op.operands.size() - (carry_in ? 1 : 0);
  for (const unsigned lane : SetBits(context.mask)) {
    const auto input = [&](std::size_t place) { return context.read(op.operands[place])[lane]; };
    Word first = input(0);
    if (inputs == 3) {
      first = (op.mode & kHigh) != 0 ? high_product(op.type, first, input(1)) : first * input(1);
    }
    const DoubleWord left = first & op.type.mask();
    const DoubleWord right =
        DoubleWord{input(inputs - 1) & op.type.mask()} + (carry_in ? input(inputs) & 1 : 0);
    const DoubleWord sum = (op.mode & kSubtract) != 0 ? left - right : left + right;
    context.registers[op.results[0]][lane] = static_cast<Word>(sum);
    if ((op.mode & kCarryOut) != 0) {
      context.registers[kCarrySlot][lane] = static_cast<Word>(sum >> op.type.bits) & 1;
    }
  }
}

bool bind_carry(Op& op, Opcode& opcode) {
  const bool multiplies = opcode.is({"mad", "madc"});
  use(op, add_with_carry, 1, multiplies ? 3 : 2);
  opcode.ignore({"lo"});
  op.mode |= opcode.take("hi") ? kHigh : 0U;
  op.mode |= opcode.is({"sub", "subc"}) ? kSubtract : 0U;
  if (opcode.name().ends_with('c')) {
    op.mode |= kCarryIn;
    op.operands.push_back(kCarrySlot);
  }
  if (opcode.take("cc")) {
    op.mode |= kCarryOut;
    op.results.push_back(kCarrySlot);
  }
  return true;
}

bool bind_product(Op& op, Opcode& opcode) {
  const bool adds = opcode.is({"mad"});
  if (opcode.take("lo")) {
    return adds ? lanewise(op, [](Form, Word a, Word b, Word c) { return a * b + c; })
                : lanewise(op, [](Form, Word a, Word b) { return a * b; });
  }
  if (opcode.take("wide")) {
    constexpr auto kWide = [](Form form, Word a, Word b) {
      return form.type.extend(a) * form.type.extend(b);
    };
    using Wide = decltype(kWide);
    return adds ? lanewise(op,
                           [](Form form, Word a, Word b, Word c) { return Wide{}(form, a, b) + c; })
                : lanewise(op, kWide);
  }
  if (!opcode.take("hi")) {
    return false;
  }
  if (adds) {
    return lanewise(
        op, [](Form form, Word a, Word b, Word c) { return high_product(form.type, a, b) + c; });
  }
  return lanewise(op, [](Form form, Word a, Word b) { return high_product(form.type, a, b); });
}

bool bind_sum(Op& op, Opcode& opcode) {
  const bool subtracts = opcode.is({"sub"});
  if (opcode.take("sat")) {
    op.mode = subtracts ? 1 : 0;
    return lanewise(op, [](Form form, Word a, Word b) {
      const DoubleWord term = value_of(form.type, b);
      return saturate(form.type, value_of(form.type, a) + (form.mode != 0 ? -term : term));
    });
  }
  return subtracts ? lanewise(op, [](Form, Word a, Word b) { return a - b; })
                   : lanewise(op, [](Form, Word a, Word b) { return a + b; });
}

bool bind_rare(Op& op, Opcode& opcode) {
  if (opcode.is({"mul24", "mad24"})) {
    op.mode = opcode.take_one_of({"lo", "hi"}).value_or(0);
    if (opcode.is({"mul24"})) {
      return lanewise(op, [](Form form, Word a, Word b) { return product_of_24_bits(form, a, b); });
    }
    return lanewise(
        op, [](Form form, Word a, Word b, Word c) { return product_of_24_bits(form, a, b) + c; });
  }
  if (opcode.is({"sad"})) {
    return lanewise(op, [](Form form, Word a, Word b, Word c) {
      return c + (form.type.rank(a) < form.type.rank(b) ? b - a : a - b);
    });
  }
  return opcode.is({"dp4a"}) && lanewise(op, [](Form form, Word a, Word b, Word c) {
           for (unsigned shift = 0; shift < 32; shift += 8) {
             c += Type{form.type.kind, 8}.extend(a >> shift) *
                  Type{form.source.kind, 8}.extend(b >> shift);
           }
           return c;
         });
}

}  // namespace

bool bind_integer(Op& op, Opcode& opcode) {
  if (op.type.is_float()) {
    return false;
  }
  if (opcode.is({"addc", "subc", "madc"}) || (opcode.is({"add", "sub", "mad"}) && op.has("cc"))) {
    return bind_carry(op, opcode);
  }
  if (opcode.is({"add", "sub"})) {
    return bind_sum(op, opcode);
  }
  if (opcode.is({"mul", "mad"})) {
    return bind_product(op, opcode);
  }
  if (opcode.is({"div"})) {
    return lanewise(op, [](Form form, Word a, Word b) { return divide<false>(form.type, a, b); });
  }
  if (opcode.is({"rem"})) {
    return lanewise(op, [](Form form, Word a, Word b) { return divide<true>(form.type, a, b); });
  }
  if (opcode.is({"min", "max"})) {
    op.mode = opcode.is({"min"}) ? 1 : 0;
    return lanewise(op, [](Form form, Word a, Word b) {
      return (form.type.rank(a) < form.type.rank(b)) == (form.mode != 0) ? a : b;
    });
  }
  if (opcode.is({"abs"})) {
    return lanewise(op, [](Form form, Word a) { return (a & form.type.sign()) != 0 ? -a : a; });
  }
  if (opcode.is({"neg"})) {
    return lanewise(op, [](Form, Word a) { return -a; });
  }
  return bind_rare(op, opcode);
}

}  // namespace gpusim::ptx
