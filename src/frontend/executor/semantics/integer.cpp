// Integer arithmetic and comparisons. Values wider than 32 bits are added a word at a time, with
// the carries in predicates: a plain instruction writes them, and one with X adds them in.

#include "isa/alu/integer.hpp"

#include "executor/semantics.hpp"

namespace gpusim::sass {
namespace {

using Bits = std::uint32_t;

constexpr Type kSignedWord{Type::Kind::Signed, 32};
constexpr Type kUnsignedWord{Type::Kind::Unsigned, 32};

/// With its "-" or "~".
Row signed_operand(const Warp& warp, const Value& value) {
  const Row row = warp.read(value);
  if (!value.negated && !value.inverted) {
    return row;
  }
  return Warp::for_each_lane<Row>([one = Bits{value.negated}](Bits a) { return ~a + one; }, row);
}

/// A negated addend is its complement plus one, so that subtracting zero carries.
WideRow addend(const Row& row, const Value& signs) {
  const Bits flips = signs.negated || signs.inverted ? ~0U : 0;
  const Word one = signs.negated ? 1 : 0;
  return Warp::for_each_lane<WideRow>([=](Bits a) { return (a ^ flips) + one; }, row);
}

Row carries_in(const Op& op, const Warp& warp) {
  Row carries{};
  for (unsigned place = 0; place < op.condition_count; ++place) {
    carries =
        Warp::for_each_lane<Row>(std::minus(), carries, spread(warp.test(op.conditions[place])));
  }
  return carries;
}

bool writes_carry(const Op& op) {
  return op.flags[0].index % kUniformPredicates != kTruePredicate ||
         op.flags[1].index % kUniformPredicates != kTruePredicate;
}

/// Adds the carries in, and writes the low word and up to two carries out.
void write_sum(const Op& op, Warp& warp, const WideRow& partial) {
  const auto sum = Warp::for_each_lane<WideRow>(std::plus(), partial, carries_in(op, warp));
  const auto carries = Warp::for_each_lane<Row>([](Word value) { return value >> 32; }, sum);
  warp.compute(op.results[0], std::identity(), sum);
  if (writes_carry(op)) {
    warp.set(op.flags[0], nonzero_lanes(carries));
    warp.set(op.flags[1], lanes_where([](Bits count) { return count >> 1; }, carries));
  }
}

void add_three(const Op& op, Warp& warp) {
  const auto add = [](auto a, auto b, auto c) { return a + b + c; };
  if (op.condition_count == 0 && !writes_carry(op)) {
    warp.compute(op.results[0], add, signed_operand(warp, op.sources[0]),
                 signed_operand(warp, op.sources[1]), signed_operand(warp, op.sources[2]));
    return;
  }
  const auto term = [&](unsigned at) { return addend(warp.read(op.sources[at]), op.sources[at]); };
  write_sum(op, warp, Warp::for_each_lane<WideRow>(add, term(0), term(1), term(2)));
}

void add_three_pairs(const Op& op, Warp& warp) {
  const auto term = [&](unsigned at) {
    const Word sign = op.sources[at].negated ? ~Word{0} : 1;
    return Warp::for_each_lane<WideRow>([sign](Word a) { return a * sign; },
                                        warp.read_wide(op.sources[at]));
  };
  warp.compute_wide(
      op.results[0], [](Word a, Word b, Word c) { return a + b + c; }, term(0), term(1), term(2));
}

void multiply_add(const Op& op, Warp& warp) {
  warp.compute(
      op.results[0], [](Bits a, Bits b, Bits c, Bits carry) { return a * b + c + carry; },
      signed_operand(warp, op.sources[0]), signed_operand(warp, op.sources[1]),
      signed_operand(warp, op.sources[2]), carries_in(op, warp));
}

WideRow wide_products(const Op& op, const Warp& warp) {
  const Row a = warp.read(op.sources[0]);
  const Row b = warp.read(op.sources[1]);
  if (op.has("U32")) {
    return Warp::for_each_lane<WideRow>(std::multiplies<Word>(), a, b);
  }
  return Warp::for_each_lane<WideRow>(
      [](Bits x, Bits y) { return alu::wide_product(kSignedWord, x, y); }, a, b);
}

/// The addend has 64 bits, also where only the upper half of the sum is kept.
WideRow wide_sum(const Op& op, Warp& warp) {
  const Value& third = op.sources[2];
  const Word flips = all_or_none(third.negated || third.inverted);
  const Word one = third.negated ? 1 : 0;
  const WideRow products = wide_products(op, warp);
  const auto addends =
      Warp::for_each_lane<WideRow>([flips](Word c) { return c ^ flips; }, warp.read_wide(third));
  const auto sum = Warp::for_each_lane<WideRow>(
      [one](Word product, Word c, Word carry) { return product + c + carry + one; }, products,
      addends, carries_in(op, warp));
  if (writes_carry(op)) {
    const auto carries = [](Word a, Word b, Word s) { return ((a & b) | ((a | b) & ~s)) >> 63; };
    warp.set(op.flags[0], lanes_where(carries, products, addends, sum));
  }
  return sum;
}

void multiply_add_wide(const Op& op, Warp& warp) {
  warp.write_wide(op.results[0], wide_sum(op, warp));
}

void multiply_add_high(const Op& op, Warp& warp) {
  warp.compute(
      op.results[0], [](Word sum) { return sum >> 32; }, wide_sum(op, warp));
}

/// With HI, what is shifted is a pair of words, and the upper one is added. The sign on the first
/// operand applies after the shift.
void shift_add(const Op& op, Warp& warp) {
  const Row low = warp.read(op.sources[0]);
  const unsigned distance = op.sources[op.source_count - 1].bits % 32;
  Row shifted = Warp::for_each_lane<Row>([=](Bits a) { return a << distance; }, low);
  if (op.has("HI")) {
    const Row high = op.has("SX32")
                         ? Warp::for_each_lane<Row>([](Bits a) { return -(a >> 31); }, low)
                         : warp.read(op.sources[2]);
    shifted = Warp::for_each_lane<Row>(
        [=](Bits a, Bits c) { return c << distance | a >> 1 >> (31 - distance); }, low, high);
  }
  write_sum(op, warp,
            Warp::for_each_lane<WideRow>(std::plus(), addend(shifted, op.sources[0]),
                                         addend(warp.read(op.sources[1]), op.sources[1])));
}

void absolute_value(const Op& op, Warp& warp) {
  warp.compute(
      op.results[0], [](Bits a) { return a >> 31 != 0 ? -a : a; }, warp.read(op.sources[0]));
}

/// With EX these are upper words, and where they are equal the lower words' outcome stands.
void compare_integers(const Op& op, Warp& warp) {
  const Row a = warp.read(op.sources[0]);
  const Row b = warp.read(op.sources[1]);
  const Bits bias = op.has("U32") ? 0 : 1U << 31;
  const LaneMask equal = lanes_where(std::equal_to(), a, b);
  const LaneMask less = lanes_where([=](Bits x, Bits y) { return (x ^ bias) < (y ^ bias); }, a, b);
  constexpr std::array<Name, 8> kRelations{"F", "LT", "EQ", "LE", "GT", "NE", "GE", "T"};
  const auto relation = std::ranges::find(kRelations, op.modifiers[0]) - kRelations.begin();
  const auto where = [relation](int outcome) { return (relation & outcome) != 0 ? kAllLanes : 0; };
  const LaneMask when_equal = op.has("EX") ? warp.test(op.conditions[1]) : where(2);
  set_flags(op, warp, (less & where(1)) | (equal & when_equal) | (~(less | equal) & where(4)));
}

/// The type of each part of a register: of its two halves, or of all of it.
Type part_type(const Op& op) {
  if (op.has("S16x2") || op.has("U16x2") || op.has("16x2")) {
    return {op.has("S16x2") ? Type::Kind::Signed : Type::Kind::Unsigned, 16};
  }
  return op.type_or(kSignedWord);
}

template <typename Function>
Row by_parts(Type part, Function function, const Row& a, const Row& b) {
  const auto apply = [=](Bits x, Bits y) {
    Word result = 0;
    for (unsigned shift = 0; shift < 32; shift += part.bits) {
      result |= (function(part, x >> shift, y >> shift) & part.mask()) << shift;
    }
    return result;
  };
  return Warp::for_each_lane<Row>(apply, a, b);
}

Row sum_of_parts(const Op& op, const Warp& warp) {
  const Type part = part_type(op);
  if (part.bits == 32) {
    return Warp::for_each_lane<Row>(std::plus(), signed_operand(warp, op.sources[0]),
                                    signed_operand(warp, op.sources[1]));
  }
  // A minus sign negates each half by itself.
  const Word a_sign = op.sources[0].negated ? ~Word{0} : 1;
  const Word b_sign = op.sources[1].negated ? ~Word{0} : 1;
  return by_parts(
      part, [=](Type, Word a, Word b) { return a * a_sign + b * b_sign; }, warp.read(op.sources[0]),
      warp.read(op.sources[1]));
}

void add_two(const Op& op, Warp& warp) {
  warp.write(op.results[0], sum_of_parts(op, warp));
}

/// The lesser where the condition holds, and otherwise the greater.
Row extremum(const Op& op, const Warp& warp, const Row& a, const Row& b) {
  const Type part = part_type(op);
  const LaneMask least = warp.test(op.conditions[0]);
  const Row chosen = blend(least, least != 0 ? by_parts(part, alu::minimum, a, b) : a,
                           least != kAllLanes ? by_parts(part, alu::maximum, a, b) : a);
  return op.has("RELU") ? by_parts(part, alu::maximum, chosen, Row{}) : chosen;
}

void choose_extremum(const Op& op, Warp& warp) {
  Row chosen = warp.read(op.sources[0]);
  for (unsigned place = 1; place < op.source_count; ++place) {
    chosen = extremum(op, warp, chosen, warp.read(op.sources[place]));
  }
  warp.write(op.results[0], chosen);
}

void add_and_choose(const Op& op, Warp& warp) {
  warp.write(op.results[0], extremum(op, warp, sum_of_parts(op, warp), warp.read(op.sources[2])));
}

void absolute_difference(const Op& op, Warp& warp) {
  const Type type = op.type_or(kSignedWord);
  warp.compute(
      op.results[0],
      [=](Bits a, Bits b, Bits c) { return alu::add_absolute_difference(type, a, b, c); },
      warp.read(op.sources[0]), warp.read(op.sources[1]), warp.read(op.sources[2]));
}

/// The four differences are summed with ACC, and otherwise each keeps its byte.
void absolute_differences(const Op& op, Warp& warp) {
  const Type type = op.type_or({Type::Kind::Signed, 8});
  const bool sums = op.has("ACC");
  const auto compute = [=](Bits a, Bits b, Bits c) {
    Word result = sums ? c : 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
      const Word difference =
          alu::add_absolute_difference(type, type.extend(a >> shift), type.extend(b >> shift), 0);
      result += difference << (sums ? 0 : shift);
    }
    return result;
  };
  warp.compute(op.results[0], compute, warp.read(op.sources[0]), warp.read(op.sources[1]),
               warp.read(op.sources[2]));
}

/// Four bytes by four, or two halves by the lower or upper two bytes.
void dot_product(const Op& op, Warp& warp) {
  const Type a_type = op.type_or(kUnsignedWord, 0);
  const Type b_type = op.type_or(kUnsignedWord, 1);
  const unsigned skipped = op.has("HI") ? 16 : 0;
  const auto compute = [=](Bits a, Bits b, Word sum) {
    return alu::dot_product(a_type, b_type, a, b >> skipped, sum);
  };
  warp.compute(op.results[0], compute, warp.read(op.sources[0]), warp.read(op.sources[1]),
               signed_operand(warp, op.sources[2]));
}

}  // namespace

