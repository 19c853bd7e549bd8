// Hopper's asynchronous instructions. Most have no handler, since they act on what lies outside
// the warp: hopper_arguments.hpp reads their operands for whoever runs it.

#include "executor/semantics.hpp"

namespace gpusim::sass {
namespace {

/// Every warp has room for all registers, so the first try succeeds.
void resize_registers(const Op& op, Warp& warp) {
  warp.set(op.flags[0], kAllLanes);
}

/// The assembler borrows the halves of the return address when it must not touch a register.
void move_return_address(const Op& op, Warp& warp) {
  const auto half = [&](const Value& named) -> Row& {
    return warp.return_address[named.name == Name("Rpc.HI") ? 1 : 0];
  };
  if (op.sources[0].kind == Value::Kind::Keyword && op.source_count == 2) {
    half(op.sources[0]) = blend(warp.mask, warp.read(op.sources[1]), half(op.sources[0]));
  } else {
    warp.write(op.results[0], half(op.sources[0]));
  }
}

constexpr std::string_view kTensorModifiers =
    "1D 2D 3D 4D 5D IM2COL MULTICAST L2 ADD MIN MAX INC DEC AND OR XOR";
constexpr std::string_view kReductionModifiers =
    "S G ADD MIN MAX INC DEC AND OR XOR 64 S32 U64 S64 F16 BF16 F32 F64 FTZ RN";

}  // namespace

std::span<const Semantics> hopper_semantics() {
  constexpr Role kRole = Role::Asynchronous;
  static constexpr auto kRows = std::to_array<Semantics>({
      {"UTMALDG UTMASTG UTMAREDG UTMAPF", kTensorModifiers, nullptr, kRole},
      {"UBLKCP.S UBLKPF", "G L2 MULTICAST", nullptr, kRole},
      {"UBLKRED.S", kReductionModifiers, nullptr, kRole},
      {"HGMMA QGMMA", "SP REGOFFSET F16 F32 BF16 TF32 E4M3 E5M2", nullptr, kRole},
      {"IGMMA BGMMA.AND.POPC", "SP REGOFFSET S8 U8 SAT", nullptr, kRole},
      {"SYNCS.ARRIVE.TRANS64", "RED TMASK OPTOUT A1T0 A0T1 A0TR A0TX ART0", nullptr, kRole},
      {"SYNCS.PHASECHK.TRANS64", "TRYWAIT", nullptr, kRole},
      {"SYNCS.EXCH.64 SYNCS.CCTL.IV", "", nullptr, kRole},
      {"ARRIVES.LDGSTSBAR.64", "TRANSCNT ARVCNT", nullptr, kRole},
      {"STAS", "64 128", nullptr, kRole},
      {"REDAS", kReductionModifiers, nullptr, kRole},
      {"UCGABAR_ARV UCGABAR_WAIT", "", nullptr, kRole},
      {"UTMACMDFLUSH", "", commit_copies},
      {"UTMACCTL", "PF IV IVALL", change_nothing},
      {"WARPGROUP", "ARRIVE WAIT DEPBAR LE", change_nothing},
      {"USETMAXREG", "TRY_ALLOC DEALLOC CTAPOOL", resize_registers},
      {"RPCMOV.32", "", move_return_address},
  });
  return kRows;
}

}  // namespace gpusim::sass
