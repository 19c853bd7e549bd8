// Moves, conversions of addresses, and the special registers.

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

void copy_both_halves(const Op& op, Context& context) {
  const Lanes upper = context.read(op.operands[1]);
  context.commit(op.results[0], context.read(op.operands[0]));
  context.commit(op.results[1], upper);
}

bool bind_copy(Op& op, Opcode& opcode) {
  if (op.has("b128") && opcode.take("v2")) {
    return use(op, copy_both_halves, 2, 2);
  }
  if (op.operands.size() > 1) {
    return use(op, pack, 1, op.operands.size());
  }
  if (op.results.size() > 1) {
    return use(op, unpack, op.results.size(), 1);
  }
  return lanewise([](Word a) { return a; })(op);
}

constexpr auto kAddressConversions = std::to_array<Semantics>({
    {"isspacep",
     lanewise([](Type, Type, FloatMode, Space space, Word a) { return space_of(a) == space; })},
    {"cvta.to",
     lanewise([](Type, Type, FloatMode, Space space, Word a) { return a - window_of(space); })},
    {"cvta",
     lanewise([](Type, Type, FloatMode, Space space, Word a) { return a + window_of(space); })},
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
    // Without clusters, each block is one by itself.
    {"%clusterid.", [](auto& at, auto, auto axis) { return along(at.block_index, axis); }},
    {"%nclusterid.", [](auto& at, auto, auto axis) { return along(at.geometry.grid, axis); }},
    {"%cluster_ctaid.", [](auto&, auto, auto) { return Word{0}; }},
    {"%cluster_nctaid.", [](auto&, auto, auto) { return Word{1}; }},
    {"%cluster_ctarank", [](auto&, auto, auto) { return Word{0}; }},
    {"%cluster_nctarank", [](auto&, auto, auto) { return Word{1}; }},
    // The driver puts the address of a cooperative launch's workspace in these.
    {"%envreg1", [](auto& at, auto, auto) { return at.block.grid.workspace >> 32; }},
    {"%envreg2", [](auto& at, auto, auto) { return at.block.grid.workspace & low_bits(32); }},
    {"%clock", [](auto& at, auto, auto) { return at.block.read_clock(at.cycles); }},
    {"%clock64", [](auto& at, auto, auto) { return at.block.read_clock(at.cycles); }},
    {"%clock_hi", [](auto& at, auto, auto) { return at.block.read_clock(at.cycles) >> 32; }},
    {"%globaltimer", [](auto& at, auto, auto) { return at.block.read_timer(at.cycles); }},
    {"%globaltimer_lo", [](auto& at, auto, auto) { return at.block.read_timer(at.cycles); }},
    {"%globaltimer_hi", [](auto& at, auto, auto) { return at.block.read_timer(at.cycles) >> 32; }},
    // Blocks are not placed on SMs until they are simulated, so these are stand-in values.
    {"%gridid", [](auto&, auto, auto) { return Word{1}; }},
    {"%nwarpid", [](auto&, auto, auto) { return Word{64}; }},
    {"%smid", [](auto& at, auto, auto) { return Word{at.block.sm()}; }},
    {"%nsmid", [](auto& at, auto, auto) { return Word{at.block.grid.sm_count}; }},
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
    return bind_copy(op, opcode);
  }
  op.space = take_space(opcode);
  return op.space != Space::None && bind_from(kAddressConversions, op, opcode);
}

}  // namespace gpusim::ptx
