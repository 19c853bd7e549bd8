// Moves, conversions of values and of addresses, and the special registers.

#include <algorithm>
#include <cmath>

#include "emulate/execute/semantics.hpp"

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
  return lanewise(op, [](Form, Word a) { return a; });
}

/// Saturates, and gives 0 for NaN.
Word to_integer(Type type, double value) {
  const double limit = std::ldexp(1.0, type.bits - (type.is_signed() ? 1 : 0));
  if (std::isnan(value)) {
    return 0;
  }
  if (value >= limit) {
    return type.mask() - type.sign();
  }
  return type.is_signed() ? static_cast<Word>(static_cast<std::int64_t>(std::max(value, -limit)))
                          : static_cast<Word>(std::max(value, 0.0));
}

Word clamp_integer(Form form, Word word) {
  const Word value = form.source.extend(word);
  if ((word & form.source.sign()) != 0) {
    const auto least = static_cast<std::int64_t>(-form.type.sign());
    return static_cast<Word>(std::max(static_cast<std::int64_t>(value), least));
  }
  return std::min(value, form.type.mask() - form.type.sign());
}

/// Going by way of a double would round a 64-bit integer twice.
Word integer_to_single(Form form, Word word) {
  const Word value = form.source.extend(word);
  return as_word(form.source.is_signed() ? static_cast<float>(static_cast<std::int64_t>(value))
                                         : static_cast<float>(value));
}

bool bind_float_conversion(Op& op) {
  if (!op.type.is_float()) {
    return lanewise(op, [](Form form, Word a) {
      return to_integer(form.type, std::nearbyint(to_double(form.source, a)));
    });
  }
  if (op.type.paired) {
    return lanewise(op, [](Form form, Word high, Word low) {
      return to_float(form.type.element(), to_double(form.source, high)) << 16 |
             to_float(form.type.element(), to_double(form.source, low));
    });
  }
  if (!op.source_type.is_float() && op.type.bits == 32) {
    return lanewise(op, [](Form form, Word a) { return integer_to_single(form, a); });
  }
  op.mode = op.has("rni") || op.has("rzi") || op.has("rmi") || op.has("rpi") ? 1 : 0;
  return lanewise(op, [](Form form, Word a) {
    const double value = to_double(form.source, a);
    return to_float(form.type, form.mode != 0 ? std::nearbyint(value) : value);
  });
}

bool bind_conversion(Op& op, Opcode& opcode) {
  if (opcode.take("tf32") && opcode.take("rna")) {
    return lanewise(op, [](Form, Word a) { return (a + 0x1000) & ~low_bits(13); });
  }
  if (opcode.types().size() != 2) {
    return false;
  }
  if (op.type.is_float() || op.source_type.is_float()) {
    bind_float_conversion(op);
    take_float_modifiers(op, opcode);
    return true;
  }
  if (opcode.take("sat")) {
    return lanewise(op, [](Form form, Word a) { return clamp_integer(form, a); });
  }
  return lanewise(op, [](Form form, Word a) { return form.type.extend(form.source.extend(a)); });
}

bool bind_address_conversion(Op& op, Opcode& opcode) {
  constexpr std::array kSpaces{Space::Global, Space::Shared,   Space::Shared,
                               Space::Local,  Space::Constant, Space::Constant};
  const auto place =
      opcode.take_one_of({"global", "shared", "shared::cta", "local", "const", "param"});
  if (!place) {
    return false;
  }
  op.mode = static_cast<std::uint32_t>(kSpaces[*place]);
  if (opcode.is({"isspacep"})) {
    return lanewise(op, [](Form form, Word a) { return Word{space_of(a) == Space(form.mode)}; });
  }
  if (opcode.take("to")) {
    return lanewise(op, [](Form form, Word a) { return a - window_of(Space(form.mode)); });
  }
  return lanewise(op, [](Form form, Word a) { return a + window_of(Space(form.mode)); });
}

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
  if (opcode.is({"mov"})) {
    return bind_copy(op);
  }
  if (opcode.is({"cvt"})) {
    return bind_conversion(op, opcode);
  }
  return opcode.is({"cvta", "isspacep"}) && bind_address_conversion(op, opcode);
}

}  // namespace gpusim::ptx
