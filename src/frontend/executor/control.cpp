#include "executor/control.hpp"

#include "executor/semantics.hpp"

namespace gpusim::sass {
namespace {

/// BRA.DIV asks whether any of the lanes that its operand names, or of all, are elsewhere. Its
/// guard does not part the lanes: one in which it fails counts as being elsewhere.
bool is_diverged(const Op& op, const Warp& warp, LaneMask lanes, LaneMask live) {
  const Value& operand = op.sources[0];
  const LaneMask flips = operand.inverted ? kAllLanes : 0;
  const LaneMask members = op.source_count > 1 ? warp.read(operand)[0] ^ flips : kAllLanes;
  return (members & live & ~lanes) != 0;
}

}  // namespace

LaneMask taking_lanes(const Op& op, const Warp& warp, LaneMask lanes, LaneMask live) {
  const LaneMask willing = lanes & warp.test(op.guard) & warp.test(op.conditions[0]);
  if (op.modifiers.empty()) {
    return willing;
  }
  if (op.has("DIV") || op.has("CONV")) {
    const bool diverged = willing != lanes || is_diverged(op, warp, lanes, live);
    return diverged == op.has("DIV") ? lanes : 0;
  }
  if (op.has("U")) {
    return (op.has("ANY") ? willing != 0 : willing == lanes) ? lanes : 0;
  }
  return willing;
}

WideRow targets_of(const Op& op, const Warp& warp) {
  const Value& last = op.sources[std::max<unsigned>(op.source_count, 1) - 1];
  if (op.sources[0].kind != Value::Kind::Register || op.has("DIV") || op.has("CONV")) {
    return warp.read_wide(last);
  }
  // A label is an offset in the kernel. BRX has a number, which counts from the next instruction.
  const Word base = op.role == Role::Branch ? op.pc + kInstructionBytes : 0;
  const Word offset = base + (op.source_count > 1 ? last.bits : 0);
  return Warp::for_each_lane<WideRow>([offset](Word target) { return target + offset; },
                                      warp.read_wide(op.sources[0]));
}

BarrierFields barrier_of(const Op& op, const Warp& warp, LaneMask lanes) {
  const std::uint32_t number = warp.read(op.sources[0])[lowest_bit(lanes)];
  const std::uint32_t threads = warp.read(op.sources[1])[lowest_bit(lanes)];
  // Where one register gives both, the count of threads is its upper half.
  const bool is_packed = op.sources[0].kind == Value::Kind::Register &&
                         op.sources[1].kind == Value::Kind::Register &&
                         op.sources[0].index == op.sources[1].index;
  return {static_cast<std::uint8_t>(number % 16), !op.has("ARV"),
          is_packed ? threads >> 16 : threads};
}

std::span<const Semantics> control_semantics() {
  static constexpr auto kRows = std::to_array<Semantics>({
      {"BRA", "U ANY DIV CONV", nullptr, Role::Branch},
      {"BRX BRXU", "", nullptr, Role::Branch},
      {"CALL", "REL ABS NOINC", nullptr, Role::Call},
      {"RET", "REL ABS NODEC", nullptr, Role::Return},
      {"EXIT", "", nullptr, Role::Exit},
      {"BSSY", "", nullptr, Role::BeginRegion},
      {"BSYNC", "", nullptr, Role::EndRegion},
      {"BREAK", "", nullptr, Role::LeaveRegion},
      {"WARPSYNC", "ALL EXCLUSIVE COLLECTIVE", nullptr, Role::WarpBarrier},
      {"BAR", "SYNC ARV RED POPC AND OR DEFER_BLOCKING", nullptr, Role::Barrier},
      {"NANOSLEEP", "WARP RAND SYNCS", nullptr, Role::Sleep},
      {"BPT", "TRAP INT", nullptr, Role::Trap},
      {"NOP YIELD ENDCOLLECTIVE ERRBAR CGAERRBAR PMTRIG PREEXIT ACQBULK", "", change_nothing},
      {"MEMBAR", "SC ALL CTA SM GPU SYS VC", change_nothing},
      {"FENCE", "VIEW ASYNC G S", change_nothing},
      {"CCTL CCTLL", "E PF1 PF2 IV IVALL WB WBALL RML2 DML2", change_nothing},
  });
  return kRows;
}

}  // namespace gpusim::sass
