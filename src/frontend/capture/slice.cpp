#include "capture/slice.hpp"

#include <fmt/core.h>

#include <bitset>
#include <functional>
#include <set>
#include <utility>

#include "executor/decode.hpp"
#include "executor/hopper_arguments.hpp"
#include "isa/opcodes.hpp"

namespace gpusim::capture {
namespace {

using RegisterSet = std::bitset<kRegisterCount>;
using Source = Dataflow::Source;

constexpr std::uint16_t kStackPointer = 1;
/// A function need not preserve the registers from R2 to this one.
constexpr Register kLastScratchRegister = 15;

bool is_predicate_register(Register number) {
  return number >= kFirstPredicate;
}

std::vector<Register> registers_in(std::span<const Operand> operands) {
  std::vector<Register> registers;
  for (const Operand& operand : operands) {
    for (Register number = operand.first; number < operand.first + operand.count; ++number) {
      registers.push_back(number);
    }
  }
  return registers;
}

/// P2R and R2P name all predicates, and their last operand says which of them move.
void drop_unmoved_predicates(const sass::Op& op, std::vector<Register>& registers) {
  if (op.source_count > 0 && op.sources[op.source_count - 1].kind == sass::Value::Kind::Immediate) {
    std::erase_if(registers, [moved = op.sources[op.source_count - 1].bits](Register number) {
      return is_predicate_register(number) &&
             (moved >> (number - kFirstPredicate) % sass::kUniformPredicates & 1) == 0;
    });
  }
}

/// Such as "STL [R1+0x3c], R2".
bool is_in_frame(const Instruction& instruction, const sass::Op& op) {
  const sass::Value& address = op.sources[0];
  return instruction.space == Space::Local && address.index == kStackPointer &&
         address.uniform == sass::kUniformZeroRegister;
}

/// The journal has the layout only of textures with one or two dimensions, and of no surface.
bool fetches_from_plane(const Instruction& instruction, const sass::Op& op) {
  return instruction.space == Space::Texture &&
         std::ranges::any_of(op.sources, [](const sass::Value& source) {
           return source.name == sass::Name("1D") || source.name == sass::Name("2D");
         });
}

Source source_of(const Instruction& instruction, const sass::Op& op) {
  if (op.run == nullptr || is_atomic(instruction.operation) ||
      instruction.space == Space::Texture || is_one_of(instruction.opcode, "B2R BMOV")) {
    return Source::Unknown;
  }
  if (is_in_frame(instruction, op)) {
    return Source::Frame;
  }
  return instruction.address_sets > 0 ? Source::Memory : Source::Registers;
}

Dataflow dataflow_of(const Instruction& instruction, const Flow& flow, const sass::Op& op) {
  const std::span<const Operand> sources = instruction.sources;
  const bool ends_with_guard = op.guard.index % sass::kUniformPredicates != sass::kTruePredicate;
  Dataflow dataflow{.source = source_of(instruction, op),
                    .inputs = registers_in(sources.first(sources.size() - ends_with_guard)),
                    .results = registers_in(instruction.destinations)};
  if (dataflow.source == Source::Frame) {
    dataflow.frame_offset = static_cast<std::uint32_t>(op.sources[0].bits);
  } else if (dataflow.source == Source::Memory || op.role == sass::Role::Return) {
    // A return goes to where its call was.
    std::erase_if(dataflow.inputs, std::not_fn(is_predicate_register));
  } else if (is_one_of(instruction.opcode, "P2R UP2UR R2P UR2UP")) {
    drop_unmoved_predicates(op, dataflow.inputs);
    drop_unmoved_predicates(op, dataflow.results);
  } else if (flow.kind == Flow::Kind::OutsideCall) {
    for (Register number = kStackPointer + 1; number <= kLastScratchRegister; ++number) {
      dataflow.results.push_back(number);
    }
  }
  return dataflow;
}

/// The kind of atomic from which a persistent kernel takes its next tile, or a warp its role. The
/// tracer records what one returns by making them take turns, which is too slow for every kernel.
bool may_give_ticket(const Instruction& instruction, const sass::Op& op) {
  return op.run != nullptr && is_one_of(instruction.opcode, "ATOMG ATOM") &&
         instruction.bytes == 4 && !instruction.floating_point && (op.has("ADD") || op.has("INC"));
}

void add_hopper_roles(Dataflow& dataflow, Instruction instruction, const sass::Op& op,
                      bool kernel_has_copies) {
  if (promote_to_hopper_operation(instruction)) {
    dataflow.hopper_operation = instruction.operation;
    dataflow.is_look = op.has("PHASECHK");
    dataflow.inputs = sass::argument_registers(instruction, op);
  } else if (kernel_has_copies && is_one_of(instruction.opcode, "ATOMG") && op.has("EXCH") &&
             instruction.bytes == 4 && dataflow.results.empty()) {
    dataflow.publishes_map = true;
    dataflow.inputs = {op.sources[1].index};
  }
}

/// Finds the registers that the slice needs before each instruction, until nothing changes.
class Slicer {
 public:
  explicit Slicer(SlicedCode& code) : code_(code), needed_(code.listing.size() + 1) {}

  void run() {
    while (std::exchange(changed_, false)) {
      for (std::uint32_t place = code_.listing.size(); place-- > 0;) {
        visit(place);
      }
    }
  }

