#include "trace/import/accel_sim_waits.hpp"

#include <array>
#include <optional>

#include "isa/arguments.hpp"
#include "trace/import/mbarrier_ledger.hpp"
#include "trace/kernel_walk.hpp"
#include "trace/missing_arguments.hpp"

namespace gpusim {
namespace {

/// A warp's look at one phase of one mbarrier.
struct Look {
  WarpId warp;
  Address address = 0;
  std::uint32_t parity = 0;

  bool operator==(const Look&) const = default;
};

std::optional<Look> look_of(const Execution& execution, const Instruction& instruction) {
  if (instruction.operation != Operation::Mbarrier || execution.mask == 0) {
    return std::nullopt;
  }
  const unsigned lane = lowest_bit(execution.mask);
  const MbarrierAction action = unpack_mbarrier_action(execution.address_sets[1][lane]);
  if (action.kind != MbarrierAction::Kind::Wait) {
    return std::nullopt;
  }
  return Look{execution.warp, execution.address_sets[0][lane], action.count};
}

/// Reads a kernel's executions without its spins. A look must have failed if the warp's next one
/// is at the same phase. It is left out, with what follows it, if the warp only went round a loop,
/// and becomes a test if the warp did other work.
class SettledCursor {
 public:
  explicit SettledCursor(const KernelReader& kernel)
      : code_(kernel.code().instructions), cursor_(kernel), scout_(kernel) {
    scout();
  }

  void for_each(const auto& visit) {
    bool in_spin = false;
    for (; !cursor_.done(); cursor_.advance()) {
      const std::optional<Look> look = look_of(*cursor_, code_[cursor_->instruction]);
      Execution execution = *cursor_;
      if (look) {
        scout_.advance();
        const Gap gap = scout();
        const bool failed = !scout_.done() && look_of(*scout_, code_[scout_->instruction]) == look;
        in_spin = failed && !gap.has_work &&
                  (!gap.has_arithmetic || scout_->instruction == execution.instruction);
        execution.address_sets = failed ? as_test(*look) : execution.address_sets;
      }
      if (!in_spin) {
        visit(execution);
      }
    }
  }

 private:
  /// What lies between two looks.
  struct Gap {
    bool has_work = false;
    bool has_arithmetic = false;
  };

  /// Moves the scout to the next look.
  Gap scout() {
    Gap gap;
    for (; !scout_.done() && !look_of(*scout_, code_[scout_->instruction]); scout_.advance()) {
      const Instruction& instruction = code_[scout_->instruction];
      const bool runs = scout_->mask != 0;
      gap.has_work |= runs && instruction.operation != Operation::Compute &&
                      instruction.operation != Operation::Branch;
      gap.has_arithmetic |= runs && instruction.unit != Unit::Control;
    }
    return gap;
  }

  std::span<const LaneAddresses> as_test(const Look& look) {
    actions_.fill(pack(MbarrierAction{MbarrierAction::Kind::Test, look.parity}));
    sets_ = {cursor_->address_sets[0], {.mask = cursor_->mask, .offsets = &actions_}};
    return sets_;
  }

  const std::vector<Instruction>& code_;
  ExecutionCursor cursor_;
  ExecutionCursor scout_;
  LaneArray actions_{};
  std::array<LaneAddresses, 2> sets_;
};

std::optional<std::string> endless_wait_in(const KernelReader& kernel) {
  MbarrierLedger ledger(kernel);
  SettledCursor(kernel).for_each([&](const Execution& execution) {
    check_arguments(kernel, execution.instruction, execution.address_sets, execution.warp);
    ledger.add(execution);
  });
  return ledger.endless_wait();
}

}  // namespace

void copy_with_settled_waits(const KernelReader& kernel, TraceWriter& trace) {
  KernelWriter writer(trace, kernel.info(), AppendOrder::WarpByWarp);
  writer.copy_tables(kernel);
  const std::optional<std::string> fault = endless_wait_in(kernel);
  if (fault && !is_incomplete(kernel.info())) {
    writer.info().notes.push_back(
        {Note::Level::Incomplete, *fault + ", so no mbarrier of the kernel is simulated."});
  }
  std::vector<Instruction>& code = writer.code().instructions;
  for (Instruction& instruction : code) {
    if (instruction.operation == Operation::Mbarrier && is_incomplete(writer.info())) {
      instruction.operation = Operation::Compute;
      instruction.address_sets = 0;
    }
  }
  SettledCursor(kernel).for_each([&](const Execution& execution) {
    writer.append(execution.warp, execution.instruction, execution.mask,
                  execution.address_sets.first(code[execution.instruction].address_sets));
  });
  writer.finish();
}

}  // namespace gpusim
