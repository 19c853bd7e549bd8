// Integer arithmetic, and the logic, shifts and bit fields of integers and predicates.

#include "isa/alu/integer.hpp"

#include "emulate/execute/semantics.hpp"
#include "isa/alu/bitwise.hpp"

namespace gpusim::ptx {
namespace {

constexpr auto kArithmetic = std::to_array<Semantics>({
    {"add.sat", lanewise<saturating_sum<1>>},
    {"sub.sat", lanewise<saturating_sum<-1>>},
    {"add", lanewise([](Word a, Word b) { return a + b; })},
    {"sub", lanewise([](Word a, Word b) { return a - b; })},
    {"mul.lo", lanewise([](Word a, Word b) { return a * b; })},
    {"mad.lo", lanewise([](Word a, Word b, Word c) { return a * b + c; })},
    {"mul.wide", lanewise<wide_product>},
    {"mad.wide", lanewise<multiply_add<wide_product>>},
    {"mul.hi", lanewise<high_product>},
    {"mad.hi", lanewise<multiply_add<high_product>>},
    {"mul24.hi", lanewise<product_of_24_bits<16>>},
    {"mad24.hi", lanewise<multiply_add<product_of_24_bits<16>>>},
    {"mul24", lanewise<product_of_24_bits<0>>, "lo"},
    {"mad24", lanewise<multiply_add<product_of_24_bits<0>>>, "lo"},
    {"div", lanewise<divide<false>>},
    {"rem", lanewise<divide<true>>},
    {"min", lanewise<minimum>},
    {"max", lanewise<maximum>},
    {"abs", lanewise([](Type type, Word a) { return (a & type.sign()) != 0 ? -a : a; })},
    {"neg", lanewise([](Word a) { return -a; })},
    {"sad", lanewise<add_absolute_difference>},
    {"dp4a", lanewise<dot_product_of_bytes>},
});

constexpr auto kBitwise = std::to_array<Semantics>({
    {"and", lanewise([](Word a, Word b) { return a & b; })},
    {"or", lanewise([](Word a, Word b) { return a | b; })},
    {"xor", lanewise([](Word a, Word b) { return a ^ b; })},
    {"not", lanewise([](Word a) { return ~a; })},
    {"cnot", lanewise([](Type type, Word a) { return Word{(a & type.mask()) == 0}; })},
    {"lop3", lanewise<three_input_logic>},
    {"shl", lanewise<shift_left>},
    {"shr", lanewise<shift_right>},
    {"shf.l.wrap", lanewise<funnel_shift<true, true>>},
    {"shf.l", lanewise<funnel_shift<true, false>>, "clamp"},
    {"shf.wrap", lanewise<funnel_shift<false, true>>, "r"},
    {"shf", lanewise<funnel_shift<false, false>>, "r clamp"},
    {"popc", lanewise([](Type type, Word a) { return count_bits(a & type.mask()); })},
    {"clz", lanewise<count_leading_zeros>},
    {"fns", lanewise<find_nth_set>},
    {"bfind.shiftamt", lanewise<find_leading_bit<true>>},
    {"bfind", lanewise<find_leading_bit<false>>},
    {"bfe", lanewise<extract_field>},
    {"bfi", lanewise<insert_field>},
    {"brev", lanewise<reverse_bits>},
    {"prmt", lanewise<permute_bytes>},
});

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
  const bool multiplies = op.is("mad madc");
  use(op, add_with_carry, 1, multiplies ? 3 : 2);
  opcode.ignore("lo");
  op.mode |= opcode.take("hi") ? kHigh : 0U;
  op.mode |= op.is("sub subc") ? kSubtract : 0U;
  if (op.name().ends_with('c')) {
    op.mode |= kCarryIn;
    op.operands.push_back(kCarrySlot);
  }
  if (opcode.take("cc")) {
    op.mode |= kCarryOut;
    op.results.push_back(kCarrySlot);
  }
  return true;
}

}  // namespace

bool bind_integer(Op& op, Opcode& opcode) {
  if (!op.type.is_float() && op.is("addc subc madc add.cc sub.cc mad.cc")) {
    return bind_carry(op, opcode);
  }
  return bind_from(kBitwise, op, opcode) ||
         (!op.type.is_float() && bind_from(kArithmetic, op, opcode));
}

}  // namespace gpusim::ptx
