// Comparisons and selections.

#include <cmath>

#include "emulate/execute/semantics.hpp"

namespace gpusim::ptx {
namespace {

/// The low bits of Op::mode are the outcomes for which a comparison holds.
constexpr unsigned kLess = 1;
constexpr unsigned kEqual = 2;
constexpr unsigned kGreater = 4;
constexpr unsigned kUnordered = 8;
/// The bits above them say how it is combined with a further predicate.
enum class Combination : std::uint32_t { None, And, Or, Xor };
constexpr unsigned kCombinationShift = 4;

template <typename Value>
std::uint32_t outcome_of(Value a, Value b) {
  const unsigned ordered = (a < b ? kLess : 0U) | (a == b ? kEqual : 0U) | (a > b ? kGreater : 0U);
  return ordered != 0 ? ordered : kUnordered;
}

template <typename Key>
Lanes compare_by(const Op& op, const Context& context, Key key) {
  const Lanes& left = context.read(op.operands[0]);
  const Lanes& right = context.read(op.operands[1]);
  const std::uint32_t accepted = op.mode;
  Lanes holds;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    holds[lane] = (outcome_of(key(left[lane]), key(right[lane])) & accepted) != 0 ? 1 : 0;
  }
  return holds;
}

/// A shift of 16 compares the upper halves of pairs.
Lanes compare(const Op& op, const Context& context, unsigned shift = 0) {
  const Type type = op.source_type.element();
  if (type.is_float()) {
    return compare_by(op, context, [=](Word word) { return to_double(type, word >> shift); });
  }
  return compare_by(op, context, [type](Word word) { return type.rank(word); });
}

Word combine(Combination combination, Word holds, Word other) {
  switch (combination) {
    case Combination::And:
      return holds & other;
    case Combination::Or:
      return holds | other;
    case Combination::Xor:
      return holds ^ other;
    case Combination::None:
      break;
  }
  return holds;
}

/// A second result gets the opposite comparison.
void set_predicates(const Op& op, Context& context) {
  const Lanes holds = compare(op, context);
  const auto combination = static_cast<Combination>(op.mode >> kCombinationShift);
  if (combination == Combination::None && op.results.size() == 1) {
    context.commit(op.results[0], holds);
    return;
  }
  const Lanes other = context.read(op.operands.back());
  for (Word place = 0; place < op.results.size(); ++place) {
    context.write(op.results[place], [&](unsigned lane) {
      return combine(combination, holds[lane] ^ place, other[lane]);
    });
  }
}

void set_value(const Op& op, Context& context) {
  set_predicates(op, context);
  const Word truth = op.type.is_float() ? to_float(op.type, 1.0) : ~Word{0};
  const Lanes& holds = context.read(op.results[0]);
  context.write(op.results[0], [&](unsigned lane) { return (holds[lane] & 1) * truth; });
}

/// The halves of a pair give a predicate each, or else the halves of one value.
void set_from_pairs(const Op& op, Context& context) {
  const auto combination = static_cast<Combination>(op.mode >> kCombinationShift);
  const Lanes& other = context.read(op.operands.back());
  std::array holds{compare(op, context), compare(op, context, 16)};
  for (Lanes& half : holds) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      half[lane] = combine(combination, half[lane], other[lane]) & 1;
    }
  }
  if (op.results.size() == 2) {
    context.commit(op.results[0], holds[0]);
    context.commit(op.results[1], holds[1]);
    return;
  }
  const Word truth = op.type.is_float() ? to_float(op.type.element(), 1.0) : low_bits(16);
  context.write(op.results[0],
                [&](unsigned lane) { return (holds[0][lane] | holds[1][lane] << 16) * truth; });
}

bool bind_set(Op& op, Opcode& opcode) {
  // In this order, each name's place plus one is its set of outcomes.
  auto place = opcode.take_one_of(
      {"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"});
  place = place ? place : opcode.take_one_of({"lo", "eq", "ls", "hi", "ne", "hs"});
  if (!place) {
    return false;
  }
  const std::optional<unsigned> combination = opcode.take_one_of({"and", "or", "xor"});
  op.mode = (*place + 1) | (combination ? *combination + 1 : 0) << kCombinationShift;
  opcode.ignore({"ftz"});
  const std::size_t operands = combination ? 3 : 2;
  if (op.source_type.paired) {
    return use(op, set_from_pairs, opcode.is({"set"}) ? 1 : 2, operands);
  }
  return opcode.is({"set"}) ? use(op, set_value, 1, operands)
                            : use(op, set_predicates, op.results.size() == 2 ? 2 : 1, operands);
}

bool bind_test(Op& op, Opcode& opcode) {
  const auto place =
      opcode.take_one_of({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  op.mode = place.value_or(0);
  return place && lanewise(op, [](Form form, Word a) -> Word {
           const int kind = form.type.bits == 32 ? std::fpclassify(as_real<float>(a))
                                                 : std::fpclassify(as_real<double>(a));
           const std::array answers{kind != FP_NAN && kind != FP_INFINITE,
                                    kind == FP_INFINITE,
                                    kind != FP_NAN,
                                    kind == FP_NAN,
                                    kind == FP_NORMAL || kind == FP_ZERO,
                                    kind == FP_SUBNORMAL};
           return answers[form.mode] ? 1 : 0;
         });
}

}  // namespace

bool bind_comparison(Op& op, Opcode& opcode) {
  if (opcode.is({"setp", "set"})) {
    return bind_set(op, opcode);
  }
  if (opcode.is({"selp"})) {
    return lanewise(op, [](Form, Word a, Word b, Word c) { return (c & 1) != 0 ? a : b; });
  }
  if (opcode.is({"slct"})) {
    opcode.ignore({"ftz"});
    return lanewise(op, [](Form form, Word a, Word b, Word c) {
      return to_double(form.source, c) >= 0 ? a : b;
    });
  }
  return opcode.is({"testp"}) && bind_test(op, opcode);
}

}  // namespace gpusim::ptx