 private:
  void visit(std::uint32_t place) {
    const sass::Op& op = code_.ops[place];
    Dataflow& dataflow = code_.dataflow[place];
    RegisterSet needed = needed_after(place);
    dataflow.in_slice =
        is_stored_for_slice(place) ||
        std::ranges::any_of(dataflow.results, [&](Register n) { return needed[n]; });
    if (!code_.listing.flow[place].conditional) {
      std::ranges::for_each(dataflow.results, [&](Register number) { needed.reset(number); });
    }
    const auto need = [&](Register number) { needed.set(number); };
    if (is_wanted(place) || (dataflow.in_slice && dataflow.source != Source::Unknown)) {
      std::ranges::for_each(dataflow.inputs, need);
    }
    if (is_wanted(place) || dataflow.in_slice || has_wanted_guard(place)) {
      need(register_of(op.guard));
    }
    if (code_.instruction(place).operation == Operation::Load) {
      need(register_of(op.conditions[0]));
    }
    if (dataflow.in_slice && dataflow.source == Source::Frame && !dataflow.results.empty()) {
      for (std::uint32_t word = 0; word < dataflow.results.size(); ++word) {
        changed_ |= needed_frame_words_.insert(dataflow.frame_offset / 4 + word).second;
      }
    }
    grow(needed_[place], needed);
  }

  /// What any caller needs after a call is needed before every return.
  RegisterSet needed_after(std::uint32_t place) {
    RegisterSet needed;
    for (const Edge& edge : code_.listing.flow[place].edges) {
      needed |= edge.kind == Edge::Kind::Return ? needed_by_callers_ : needed_[edge.target];
      if (edge.kind == Edge::Kind::Call) {
        grow(needed_by_callers_, needed_[place + 1]);
      }
    }
    return needed;
  }

  bool is_stored_for_slice(std::uint32_t place) const {
    const Dataflow& dataflow = code_.dataflow[place];
    if (dataflow.source != Source::Frame || !dataflow.results.empty()) {
      return false;
    }
    const auto word = needed_frame_words_.lower_bound(dataflow.frame_offset / 4);
    return word != needed_frame_words_.end() &&
           *word * 4 < dataflow.frame_offset + code_.instruction(place).bytes;
  }

  /// Whether the trace needs its operands.
  bool is_wanted(std::uint32_t place) const {
    const Flow::Kind kind = code_.listing.flow[place].kind;
    return kind == Flow::Kind::Transfer || kind == Flow::Kind::Exit ||
           code_.has_computed_address(place) || !code_.instruction(place).barrier.waits ||
           code_.dataflow[place].hopper_operation != Operation::Compute ||
           code_.dataflow[place].publishes_map;
  }

  /// A record does not say in which trip of a loop its guard held.
  bool has_wanted_guard(std::uint32_t place) const {
    const Instruction& instruction = code_.instruction(place);
    return instruction.unit == Unit::LoadStore || instruction.operation == Operation::Barrier;
  }

  void grow(RegisterSet& set, const RegisterSet& more) {
    changed_ |= (more & ~set).any();
    set |= more;
  }

  SlicedCode& code_;
  std::vector<RegisterSet> needed_;
  RegisterSet needed_by_callers_;
  /// By their offset in any function's frame, wherever in the code they are needed.
  std::set<std::uint32_t> needed_frame_words_;
  bool changed_ = true;
};

}  // namespace

SlicedCode::SlicedCode(Listing listed) : listing(std::move(listed)), ops(sass::decode(listing)) {
  const bool has_copies = has_any_of(kTensorCopies) || has_any_of(kLinearCopies);
  const bool has_arrivals = std::ranges::any_of(
      listing.code.instructions, [](const Instruction& each) { return !each.barrier.waits; });
  for (std::uint32_t place = 0; place < listing.size(); ++place) {
    dataflow.push_back(dataflow_of(instruction(place), listing.flow[place], ops[place]));
    add_hopper_roles(dataflow.back(), instruction(place), ops[place], has_copies);
    if ((has_copies || has_arrivals) && may_give_ticket(instruction(place), ops[place])) {
      dataflow.back().source = Source::Memory;
      dataflow.back().inputs.clear();
    }
  }
  Slicer(*this).run();
}

bool SlicedCode::has_computed_address(std::uint32_t place) const {
  return ops[place].run != nullptr &&
         (listing.flow[place].indexed_bank || fetches_from_plane(instruction(place), ops[place]));
}

std::vector<std::uint32_t> SlicedCode::loads() const {
  std::vector<std::uint32_t> places;
  for (std::uint32_t place = 0; place < listing.size(); ++place) {
    const Dataflow& each = dataflow[place];
    if (each.in_slice && !each.results.empty() &&
        (each.source == Source::Memory || each.source == Source::Frame)) {
      places.push_back(place);
    }
  }
  return places;
}

bool SlicedCode::has_any_of(std::string_view mnemonics) const {
  return std::ranges::any_of(listing.code.instructions, [&](const Instruction& each) {
    return is_one_of(each.opcode, mnemonics);
  });
}

std::string SlicedCode::describe(std::uint32_t place) const {
  const Instruction& named = instruction(place);
  if (named.source_line == 0) {
    return fmt::format("{} at {:#x}", named.opcode, named.pc);
  }
  return fmt::format("{} at {}:{}", named.opcode, listing.code.source_files[named.source_file],
                     named.source_line);
}

}  // namespace gpusim::capture
