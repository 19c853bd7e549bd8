#include "capture/slice_executor.hpp"

#include <algorithm>

#include "base/bits.hpp"
#include "executor/addressing.hpp"
#include "executor/control.hpp"

namespace gpusim::capture {
namespace {

bool is_uniform_register(Register number) {
  return number >= kFirstUniformPredicate ||
         (number >= kFirstUniformRegister && number < kFirstPredicate);
}

bool mixes_lanes(const Instruction& instruction, const sass::Op& op) {
  return op.role == sass::Role::Collective || instruction.unit == Unit::Tensor ||
         instruction.operation == Operation::MatrixLoad;
}

const sass::Value* constant_operand(const sass::Op& op) {
  const auto* found =
      std::ranges::find(op.sources, sass::Value::Kind::Constant, &sass::Value::kind);
  return found == op.sources.end() ? nullptr : found;
}

}  // namespace

SliceExecutor::SliceExecutor(const SlicedCode& code, const Journal& journal, const Launch& launch,
                             const sass::ConstantBanks& banks)
    : code_(code),
      code_address_(static_cast<std::uint32_t>(launch.code_address)),
      surroundings_(journal, launch, banks, code.listing.architecture),
      warp_(surroundings_, banks),
      next_in_slice_(code.listing.size() + 1, code.listing.size()),
      reads_unknown_bank_(code.listing.size()) {
  for (std::uint32_t place = code.listing.size(); place-- > 0;) {
    next_in_slice_[place] = code.dataflow[place].in_slice ? place : next_in_slice_[place + 1];
    const sass::Value* constant = constant_operand(code.ops[place]);
    reads_unknown_bank_[place] = constant != nullptr && banks[constant->bank].empty();
  }
}

void SliceExecutor::start_warp(WarpId warp) {
  surroundings_.start_warp(warp);
  warp_.reset(code_.listing.resources.registers_per_thread);
  known_.fill(kAllLanes);
}

void SliceExecutor::run(std::uint32_t first, std::uint32_t end, LaneMask lanes) {
  for (std::uint32_t place = next_in_slice_[first]; place < end;
       place = next_in_slice_[place + 1]) {
    const sass::Value& guard = code_.ops[place].guard;
    const Register predicate = register_of(guard);
    const Outcome unsure{.origin = origins_[predicate]};
    const LaneMask unguarded = lanes & ~known_[predicate];
    execute(place, lanes & ~unguarded & warp_.test(guard), nullptr);
    if (unguarded != 0 && code_.dataflow[place].source == Dataflow::Source::Frame) {
      surroundings_.start_instruction(nullptr, 0);
      call_handler(code_.ops[place], unguarded);
    }
    mark_results(place, unguarded, unsure);
  }
}

void SliceExecutor::run(const Record& record) {
  if (code_.dataflow[record.place].in_slice) {
    execute(record.place, record.mask, &record);
  }
}

/// A load whose guard holds and whose second predicate does not gives zeros.
void SliceExecutor::pass(std::uint32_t place, LaneMask lanes) {
  const sass::Op& op = code_.ops[place];
  if (op.condition_count > 0 || op.run == nullptr) {
    run(place, place + 1, lanes);
  }
}

void SliceExecutor::execute(std::uint32_t place, LaneMask lanes, const Record* record) {
  if (lanes == 0) {
    return;
  }
  const sass::Op& op = code_.ops[place];
  Outcome inputs{.origin = place};
  const Dataflow::Source source = code_.dataflow[place].source;
  const bool lacks_record =
      source == Dataflow::Source::Memory && record == nullptr && op.condition_count == 0;
  if (source != Dataflow::Source::Unknown && !lacks_record && !reads_unknown_bank_[place]) {
    inputs = known_inputs(place, lanes);
    surroundings_.start_instruction(record, inputs.known);
    const LaneMask unknown = call_handler(op, lanes) ? surroundings_.unknown_lanes() : kAllLanes;
    inputs.origin = inputs.known == lanes ? place : inputs.origin;
    inputs.known &= ~unknown;
    if (inputs.known != lanes && mixes_lanes(code_.instruction(place), op)) {
      inputs.known = 0;
    }
  }
  mark_results(place, lanes, inputs);
}

/// False if it met something that is not modelled.
bool SliceExecutor::call_handler(const sass::Op& op, LaneMask lanes) {
  warp_.mask = op.uniform ? kAllLanes : lanes;
  try {
    op.run(op, warp_);
  } catch (const Fault&) {
    return false;
  }
  return true;
}

void SliceExecutor::restrict_to_known(Outcome& outcome, Register number) const {
  if ((outcome.known & ~known_[number]) != 0) {
    outcome.known &= known_[number];
    outcome.origin = origins_[number];
  }
}

Outcome SliceExecutor::known_inputs(std::uint32_t place, LaneMask lanes) const {
  Outcome outcome{.known = lanes};
  for (const Register number : code_.dataflow[place].inputs) {
    restrict_to_known(outcome, number);
  }
  return outcome;
}

Outcome SliceExecutor::known_operand(const sass::Value& operand, LaneMask lanes) const {
  Outcome outcome{.known = lanes};
  restrict_to_known(outcome, operand.index);
  restrict_to_known(outcome, operand.uniform);
  return outcome;
}

void SliceExecutor::run_look(std::uint32_t place, LaneMask lanes, LaneMask successes) {
  warp_.mask = lanes;
  warp_.set(code_.ops[place].flags[0], successes);
  mark_results(place, lanes, {.known = lanes});
}

void SliceExecutor::mark_results(std::uint32_t place, LaneMask lanes, const Outcome& inputs) {
  if (lanes == 0) {
    return;
  }
  const bool all_known = inputs.known == lanes;
  for (const Register number : code_.dataflow[place].results) {
    if (is_uniform_register(number)) {
      known_[number] = all_known ? kAllLanes : 0;
    } else {
      known_[number] = (known_[number] & ~lanes) | inputs.known;
    }
    origins_[number] = all_known ? origins_[number] : inputs.origin;
  }
}

Outcome SliceExecutor::enabled(std::uint32_t place, LaneMask lanes) const {
  const sass::Op& op = code_.ops[place];
  Outcome outcome{.known = lanes};
  restrict_to_known(outcome, register_of(op.guard));
  outcome.taking = outcome.known & warp_.test(op.guard);
  if (op.role == sass::Role::Unknown) {
    return {outcome.known & ~outcome.taking, 0, place};
  }
  if (code_.listing.flow[place].kind == Flow::Kind::Plain &&
      code_.instruction(place).operation != Operation::Load) {
    return outcome;
  }
  // Either predicate decides alone where it is known to be false.
  const LaneMask undecided = outcome.taking | (lanes & ~outcome.known);
  Outcome second{.known = undecided, .origin = outcome.origin};
  restrict_to_known(second, register_of(op.conditions[0]));
  const LaneMask holds = second.known & warp_.test(op.conditions[0]);
  return {(lanes & ~undecided) | (second.known & ~holds) | (outcome.taking & holds),
          outcome.taking & holds, second.origin};
}

Outcome SliceExecutor::choose_edges(std::uint32_t place, LaneMask lanes, LaneMask live,
                                    std::span<LaneMask> lanes_by_edge) const {
  const sass::Op& op = code_.ops[place];
  const Flow& flow = code_.listing.flow[place];
  std::ranges::fill(lanes_by_edge, 0);
  Outcome outcome = enabled(place, lanes);
  if (op.has("DIV") || op.has("CONV") || op.has("U")) {
    outcome = outcome.known == lanes ? known_inputs(place, lanes) : outcome;
    outcome.known = outcome.known == lanes ? lanes : 0;
    outcome.taking = outcome.known & sass::taking_lanes(op, warp_, lanes, live);
  }
  std::span<const Edge> taken = flow.edges;
  if (flow.conditional && !taken.empty()) {
    lanes_by_edge.back() = outcome.known & ~outcome.taking;
    taken = taken.first(taken.size() - 1);
  }
  if (taken.size() == 1) {
    lanes_by_edge[0] |= outcome.taking;
    return outcome;
  }
  const Outcome addressed = known_inputs(place, outcome.taking);
  const sass::WideRow targets = sass::targets_of(op, warp_);
  const std::uint32_t base = op.has("ABS") ? code_address_ : 0;
  outcome.known &= ~outcome.taking;
  for (const unsigned lane : SetBits(addressed.known)) {
    const std::uint32_t offset = static_cast<std::uint32_t>(targets[lane]) - base;
    const auto edge = std::ranges::find(taken, offset / kInstructionBytes, &Edge::target);
    if (edge != taken.end()) {
      lanes_by_edge[edge - taken.begin()] |= LaneMask{1} << lane;
      outcome.known |= LaneMask{1} << lane;
    }
  }
  outcome.origin = addressed.known == outcome.taking ? place : addressed.origin;
  return outcome;
}

std::optional<ComputedAccess> SliceExecutor::locate(std::uint32_t place, LaneMask lanes) {
  const sass::Op& op = code_.ops[place];
  if (lanes == 0) {
    return ComputedAccess();
  }
  if (const sass::Value* constant = constant_operand(op)) {
    const Outcome index = known_operand(*constant, lanes);
    warp_.mask = lanes;
    const sass::Access access =
        sass::access_at(warp_, *constant, Space::Constant, sass::Access::Kind::Read, 0);
    return index.known == lanes ? std::optional(ComputedAccess{
                                      lanes, code_.instruction(place).bytes, access.addresses})
                                : std::nullopt;
  }
  // Fetching writes the results, which are unknown in any case.
  const bool is_known = known_inputs(place, lanes).known == lanes && call_handler(op, lanes);
  return is_known ? std::optional(surroundings_.texels()) : std::nullopt;
}

BarrierUse SliceExecutor::arrival(std::uint32_t place, LaneMask lanes) const {
  const sass::Op& op = code_.ops[place];
  if (op.role != sass::Role::Barrier) {
    return {};
  }
  const bool knows_registers = known_inputs(place, lanes).known == lanes;
  const auto if_known = [&](unsigned operand, auto value) {
    return knows_registers || op.sources[operand].kind == sass::Value::Kind::Immediate
               ? std::optional(value)
               : std::nullopt;
  };
  const BarrierFields barrier = sass::barrier_of(op, warp_, lanes);
  return {if_known(0, barrier.number), if_known(1, barrier.threads)};
}

}  // namespace gpusim::capture
