// An instruction as an SM runs it. Whatever follows from the instruction and the config is worked
// out once, so that issuing it looks nothing up.
#pragma once

#include <cstdint>

#include "base/host_memory.hpp"
#include "base/short_list.hpp"
#include "config/gpu_config.hpp"
#include "isa/instruction.hpp"
#include "policy/request.hpp"
#include "rules/banks.hpp"
#include "stats/counters.hpp"

namespace gpusim {

/// What a scheduler issues to: a unit, or the queue in front of one.
enum class Pipe : std::uint8_t {
  Integer,
  Multiply,
  Fp32,
  Fp16,
  Fp64,
  Special,
  Tensor,
  Uniform,
  System,
  Control,
  Shared,
  Global,
  Constant,
  Texture,
};
template <>
inline constexpr auto kLastValue<Pipe> = Pipe::Texture;

/// The path that an instruction takes through the SM.
enum class Route : std::uint8_t {
  Arithmetic,  ///< And whatever else has a fixed latency, such as an access with no address.
  Tensor,      ///< The same for mma.sync, which slows the SM's clock too.
  Branch,
  Shared,
  Shuffle,
  Constant,
  Memory,  ///< Through the L1: global, local and texture.
  Barrier,
  CommitGroup,
  LaunchDependents,
  BulkCopy,
  PrefetchTensorMap,
  WarpgroupSync,
  Wgmma,
  WaitForWgmma,
  Mbarrier,
  RemoteShared,
  ClusterArrive,
  ClusterWait,
  ResizeRegisters,
  Fence,
  WaitGroup,
  WaitForPrimary,
};

/// Whether it goes to one of Hopper's asynchronous units, and may suspend its warp.
constexpr bool is_async(Route route) {
  return route >= Route::BulkCopy && route <= Route::ResizeRegisters;
}

/// Whether it waits for something besides its operands.
constexpr bool has_precondition(Route route) {
  return route >= Route::Fence;
}

/// An entry of a warp's scoreboard: one of the dependence counters, which come first, or a register
/// that the kernel writes.
using ScoreboardIndex = std::uint16_t;

// Two dummy entries, which pad an instruction's ShortLists.
constexpr ScoreboardIndex kNeverWritten = ControlFields::kCounterCount;
constexpr ScoreboardIndex kNeverRead = kNeverWritten + 1;

constexpr unsigned kMaxRegisterBanks = 8;
constexpr unsigned kOperandSlots = 3;

/// One register read. The default value is padding, which names a dummy bank and latch.
struct BankRead {
  std::uint8_t index = 0;  ///< The register.
  std::uint8_t bank = kMaxRegisterBanks;
  /// The place in the reuse cache for its bank and operand slot.
  std::uint8_t latch = kMaxRegisterBanks * kOperandSlots;
  bool reuse = false;

  unsigned turns() const { return bank < kMaxRegisterBanks ? 1 : 0; }
};

/// How many of an instruction's operands lie in one bank.
struct BankDemand {
  std::uint8_t bank = kMaxRegisterBanks;
  std::uint8_t operands = 0;
};

struct alignas(kHostLineBytes) Decoded {
  static constexpr ScoreboardIndex kUntracked = 0xffff;
  static constexpr std::uint32_t kNoConstant = 0xffffffff;

  ShortList<ScoreboardIndex, 4> needs;    ///< What must be ready before it issues.
  ShortList<ScoreboardIndex, 2> results;  ///< What is ready once it has finished.
  ShortList<BankRead, 3> reads;
  ShortList<BankDemand, 2> demands;
  // A bit for each latch of the reuse cache that it looks in, and that it leaves an operand in.
  std::uint32_t latches_read = 0;
  std::uint32_t latches_kept = 0;

  std::uint32_t pc = 0;
  std::uint32_t code_line = 0;
  std::uint32_t constant_operand = kNoConstant;  ///< An address that is read before it issues.
  std::uint32_t constant_address = 0;  ///< What a constant load reads, if the trace does not say.
  std::uint32_t latency = 0;
  std::uint32_t pipe_cycles = 1;  ///< Its initiation interval on its pipe.
  std::uint32_t pipe_cycles_beside_wgmma = 1;
  std::uint32_t mio_cycles = 0;                ///< To pass its operands to the memory units.
  std::uint16_t stall = 1;                     ///< Cycles until its warp may issue again.
  ScoreboardIndex operands_read = kUntracked;  ///< The counter that guards its sources.

  Pipe pipe = Pipe::Control;
  Route route = Route::Arithmetic;
  Stall waited_for_as = Stall::Arithmetic;  ///< The stall reason of those that depend on it.
  Stall pipe_stall = Stall::UnitBusy;       ///< Why it waits when it is ready and its pipe is not.
  BankAccess bank_access = BankAccess::Load;
  CachePolicy cache_policy = CachePolicy::Default;  ///< BypassL1 too if the L1 would keep nothing.
  Coalescing coalescing = Coalescing::Sectors;
  std::uint8_t bytes = 0;
  std::uint8_t address_sets = 0;
  RequestKind request = RequestKind::Read;  ///< What an access through the L1 asks of memory.
  bool local = false;
  bool copies = false;          ///< It is an asynchronous copy.
  bool floating_point = false;  ///< Of an atomic.
  bool yield = false;
  std::uint8_t pending_groups = 0;
  BarrierFields barrier;

  std::uint32_t texture_cycles = 0;  ///< For which a fetch occupies the texture unit.

  // For the tensor cores and the asynchronous routes.
  std::uint32_t hold_cycles = 0;  ///< For which its warp waits, once what it needs has happened.
  std::uint32_t tensor_load = 0;  ///< Its arithmetic, in cycles of a tensor core at its peak.
  std::uint16_t bytes_of_b = 0;   ///< Of a wgmma.
  std::uint16_t registers = 0;    ///< Of a setmaxnreg.
  bool blocks = false;            ///< It has no result by which its warp could wait for it later.
};

/// Works out an instruction's route and timing. DecodedKernel fills in its registers, which depend
/// on the rest of the code.
Decoded decode(const Instruction& instruction, const GpuConfig& gpu);

}  // namespace gpusim
