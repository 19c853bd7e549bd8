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

/// Which way through the SM an instruction takes.
enum class Route : std::uint8_t {
  Arithmetic,  ///< And whatever else has a fixed latency, such as an access with no address.
  Branch,
  Shared,
  Shuffle,
  Constant,
  Memory,  ///< Through the L1: global, local and texture.
  Barrier,
  Fence,
  CommitGroup,
  WaitGroup,
};

/// A place in a warp's scoreboard: a register that the kernel writes, or a dependence counter.
using Tracked = std::uint16_t;

// Blanks for lists of places.
constexpr Tracked kNeverWritten = 6;
constexpr Tracked kNeverRead = 7;

constexpr unsigned kMaxRegisterBanks = 8;
constexpr unsigned kOperandSlots = 3;

/// One operand's way out of the register file. A blank reads a bank and a latch that do not exist.
struct BankRead {
  std::uint8_t index = 0;  ///< The register.
  std::uint8_t bank = kMaxRegisterBanks;
  /// The place in the reuse cache for its bank and operand slot.
  std::uint8_t latch = kMaxRegisterBanks * kOperandSlots;
  bool reuse = false;
};

/// How many of an instruction's operands lie in one bank.
struct BankDemand {
  std::uint8_t bank = kMaxRegisterBanks;
  std::uint8_t operands = 0;
};

/// Code is fetched in lines of this size.
constexpr unsigned kCodeLineBytes = 128;

struct alignas(kHostLineBytes) Decoded {
  static constexpr Tracked kUntracked = 0xffff;
  static constexpr std::uint32_t kNoConstant = 0xffffffff;

  ShortList<Tracked, 4> needs;    ///< What must be ready before it issues.
  ShortList<Tracked, 2> results;  ///< What is ready once it has finished.
  ShortList<BankRead, 3> reads;
  ShortList<BankDemand, 2> demands;
  // A bit for each latch of the reuse cache that it looks in, and that it leaves an operand in.
  std::uint32_t latches_read = 0;
  std::uint32_t latches_kept = 0;
  const Instruction* source = nullptr;

  std::uint32_t code_line = 0;
  std::uint32_t constant_operand = kNoConstant;  ///< Read before it issues.
  std::uint32_t latency = 0;
  std::uint32_t pipe_cycles = 1;       ///< For how long it keeps its pipe to itself.
  std::uint32_t hand_over_cycles = 0;  ///< To pass its operands on to the memory pipes.
  std::uint16_t stall = 1;             ///< Cycles until its warp may issue again.
  Tracked operands_read = kUntracked;  ///< The counter that guards its sources.

  Pipe pipe = Pipe::Control;
  Route route = Route::Arithmetic;
  Stall waited_for_as = Stall::Arithmetic;
  Stall pipe_stall = Stall::UnitBusy;  ///< Why it waits when it is ready and its pipe is not.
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
};

/// Its way and its timing. DecodedKernel fills in its registers, which depend on the other code.
Decoded decode(const Instruction& instruction, const GpuConfig& gpu);

}  // namespace gpusim