std::span<const Semantics> integer_semantics() {
  static constexpr auto kRows = std::to_array<Semantics>({
      {"UIADD3.64", "", add_three_pairs},
      {"IADD3 UIADD3", "X", vectorised<add_three>},
      {"VIADD", "16x2", vectorised<add_two>},
      {"IMAD.WIDE UIMAD.WIDE", "U32 X", vectorised<multiply_add_wide>},
      {"IMAD.HI", "U32 X", multiply_add_high},
      {"IMAD UIMAD", "MOV SHL IADD U32 X", vectorised<multiply_add>},
      {"LEA ULEA", "HI X SX32", vectorised<shift_add>},
      {"IABS", "", absolute_value},
      {"ISETP UISETP", "F LT EQ LE GT NE GE T U32 AND OR XOR EX", vectorised<compare_integers>},
      {"IMNMX VIMNMX VIMNMX3", "U32 S16x2 U16x2 RELU", choose_extremum},
      {"VIADDMNMX", "U32 S16x2 U16x2 RELU", add_and_choose},
      {"VABSDIFF", "U32", absolute_difference},
      {"VABSDIFF4", "U8 ACC", absolute_differences},
      {"IDP", "4A 2A LO HI U8 S8 U16 S16", dot_product},
  });
  return kRows;
}

}  // namespace gpusim::sass
