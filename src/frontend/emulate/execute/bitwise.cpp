// Logic, shifts and bit fields, on integers and predicates.

#include <algorithm>
#include <cstdlib>

#include "emulate/execute/semantics.hpp"

namespace gpusim::ptx {
namespace {

constexpr Word kLow32 = low_bits(32);

Word shift_left(Word value, Word distance) {
  return distance < 64 ? value << distance : 0;
}

Word shift_right(Type type, Word value, Word distance) {
  const Word extended = type.extend(value);
  if (type.is_signed()) {
    return static_cast<Word>(static_cast<std::int64_t>(extended) >> std::min<Word>(distance, 63));
  }
  return distance < 64 ? extended >> distance : 0;
}

Word extract_field(Type type, Word value, Word start, unsigned length) {
  const Word field = shift_right(type, value, start) & low_bits(length);
  const bool negative =
      type.is_signed() && length > 0 && (shift_right(type, value, start + length - 1) & 1) != 0;
  return negative ? field | ~low_bits(length) : field;
}

Word reverse_bits(Type type, Word value) {
  Word reversed = 0;
  for (unsigned bit = 0; bit < type.bits; ++bit) {
    reversed = reversed << 1 | (value >> bit & 1);
  }
  return reversed;
}

Word permute_bytes(Word low, Word high, Word selectors) {
  const Word bytes = high << 32 | (low & kLow32);
  Word result = 0;
  for (unsigned place = 0; place < 4; ++place) {
    const Word selector = selectors >> (4 * place);
    const Word byte = bytes >> (8 * (selector & 7)) & 0xff;
    const bool spreads_sign = (selector & 8) != 0;
    result |= (spreads_sign ? (byte >> 7) * 0xff : byte) << (8 * place);
  }
  return result;
}

Word look_up(Word a, Word b, Word c, Word table) {
  Word result = 0;
  for (const unsigned row : SetBits(static_cast<std::uint32_t>(table & 0xff))) {
    const auto term = [row](Word input, unsigned bit) { return (row & bit) != 0 ? input : ~input; };
    result |= term(a, 4) & term(b, 2) & term(c, 1);
  }
  return result;
}

/// The place of the `nth` set bit from `base` on: upwards, or downwards for a negative `nth`.
Word find_nth_set(Word mask, Word base, std::int32_t nth) {
  std::int64_t left = std::abs(std::int64_t{nth});
  for (Word place = base; place < 32; place += nth < 0 ? -1 : 1) {
    if ((mask >> place & 1) != 0 && --left <= 0) {
      return place;
    }
    if (nth == 0) {
      break;
    }
  }
  return kLow32;
}

bool bind_logic(Op& op, Opcode& opcode) {
  if (opcode.is({"and"})) {
    return lanewise(op, [](Form, Word a, Word b) { return a & b; });
  }
  if (opcode.is({"or"})) {
    return lanewise(op, [](Form, Word a, Word b) { return a | b; });
  }
  if (opcode.is({"xor"})) {
    return lanewise(op, [](Form, Word a, Word b) { return a ^ b; });
  }
  if (opcode.is({"not"})) {
    return lanewise(op, [](Form, Word a) { return ~a; });
  }
  if (opcode.is({"cnot"})) {
    return lanewise(op, [](Form form, Word a) { return Word{(a & form.type.mask()) == 0}; });
  }
  return opcode.is({"lop3"}) &&
         lanewise(op, [](Form, Word a, Word b, Word c, Word d) { return look_up(a, b, c, d); });
}

bool bind_shift(Op& op, Opcode& opcode) {
  if (opcode.is({"shl"})) {
    return lanewise(op, [](Form, Word a, Word b) { return shift_left(a, b & kLow32); });
  }
  if (opcode.is({"shr"})) {
    return lanewise(
        op, [](Form form, Word a, Word b) { return shift_right(form.type, a, b & kLow32); });
  }
  if (!opcode.is({"shf"})) {
    return false;
  }
  constexpr unsigned kLeft = 1;
  constexpr unsigned kWraps = 2;
  op.mode = opcode.take_one_of({"r", "l"}).value_or(0) * kLeft +
            opcode.take_one_of({"clamp", "wrap"}).value_or(0) * kWraps;
  return lanewise(op, [](Form form, Word low, Word high, Word amount) {
    const Word distance =
        (form.mode & kWraps) != 0 ? amount % 32 : std::min<Word>(amount & kLow32, 32);
    const Word both = high << 32 | (low & kLow32);
    return both >> ((form.mode & kLeft) != 0 ? 32 - distance : distance);
  });
}

bool bind_count(Op& op, Opcode& opcode) {
  if (opcode.is({"popc"})) {
    return lanewise(op,
                    [](Form form, Word a) -> Word { return std::popcount(a & form.type.mask()); });
  }
  if (opcode.is({"clz"})) {
    return lanewise(op, [](Form form, Word a) -> Word {
      return form.type.bits - std::bit_width(a & form.type.mask());
    });
  }
  if (opcode.is({"fns"})) {
    return lanewise(op, [](Form, Word mask, Word base, Word nth) {
      return find_nth_set(mask, base & kLow32, static_cast<std::int32_t>(nth));
    });
  }
  if (!opcode.is({"bfind"})) {
    return false;
  }
  op.mode = opcode.take("shiftamt") ? 1 : 0;
  return lanewise(op, [](Form form, Word a) -> Word {
    const Word width = std::bit_width(((a & form.type.sign()) != 0 ? ~a : a) & form.type.mask());
    return form.mode != 0 && width > 0 ? form.type.bits - width : width - 1;
  });
}

bool bind_field(Op& op, Opcode& opcode) {
  if (opcode.is({"bfe"})) {
    return lanewise(op, [](Form form, Word a, Word start, Word length) {
      return extract_field(form.type, a, start & 0xff, length & 0xff);
    });
  }
  if (opcode.is({"bfi"})) {
    return lanewise(op, [](Form, Word field, Word into, Word start, Word length) {
      const Word mask = shift_left(low_bits(length & 0xff), start & 0xff);
      return (into & ~mask) | (shift_left(field, start & 0xff) & mask);
    });
  }
  if (opcode.is({"brev"})) {
    return lanewise(op, [](Form form, Word a) { return reverse_bits(form.type, a); });
  }
  return opcode.is({"prmt"}) &&
         lanewise(op, [](Form, Word a, Word b, Word c) { return permute_bytes(a, b, c); });
}

}  // namespace

bool bind_bitwise(Op& op, Opcode& opcode) {
  return bind_logic(op, opcode) || bind_shift(op, opcode) || bind_count(op, opcode) ||
         bind_field(op, opcode);
}

}  // namespace gpusim::ptx
