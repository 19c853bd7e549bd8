// Moves, conversions of values and of addresses, and the special registers.

#include <cmath>

#include "emulate/execute/semantics.hpp"
#include "isa/alu/integer.hpp"

namespace gpusim::ptx {
namespace {

void pack(const Op& op, Context& context) {
  const auto bits = static_cast<unsigned>(op.type.bits / op.operands.size());
  context.write(op.results[0], [&](unsigned lane) {
    Word packed = 0;
    for (std::size_t part = 0; part < op.operands.size(); ++part) {
      packed |= (context.read(op.operands[part])[lane] & low_bits(bits)) << (part * bits);
    }
    return packed;
  });
}

void unpack(const Op& op, Context& context) {
  const auto bits = static_cast<unsigned>(op.type.bits / op.results.size());
  const Lanes packed = context.read(op.operands[0]);
  for (std::size_t part = 0; part < op.results.size(); ++part) {
    context.write(op.results[part], [&](unsigned lane) { return packed[lane] >> (part * bits); });
  }
}

bool bind_copy(Op& op) {
  if (op.operands.size() > 1) {
    return use(op, pack, 1, op.operands.size());
  }
  if (op.results.size() > 1) {
    return use(op, unpack, op.results.size(), 1);
  }
  return lanewise([](Word a) { return a; })(op);
}

/// Going by way of a double would round a 64-bit integer twice.
Word integer_to_single(Type /*type*/, Type source, Word word) {
  const Word value = source.extend(word);
  return as_word(source.is_signed() ? static_cast<float>(static_cast<std::int64_t>(value))
                                    : static_cast<float>(value));
}

Binder float_conversion(Op& op) {
  if (!op.type.is_float()) {
    return lanewise<to_integer>;
  }
  if (op.type.paired) {
    return lanewise([](Type type, Type source, Word high, Word low) {
      return to_float(type.element(), to_double(source, high)) << 16 |
             to_float(type.element(), to_double(source, low));
    });
  }
  if (!op.source_type.is_float() && op.type.bits == 32) {
    return lanewise<integer_to_single>;
  }
  if (op.is("cvt.rni cvt.rzi cvt.rmi cvt.rpi")) {
    op.mode = 1;  // Lowering tells by this that it rounds to a whole number.
    return lanewise([](Type to, Type from, Word a) {
      return to_float(to, std::nearbyint(to_double(from, a)));
    });
  }
  return lanewise([](Type to, Type from, Word a) { return to_float(to, to_double(from, a)); });
}

bool bind_conversion(Op& op, Opcode& opcode) {
  if (opcode.take("tf32") && opcode.take("rna")) {
    return lanewise([](Word a) { return (a + 0x1000) & ~low_bits(13); })(op);
  }
  if (opcode.types().size() != 2) {
    return false;
  }
  if (op.type.is_float() || op.source_type.is_float()) {
    float_conversion(op)(op);
    take_float_modifiers(op, opcode);
    return true;
  }
  if (opcode.take("sat")) {
    return lanewise([](Type to, Type from, Word a) { return saturate(to, value_of(from, a)); })(op);
  }
  return lanewise([](Type to, Type from, Word a) { return to.extend(from.extend(a)); })(op);
}

constexpr auto kAddressConversions = std::to_array<Semantics>({
    {"isspacep", lanewise([](Type, Type, Space space, Word a) { return space_of(a) == space; })},
    {"cvta.to", lanewise([](Type, Type, Space space, Word a) { return a - window_of(space); })},
    {"cvta", lanewise([](Type, Type, Space space, Word a) { return a + window_of(space); })},
});

struct SpecialRegister {
  std::string_view name;  ///< One that ends in a dot is followed by x, y or z.
  Word (*read)(const Context&, unsigned lane, unsigned axis);
};

Word along(const Dim3& size, unsigned axis) {
  return std::array{size.x, size.y, size.z}[axis];
}

// The arguments are the context, the lane and the axis.
constexpr auto kSpecialRegisters = std::to_array<SpecialRegister>({
    {"%tid.", [](auto& at, auto lane, auto axis) { return at.thread_index[axis][lane]; }},
    {"%ntid.", [](auto& at, auto, auto axis) { return along(at.geometry.block, axis); }},
    {"%ctaid.", [](auto& at, auto, auto axis) { return along(at.block_index, axis); }},
    {"%nctaid.", [](auto& at, auto, auto axis) { return along(at.geometry.grid, axis); }},
    {"%laneid", [](auto&, auto lane, auto) { return Word{lane}; }},
    {"%warpid", [](auto& at, auto, auto) { return Word{at.warp}; }},
    {"%lanemask_eq", [](auto&, auto lane, auto) { return Word{1} << lane; }},
    {"%lanemask_lt", [](auto&, auto lane, auto) { return low_bits(lane); }},
    {"%lanemask_le", [](auto&, auto lane, auto) { return low_bits(lane + 1); }},
    {"%lanemask_gt", [](auto&, auto lane, auto) { return ~low_bits(lane + 1); }},
    {"%lanemask_ge", [](auto&, auto lane, auto) { return ~low_bits(lane); }},
    {"%dynamic_smem_size",
     [](auto& at, auto, auto) { return Word{at.geometry.dynamic_shared_bytes}; }},
    // The emulator has no clock and no SMs, so these registers get stand-in values.
    {"%clock", [](auto& at, auto, auto) { return at.clock; }},
    {"%clock64", [](auto& at, auto, auto) { return at.clock; }},
    {"%globaltimer", [](auto& at, auto, auto) { return at.clock; }},
    {"%smid", [](auto&, auto, auto) { return Word{0}; }},
    {"%nsmid", [](auto&, auto, auto) { return Word{1}; }},
});
constexpr unsigned kAxes = 3;

void read_special_register(const Op& op, Context& context) {
  const auto read = kSpecialRegisters[op.mode / kAxes].read;
  const unsigned axis = op.mode % kAxes;
  context.write(op.results[0], [&](unsigned lane) { return read(context, lane, axis); });
}

}  // namespace

bool bind_special_register(Op& op, std::string_view name) {
  const bool has_axis = name.ends_with(".x") || name.ends_with(".y") || name.ends_with(".z");
  const std::string_view stem = name.substr(0, name.size() - (has_axis ? 1 : 0));
  const auto* const found = std::ranges::find(kSpecialRegisters, stem, &SpecialRegister::name);
  if (found == kSpecialRegisters.end()) {
    return false;
  }
  op.mode = static_cast<unsigned>(found - kSpecialRegisters.begin()) * kAxes;
  op.mode += has_axis ? name.back() - 'x' : 0;
  return use(op, read_special_register, 1, 0);
}

bool bind_move(Op& op, Opcode& opcode) {
  if (op.is("mov")) {
    return bind_copy(op);
  }
  if (op.is("cvt")) {
    return bind_conversion(op, opcode);
  }
  op.space = take_space(opcode);
  return op.space != Space::None && bind_from(kAddressConversions, op, opcode);
}

}  // namespace gpusim::ptx
