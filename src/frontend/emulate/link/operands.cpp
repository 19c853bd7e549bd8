#include "emulate/link/operands.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "emulate/execute/semantics.hpp"

namespace gpusim::ptx {
namespace {

using Kind = Binding::Kind;

bool is_generic(const Op& op) {
  const auto spaces = {".global", ".shared", ".local", ".const", ".param"};
  return std::ranges::none_of(
      spaces, [&](const char* space) { return op.opcode.find(space) != std::string::npos; });
}

Type type_of_next_operand(const Op& op) {
  const Opcode opcode(op.opcode);
  const std::size_t place = op.operands.size();
  if (op.is("createpolicy")) {
    return op.has("fractional") ? Type{Type::Kind::Float, 32} : Type{};
  }
  const bool is_layer = place == 1 && op.is("tex.a1d tex.a2d tex.acube tld4.a2d tld4.acube");
  if (opcode.types().empty() || is_layer || (op.is("selp") && place == 2) ||
      op.is("mma.sp mma.sp::ordered_metadata")) {
    return {};
  }
  return op.is("slct") && place < 2 ? opcode.types().front() : opcode.types().back();
}

}  // namespace

void OperandReader::read_all(Op& op) {
  if (cursor_.accept(";")) {
    return;
  }
  if (op.is(kVideoInstructions)) {
    read_with_selectors(op);
    return;
  }
  const bool only_reads =
      op.is("cp nanosleep pmevent bar barrier") && !op.is("bar.red barrier.red");
  if (cursor_.peek() != "[" && !only_reads) {
    read_results(op);
  } else {
    read_operand(op);
  }
  while (cursor_.accept(",")) {
    read_operand(op);
  }
  cursor_.expect(";");
}

void OperandReader::read_with_selectors(Op& op) {
  do {
    const std::string_view word = cursor_.peek();
    const std::size_t dot = word.find('.');
    const bool selects =
        dot != std::string_view::npos && scopes_.find(word.substr(0, dot)) != nullptr;
    op.selectors.emplace_back(selects ? word.substr(dot + 1) : "");
    if (op.results.empty()) {
      op.results.push_back(register_named(cursor_.next().substr(0, dot)));
    } else {
      op.operands.push_back(selects ? register_named(cursor_.next().substr(0, dot))
                                    : read_value(op));
    }
  } while (cursor_.accept(","));
  cursor_.expect(";");
}

void OperandReader::add_upper_half(std::string_view name, std::vector<Slot>& slots) {
  const Binding* binding = scopes_.find(name);
  if (binding != nullptr && binding->kind == Kind::Register && binding->bytes > sizeof(Word)) {
    slots.push_back(slots.back() + 1);
  }
}

void OperandReader::read_results(Op& op) {
  const bool braced = cursor_.accept("{");
  do {
    const std::string_view name = cursor_.next();
    op.results.push_back(name == "_" ? scopes_.new_register(32) : register_named(name));
    add_upper_half(name, op.results);
  } while (cursor_.accept(braced ? "," : "|"));
  if (braced) {
    cursor_.expect("}");
  }
}

void OperandReader::read_operand(Op& op) {
  if (cursor_.accept("{")) {
    do {
      op.operands.push_back(read_value(op));
    } while (cursor_.accept(","));
    cursor_.expect("}");
  } else if (!cursor_.accept("[")) {
    const std::string_view name = cursor_.peek();
    op.operands.push_back(read_value(op));
    add_upper_half(name, op.operands);
  } else if (op.is(kTextureInstructions)) {
    op.operands.push_back(read_value(op));
    cursor_.expect(",");
    read_operand(op);
    cursor_.expect("]");
  } else {
    read_address(op);
    cursor_.expect("]");
  }
}

void OperandReader::read_address(Op& op) {
  if (cursor_.at_number()) {
    op.addresses.push_back({scopes_.constant(cursor_.literal({}))});
    return;
  }
  const std::string_view name = cursor_.name();
  const Binding* binding = scopes_.find(name);
  AddressOperand address{.offset = cursor_.displacement()};
  if (binding == nullptr) {
    address.base = scopes_.constant(is_generic(op) ? linker_.generic_address_of(name, cursor_)
                                                   : linker_.address_of(name, cursor_));
  } else if (binding->kind == Kind::Register) {
    address.base = static_cast<Slot>(binding->value);
    address.mask = low_bits(function_.register_bits[address.base]);
  } else {
    const bool in_frame = binding->kind == Kind::Frame;
    address.base = in_frame ? kFrameSlot : scopes_.constant(0);
    address.offset += binding->value + (is_generic(op) ? window_of(binding->space) : 0);
    op.in_frame = in_frame && op.opcode.find(".param") != std::string::npos;
  }
  op.addresses.push_back(address);
}

Slot OperandReader::read_register() {
  return register_named(cursor_.next());
}

Slot OperandReader::register_named(std::string_view name) {
  const Binding* binding = scopes_.find(name);
  if (binding == nullptr || binding->kind != Kind::Register) {
    cursor_.fail(fmt::format("expected a declared register, not {}", quote(name)));
  }
  return static_cast<Slot>(binding->value);
}

Slot OperandReader::read_value(const Op& op) {
  if (cursor_.accept("!")) {
    return compute(op, "not.pred", 1, {read_register()});
  }
  if (cursor_.at_number()) {
    return scopes_.constant(cursor_.literal(type_of_next_operand(op)));
  }
  return named_value(op, cursor_.name());
}

Slot OperandReader::named_value(const Op& op, std::string_view name) {
  const Binding* binding = scopes_.find(name);
  if (binding != nullptr && binding->kind == Kind::Register) {
    return static_cast<Slot>(binding->value);
  }
  if (name == "WARP_SZ") {
    return scopes_.constant(kWarpSize);
  }
  Op special{.results = {0}, .opcode = fmt::format("sreg.{}", name), .location = op.location};
  if (binding == nullptr && bind_special_register(special, name)) {
    special.results[0] = scopes_.new_register(name.ends_with("64") ? 64 : 32);
    return ops_.emplace_back(special).results[0];
  }
  const Address start = binding != nullptr ? binding->value : linker_.address_of(name, cursor_);
  const Slot address = scopes_.constant(start + cursor_.displacement());
  const bool in_frame = binding != nullptr && binding->kind == Kind::Frame;
  return in_frame ? compute(op, "add.u32", 32, {kFrameSlot, address}) : address;
}

Slot OperandReader::compute(const Op& user, const char* opcode, unsigned bits,
                            std::vector<Slot> operands) {
  Op op{.results = {scopes_.new_register(bits)},
        .operands = std::move(operands),
        .opcode = opcode,
        .location = user.location};
  bind(op);
  return ops_.emplace_back(std::move(op)).results[0];
}

}  // namespace gpusim::ptx
