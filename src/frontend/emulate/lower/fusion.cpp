#include "emulate/lower/fusion.hpp"

#include <algorithm>

namespace gpusim::ptx {
namespace {

constexpr std::string_view kLogic = "and or xor not";

bool is_sum(const Op& op) {
  return op.is("add sub") && op.results.size() == 1 && !op.has("sat");
}

/// The producer of a register, if its operands are certain to be available in this block too.
const Op* reachable_producer(Slot slot, std::uint32_t block, const DataFlow& flow) {
  const Op* producer = flow.producer(slot);
  const auto is_fixed = [&](Slot each) {
    return is_constant(each) || flow.producer(each) != nullptr;
  };
  const bool reachable =
      producer != nullptr && producer->role == Role::Compute &&
      (flow.defining_block(slot) == block || std::ranges::all_of(producer->operands, is_fixed));
  return reachable ? producer : nullptr;
}

/// An instruction, and the producer of one of its two operands.
struct Pair {
  const Op& op;
  const Op& producer;
  Slot other;
  bool absorbs;  ///< Nothing else needs the producer.

  Fusion as(std::string_view opcode, std::string_view upper_opcode = "") const {
    Fusion fusion{opcode, producer.operands, upper_opcode};
    fusion.operands.push_back(other);
    return fusion;
  }
};

std::optional<Fusion> fuse_wide_sum(const Pair& pair, const DataFlow& flow) {
  const Op& producer = pair.producer;
  if (producer.is("mul.wide")) {
    return pair.as("IMAD.WIDE");
  }
  if (producer.name() != "shl" || !flow.constant(producer.operands[1])) {
    return std::nullopt;
  }
  const Op* widening = flow.producer(producer.operands[0]);
  if (widening != nullptr && widening->name() == "cvt" && !widening->source_type.is_float()) {
    return Fusion{"IMAD.WIDE", {widening->operands[0], pair.other}};
  }
  return pair.as("LEA", "LEA.HI.X");
}

std::optional<Fusion> fuse_sum(const Pair& pair, const DataFlow& flow) {
  const Op& producer = pair.producer;
  if (pair.op.type.is_float()) {
    // Without an explicit rounding mode, PTX lets the assembler contract a multiply and an add.
    const bool contracts = pair.absorbs && producer.name() == "mul" && !pair.op.type.is_half() &&
                           !pair.op.has("rn") && !producer.has("rn");
    return contracts ? std::optional(pair.as(pair.op.type.bits == 64 ? "DFMA" : "FFMA"))
                     : std::nullopt;
  }
  if (flow.is_wide(pair.op.results[0])) {
    return fuse_wide_sum(pair, flow);
  }
  const bool scales = producer.operands.size() == 2 && flow.constant(producer.operands[1]);
  if (producer.name() == "shl" && scales) {
    return pair.as("LEA");
  }
  if (producer.name() == "mul" && !producer.has("hi") && (scales || pair.absorbs)) {
    return pair.as("IMAD");
  }
  const bool is_term = is_sum(producer) || producer.name() == "neg";
  return is_term && pair.absorbs ? std::optional(pair.as("IADD3")) : std::nullopt;
}

std::optional<Fusion> fuse_pair(const Pair& pair, const DataFlow& flow) {
  const Op& op = pair.op;
  const Op& producer = pair.producer;
  if (is_sum(op)) {
    return fuse_sum(pair, flow);
  }
  if (!pair.absorbs || op.source_type.bits > 32) {
    return std::nullopt;
  }
  if (op.is(kLogic) && producer.is("setp") && producer.operands.size() == 2) {
    return pair.as(producer.type.is_float() ? "FSETP" : "ISETP");
  }
  if (op.is(kLogic) && producer.is(kLogic)) {
    return pair.as(op.type.bits == 1 ? "PLOP3" : "LOP3");
  }
  const bool tests_bits =
      op.name() == "setp" && producer.is(kLogic) && flow.constant(pair.other) == 0;
  return tests_bits ? std::optional(pair.as("LOP3")) : std::nullopt;
}

std::optional<Fusion> fuse_with(const Op& op, std::size_t place, std::uint32_t block,
                                const DataFlow& flow) {
  const Slot slot = op.operands[place];
  const Op* producer = reachable_producer(slot, block, flow);
  if (producer == nullptr) {
    return std::nullopt;
  }
  const bool absorbs = flow.is_read_once(slot) && flow.defining_block(slot) == block;
  return fuse_pair({op, *producer, op.operands[1 - place], absorbs}, flow);
}

}  // namespace

std::optional<Fusion> fuse(const Op& op, std::uint32_t block, const DataFlow& flow) {
  if (op.role != Role::Compute || op.operands.size() != 2) {
    return std::nullopt;
  }
  // Fusing a product is preferred, since a sum that is left over may still be fused with another
  // product.
  const std::optional<Fusion> first = fuse_with(op, 0, block, flow);
  const std::optional<Fusion> second = fuse_with(op, 1, block, flow);
  return !first || (second && first->opcode == "IADD3") ? second : first;
}

Slot without_sign_change(Slot slot, const DataFlow& flow) {
  const Op* producer = flow.producer(slot);
  const bool changes_sign =
      producer != nullptr && producer->type.is_float() && producer->is("neg abs");
  return changes_sign ? producer->operands[0] : slot;
}

AddressOperand with_folded_offset(AddressOperand address, std::uint32_t block,
                                  const DataFlow& flow) {
  constexpr unsigned kMostSteps = 8;
  constexpr Word kReach = Word{1} << 23;
  for (unsigned step = 0; step < kMostSteps; ++step) {
    const Op* sum = reachable_producer(address.base, block, flow);
    const auto term =
        sum != nullptr && sum->name() == "add" ? flow.constant(sum->operands[1]) : std::nullopt;
    if (!term || *term + kReach >= 2 * kReach) {
      break;
    }
    address = {sum->operands[0], address.offset + *term};
  }
  return address;
}

}  // namespace gpusim::ptx
