#include <algorithm>

#include "emulate/lower/expansion.hpp"
#include "emulate/lower/fusion.hpp"

namespace gpusim::ptx {
namespace {

Value lower_half(Slot slot) {
  return 2 * slot;
}

Value upper_half(Slot slot) {
  return 2 * slot + 1;
}

Values operator+(Values first, const Values& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

bool is_integer_conversion(const Op& op) {
  return op.is("cvt") && !op.type.is_float() && !op.source_type.is_float() && !op.has("sat");
}

class Selector {
 public:
  Selector(const Function& function, const OnChipMemory& memory)
      : function_(function), memory_(memory), flow_(function) {
    for (const unsigned bits : function.register_bits) {
      machine_.files.resize(machine_.files.size() + 2,
                            bits == 1 ? RegisterFile::Predicate : RegisterFile::General);
    }
  }

  MachineFunction select() {
    for (block_ = 0; block_ < function_.blocks.size(); ++block_) {
      const BasicBlock& source = function_.blocks[block_];
      MachineBlock& block = machine_.blocks.emplace_back(MachineBlock{.source = block_});
      for (const Op& op : source.ops) {
        op_ = &op;
        select(op);
      }
      for (const std::optional<Edge>& edge : {source.next, source.taken}) {
        if (edge) {
          block.successors.push_back(edge->block);
        }
      }
      if (source.next && !source.taken && source.next->block != block_ + 1) {
        block.ops.push_back({.opcode = "BRA"});
      }
    }
    return std::move(machine_);
  }

 private:
  using Slots = std::vector<Slot>;

  Values lower_halves(const Slots& slots) const {
    Values values;
    for (const Slot slot : slots) {
      if (!is_constant(slot)) {
        values.push_back(lower_half(slot));
      }
    }
    return values;
  }

  Values upper_halves(const Slots& slots) const {
    Values values;
    for (const Slot slot : slots) {
      if (flow_.is_wide(slot)) {
        values.push_back(upper_half(slot));
      }
    }
    return values;
  }

  Values whole(const Slots& slots) const { return lower_halves(slots) + upper_halves(slots); }

  MachineOp& emit(std::string_view opcode, Values results, Values sources) {
    MachineOp op{std::string(opcode), std::move(results), std::move(sources)};
    op.origin = op_;
    if (op_->guard) {
      op.guard = lower_half(op_->guard->predicate);
    }
    return machine_.blocks.back().ops.emplace_back(std::move(op));
  }

  void select(const Op& op) {
    const bool copies = op.name() == "mov" && op.results.size() + op.operands.size() == 2;
    if (op.role == Role::Access) {
      select_access(op);
    } else if (copies || op.is("cvta not.pred")) {
      copy(op.results, op.operands);
    } else if (op.name() == "mov" && op.type.bits == 64 &&
               op.results.size() + op.operands.size() == 3) {
      copy_halves(op);
    } else if (is_integer_conversion(op)) {
      convert_integer(op);
    } else if (op.opcode.starts_with("sreg.%n")) {
      load_uniform(op, 0);  // The sizes of the block and the grid start the first constant bank.
    } else if (const std::optional<Fusion> fusion = fuse(op, block_, flow_)) {
      emit_fusion(op, *fusion);
    } else {
      expand(op);
    }
  }

  void copy(const Slots& to, const Slots& from) {
    emit("MOV", lower_halves(to), lower_halves(from));
    if (!upper_halves(to).empty()) {
      emit("MOV", upper_halves(to), upper_halves(from));
    }
  }

  void copy_halves(const Op& op) {
    const Slots& to = op.results;
    const Slots& from = op.operands;
    emit("MOV", lower_halves({to[0]}), lower_halves({from[0]}));
    if (to.size() == 2) {
      emit("MOV", lower_halves({to[1]}), upper_halves(from));
    } else {
      emit("MOV", {upper_half(to[0])}, lower_halves({from[1]}));
    }
  }

  void convert_integer(const Op& op) {
    emit("MOV", lower_halves(op.results), lower_halves(op.operands));
    if (flow_.is_wide(op.results[0])) {
      const bool extends_sign = op.source_type.is_signed();
      emit(extends_sign ? "SHF.R.S32.HI" : "MOV", upper_halves(op.results),
           extends_sign ? lower_halves(op.operands) : Values{});
    }
  }

  void load_uniform(const Op& op, Address address) {
    MachineOp& load = emit("ULDC", whole(op.results), {});
    load.constant_address = static_cast<std::uint32_t>(address);
    for (const Value result : load.results) {
      if (flow_.producer(result / 2) != nullptr) {
        machine_.files[result] = RegisterFile::Uniform;
      }
    }
  }

  void emit_fusion(const Op& op, const Fusion& fusion) {
    if (fusion.upper_opcode.empty()) {
      const bool wide = flow_.is_wide(op.results[0]);
      emit(fusion.opcode, whole(op.results),
           wide ? whole(fusion.operands) : lower_halves(fusion.operands));
      return;
    }
    emit(fusion.opcode, lower_halves(op.results), lower_halves(fusion.operands));
    emit(fusion.upper_opcode, upper_halves(op.results),
         upper_halves(fusion.operands) + lower_halves(op.results));
  }

  void expand(const Op& op) {
    Slots operands = op.operands;
    if (op.source_type.is_float()) {
      std::ranges::transform(operands, operands.begin(),
                             [this](Slot slot) { return without_sign_change(slot, flow_); });
    }
    const bool narrowed = !op.results.empty() && function_.register_bits[op.results[0]] == 64 &&
                          !flow_.is_wide(op.results[0]) && !op.is("div rem");
    const bool wide = !narrowed && (op.source_type.bits == 64 || op.has("wide"));
    const Expansion expansion =
        expansion_of(op, wide, !operands.empty() && flow_.constant(operands.back()));
    const std::string& last = expansion.steps.back().opcode;
    if (expansion.for_each_half) {
      emit(last, lower_halves(op.results), lower_halves(operands));
      emit(last, upper_halves(op.results), upper_halves(operands));
    } else if (expansion.steps.size() == 1) {
      emit(last, whole(op.results), narrowed ? lower_halves(operands) : whole(operands));
    } else {
      const Values chain = emit_chain(expansion, lower_halves(operands));
      emit(last, whole(op.results), chain + upper_halves(operands));
    }
  }

  /// All but the last step. Returns what that one waits for.
  Values emit_chain(const Expansion& expansion, const Values& operands) {
    Values chain = operands;
    Values side;
    for (const Expansion::Step& step :
         std::span(expansion.steps).first(expansion.steps.size() - 1)) {
      const bool compares = step.opcode.find("SETP") != std::string::npos;
      const Value result =
          machine_.new_value(compares ? RegisterFile::Predicate : RegisterFile::General);
      emit(step.opcode, {result}, step.parallel ? (side.empty() ? chain : side) : chain + side);
      side = step.parallel ? Values{result} : Values{};
      chain = step.parallel ? chain : Values{result};
    }
    return chain + side;
  }

  /// Where a read of constant memory goes, if that is the same every time.
  std::optional<Address> fixed_constant(const Op& op, const AddressOperand& address) const {
    const std::optional<Word> base = flow_.constant(address.base);
    const Buffer* buffer = base ? memory_.constant.nearest(*base + address.offset) : nullptr;
    if (op.space != Space::Constant || buffer == nullptr) {
      return std::nullopt;
    }
    return buffer->traced_start + *base + address.offset - buffer->start;
  }

  void select_access(const Op& op) {
    if (op.in_frame) {
      emit("IMAD.MOV", whole(op.results), whole(op.operands));
      return;
    }
    const AddressOperand written =
        op.addresses.empty() ? AddressOperand{kFirstConstant} : op.addresses.back();
    const AddressOperand address = with_folded_offset(written, block_, flow_);
    if (const auto fixed = op.addresses.empty() ? std::nullopt : fixed_constant(op, address)) {
      load_uniform(op, *fixed);
      return;
    }
    const bool is_64_bit = op.space == Space::Global || op.space == Space::None;
    const Values base = is_64_bit ? whole({address.base}) : lower_halves({address.base});
    const Values target =
        op.addresses.size() == 2 ? lower_halves({op.addresses[0].base}) : Values{};
    if (merges_lanes(op)) {
      select_merged_atomic(op, base);
      return;
    }
    MachineOp& access = emit(access_opcode(op, op.bytes, !op.results.empty()), whole(op.results),
                             base + target + whole(op.operands));
    access.record = op.access;
    access.bytes = op.bytes;
    access.address_sources = static_cast<unsigned>(base.size());
    if (!op.addresses.empty()) {
      access.offset = address.offset + flow_.constant(address.base).value_or(0);
      access.alignment = flow_.low_bits_of(written.base);
      access.alignment.value += written.offset;
    }
    if (counts_lanes(op)) {
      access.opcode = "ATOMS.POPC.INC";
    }
  }

  bool returns_value(const Op& op) const {
    return !op.results.empty() && flow_.is_read(op.results[0]);
  }

  /// An increment of shared memory counts the lanes at each word, and updates it once.
  bool counts_lanes(const Op& op) const {
    return op.is("atom.add red.add") && op.space == Space::Shared && op.bytes == 4 &&
           !op.type.is_float() && flow_.constant(op.operands[0]) == 1 && !returns_value(op);
  }

  /// The assembler has one lane make an integer atomic on a uniform address for the whole warp.
  /// Only sums may return a value or have 64 bits.
  bool merges_lanes(const Op& op) const {
    if (!op.is("atom red") || op.type.is_float() || op.space == Space::None ||
        !flow_.is_uniform(op.addresses[0].base) || counts_lanes(op)) {
      return false;
    }
    if (op.has("add")) {
      return op.bytes == 4 || flow_.is_uniform(op.operands[0]);
    }
    return op.bytes == 4 && !returns_value(op) &&
           (op.has("min") || op.has("max") || op.has("and") || op.has("or") || op.has("xor"));
  }

  Values emit_value(std::string_view opcode, Values sources,
                    RegisterFile file = RegisterFile::General) {
    Values result{machine_.new_value(file)};
    emit(opcode, result, std::move(sources));
    return result;
  }

  void select_merged_atomic(const Op& op, const Values& base) {
    const Values lanes = emit_value("VOTEU.ANY", {}, RegisterFile::Uniform);
    const Values leader = emit_value("UFLO.U32", lanes, RegisterFile::Uniform);
    const Values leads =
        emit_value("ISETP", leader + emit_value("S2R", {}), RegisterFile::Predicate);
    const bool is_uniform = flow_.is_uniform(op.operands[0]);
    Values total = whole(op.operands);
    if (is_uniform || !returns_value(op)) {
      total = emit_value(is_uniform ? "POPC" : "REDUX", lanes + total);
    } else {
      for (unsigned distance = 1; distance < kWarpSize; distance *= 2) {
        total = emit_value("IADD3", total + emit_value("SHFL.UP", total));
      }
    }
    const Values old{machine_.new_value(RegisterFile::General)};
    MachineOp& access = emit(access_opcode(op, op.bytes, true), old, base + total + leads);
    access.record = op.access;
    access.bytes = op.bytes;
    access.address_sources = static_cast<unsigned>(base.size());
    access.merges_lanes = true;
    if (returns_value(op)) {
      const Values before = is_uniform ? emit_value("POPC", emit_value("LOP3", lanes)) : total;
      emit("IADD3", whole(op.results), emit_value("SHFL.IDX", old + leader) + before);
    }
  }

  const Function& function_;
  const OnChipMemory& memory_;
  DataFlow flow_;
  MachineFunction machine_;
  std::uint32_t block_ = 0;
  const Op* op_ = nullptr;
};

}  // namespace

MachineFunction select_instructions(const Function& function, const OnChipMemory& memory) {
  return Selector(function, memory).select();
}

}  // namespace gpusim::ptx
