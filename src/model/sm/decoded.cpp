#include "sm/decoded.hpp"

#include <algorithm>
#include <cmath>

#include "rules/coalescing.hpp"

namespace gpusim {
namespace {

struct Arithmetic {
  Pipe pipe;
  UnitConfig unit;
  std::optional<unsigned> passes;  ///< If not the instruction's own.
};

Arithmetic arithmetic_of(const Instruction& instruction, const UnitsConfig& units) {
  switch (instruction.unit) {
    case Unit::Integer:
      return {Pipe::Integer, units.integer};
    case Unit::IntegerMultiply:
      return instruction.passes > 1 ? Arithmetic{Pipe::Multiply, units.wide_multiply, 1}
                                    : Arithmetic{Pipe::Multiply, units.multiply, 1};
    case Unit::Float:
      return {Pipe::Fp32, units.fp32};
    case Unit::Half:
      return {Pipe::Fp16, units.fp16};
    case Unit::Double:
      return {Pipe::Fp64, units.fp64};
    case Unit::Special:
      return {Pipe::Special, units.special};
    case Unit::Tensor:
      return {Pipe::Tensor, units.tensor};
    case Unit::Uniform:
      return {Pipe::Uniform, units.uniform};
    case Unit::SystemRegister:
      return {Pipe::System, units.system};
    default:
      return {Pipe::Control, {.latency = units.integer.latency, .interval = 1}};
  }
}

bool writes_only_predicates(const Instruction& instruction) {
  return !instruction.destinations.empty() &&
         std::ranges::all_of(instruction.destinations, [](const Operand& operand) {
           return operand.first >= kFirstPredicate;
         });
}

void time_arithmetic(const Instruction& instruction, const GpuConfig& gpu, Decoded& decoded) {
  const auto [pipe, unit, passes] = arithmetic_of(instruction, gpu.units);
  const auto first_pass = static_cast<std::uint32_t>(std::ceil(unit.interval));
  decoded.pipe = pipe;
  decoded.pipe_cycles =
      static_cast<std::uint32_t>(std::ceil(unit.interval * passes.value_or(instruction.passes)));
  decoded.latency = unit.latency + decoded.pipe_cycles - first_pass;
  decoded.pipe_cycles_beside_wgmma =
      pipe <= Pipe::Fp16
          ? static_cast<std::uint32_t>(std::ceil(decoded.pipe_cycles * gpu.wgmma.alu_slowdown))
          : decoded.pipe_cycles;
  if (instruction.slows_clock) {
    decoded.route = Route::Tensor;
    decoded.tensor_load =
        static_cast<std::uint32_t>(std::ceil(gpu.wgmma.interval * instruction.passes));
  }
}

void take_path(Decoded& decoded, Route route, Pipe pipe, Stall stall, std::uint32_t latency) {
  decoded.route = route;
  decoded.pipe = pipe;
  decoded.waited_for_as = stall;
  decoded.latency = latency;
  decoded.pipe_cycles = 1;
}

/// How the LSU caches and coalesces a global, local or texture access.
void choose_caching(const Instruction& instruction, const GpuConfig& gpu, Decoded& decoded) {
  const bool texture = instruction.space == Space::Texture;
  const bool cached = gpu.l1.enabled || gpu.l1.perfect || (texture && gpu.texture.own_cache);
  decoded.cache_policy = cached ? instruction.cache_policy : CachePolicy::BypassL1;
  const bool through_l1 = bank_access_of(instruction) == BankAccess::Load &&
                          decoded.cache_policy != CachePolicy::BypassL1;
  const AccessWay way = through_l1 ? AccessWay::LoadThroughL1 : AccessWay::Other;
  decoded.coalescing = rule_for(gpu.load_store.coalescing, texture ? AccessWay::Texture : way);
}

std::uint32_t texture_cycles(const Instruction& instruction, const TextureConfig& texture) {
  constexpr unsigned kBytesInPass = 8;
  const std::uint32_t pass =
      std::max(texture.interval, instruction.samples ? texture.sample_interval : 0);
  return instruction.bytes > kBytesInPass ? 2 * pass : pass;
}

void time_access(const Instruction& instruction, const GpuConfig& gpu, Decoded& decoded) {
  choose_caching(instruction, gpu, decoded);
  switch (instruction.space) {
    case Space::None:
      break;
    case Space::Shared:
      take_path(decoded, Route::Shared, Pipe::Shared, Stall::SharedMemory, gpu.shared.latency);
      break;
    case Space::Cluster:
      take_path(decoded, Route::RemoteShared, Pipe::Shared, Stall::RemoteShared,
                gpu.shared.latency);
      break;
    case Space::Constant:
      if (instruction.unit != Unit::Uniform) {
        take_path(decoded, Route::Constant, Pipe::Constant, Stall::Constant, gpu.constant.latency);
      }
      break;
    case Space::Texture:
      take_path(decoded, Route::Memory, Pipe::Texture, Stall::Texture, gpu.texture.latency);
      decoded.texture_cycles = texture_cycles(instruction, gpu.texture);
      break;
    case Space::Global:
    case Space::Local:
      take_path(decoded, Route::Memory, Pipe::Global, Stall::GlobalMemory, gpu.l1.latency);
      break;
  }
}

void hold_warp(Decoded& decoded, Route route, Stall stall, std::uint32_t cycles) {
  take_path(decoded, route, Pipe::Control, stall, 1);
  decoded.hold_cycles = cycles;
}

void time_product(const Instruction& instruction, const WgmmaConfig& wgmma, Decoded& decoded) {
  hold_warp(decoded, Route::Wgmma, Stall::Wgmma, 0);
  decoded.bytes_of_b = instruction.bytes_of_b;
  decoded.pipe_cycles = std::max(wgmma.least_cycles, decoded.tensor_load);
}

void time_hopper_operation(const Instruction& instruction, const GpuConfig& gpu, Decoded& decoded) {
  switch (instruction.operation) {
    case Operation::BulkCopy:
      hold_warp(decoded, Route::BulkCopy, Stall::Tma, gpu.tma.issue_latency);
      break;
    case Operation::WarpgroupMma:
      time_product(instruction, gpu.wgmma, decoded);
      break;
    case Operation::WaitForMma:
      hold_warp(decoded, Route::WaitForWgmma, Stall::Wgmma, 0);
      break;
    case Operation::Mbarrier:
      take_path(decoded, Route::Mbarrier, Pipe::Shared, Stall::Mbarrier, gpu.mbarrier.latency);
      decoded.blocks = !instruction.control || instruction.destinations.empty();
      break;
    case Operation::AsyncStore:
      take_path(decoded, Route::RemoteShared, Pipe::Shared, Stall::RemoteShared, 1);
      decoded.bank_access = BankAccess::Store;
      break;
    case Operation::ClusterArrive:
      hold_warp(decoded, Route::ClusterArrive, Stall::ClusterBarrier, 0);
      break;
    case Operation::ClusterWait:
      hold_warp(decoded, Route::ClusterWait, Stall::ClusterBarrier, gpu.cluster.barrier_latency);
      break;
    default:
      hold_warp(decoded, Route::ResizeRegisters, Stall::Registers, gpu.wgmma.resize_latency);
      decoded.registers = instruction.registers;
  }
}

void time_async_support(const Instruction& instruction, const GpuConfig& gpu, Decoded& decoded) {
  switch (instruction.async_support) {
    case AsyncSupport::None:
      break;
    case AsyncSupport::PrefetchTensorMap:
      hold_warp(decoded, Route::PrefetchTensorMap, Stall::Tma, 0);
      break;
    case AsyncSupport::WarpgroupFence:
      hold_warp(decoded, Route::WarpgroupSync, Stall::Wgmma, gpu.wgmma.sync_latency);
      break;
    case AsyncSupport::ProxyFence:
      // Like a shuffle, it follows the warp's earlier accesses through the data path.
      take_path(decoded, Route::Shuffle, Pipe::Shared, Stall::SharedMemory, gpu.tma.fence_latency);
      break;
  }
}

void time_operation(const Instruction& instruction, const GpuConfig& gpu, Decoded& decoded) {
  time_arithmetic(instruction, gpu, decoded);
  if (instruction.reconverges) {
    take_path(decoded, Route::Branch, Pipe::Control, Stall::Branch, gpu.sm.reconverge_latency);
    return;
  }
  if (is_hopper_operation(instruction.operation)) {
    time_hopper_operation(instruction, gpu, decoded);
    return;
  }
  switch (instruction.operation) {
    case Operation::Compute:
      time_async_support(instruction, gpu, decoded);
      if (instruction.reads_block_id) {
        take_path(decoded, Route::Shuffle, Pipe::Shared, Stall::SharedMemory,
                  gpu.units.system.latency);
      }
      break;
    case Operation::Exit:
      break;
    case Operation::Branch:
      take_path(decoded, Route::Branch, Pipe::Control, Stall::Branch, gpu.sm.branch_latency);
      break;
    case Operation::Shuffle:
      take_path(decoded, Route::Shuffle, Pipe::Shared, Stall::SharedMemory,
                gpu.shared.shuffle_latency);
      break;
    case Operation::Barrier:
      take_path(decoded, Route::Barrier, Pipe::Control, Stall::Barrier, gpu.sm.barrier_latency);
      break;
    case Operation::Fence:
      // Within a block, accesses are in order anyway.
      if (!instruction.block_scope) {
        take_path(decoded, Route::Fence, Pipe::Control, Stall::Drain, gpu.sm.fence_latency);
      }
      break;
    case Operation::CommitGroup:
      decoded.route = Route::CommitGroup;
      break;
    case Operation::WaitGroup:
      decoded.route = Route::WaitGroup;
      break;
    case Operation::LaunchDependents:
      decoded.route = Route::LaunchDependents;
      break;
    case Operation::WaitForPrimary:
      decoded.route = Route::WaitForPrimary;
      break;
    default:
      time_access(instruction, gpu, decoded);
  }
}

/// The general registers among the sources. A 64-bit address counts as two.
std::uint32_t source_register_count(const Instruction& instruction) {
  std::uint32_t count = 0;
  for (const Operand& operand : instruction.sources) {
    count += operand.first < kFirstUniformRegister ? operand.count : 0;
  }
  return std::max(1U, count);
}

/// The stall count that the compiler would give, where the dependences do not imply it.
std::uint16_t usual_stall(const Instruction& instruction, const SmConfig& sm) {
  const bool redirects =
      instruction.operation == Operation::Branch || instruction.operation == Operation::Exit;
  return static_cast<std::uint16_t>(redirects ? sm.control_stall : 1);
}

RequestKind request_kind(const Instruction& instruction) {
  switch (instruction.operation) {
    case Operation::Store:
    case Operation::AsyncStore:
      return RequestKind::Write;
    case Operation::Atomic:
      return RequestKind::Atomic;
    case Operation::Reduction:
      return RequestKind::Reduction;
    default:
      return RequestKind::Read;
  }
}

Stall stall_for(Pipe pipe) {
  switch (pipe) {
    case Pipe::Shared:
      return Stall::SharedQueue;
    case Pipe::Global:
      return Stall::GlobalQueue;
    case Pipe::Constant:
      return Stall::Constant;
    case Pipe::Texture:
      return Stall::Texture;
    default:
      return Stall::UnitBusy;
  }
}

}  // namespace

Decoded decode(const Instruction& instruction, const GpuConfig& gpu) {
  Decoded decoded;
  decoded.pc = instruction.pc;
  decoded.code_line = static_cast<std::uint32_t>(instruction.pc / gpu.instruction_cache.line_size);
  decoded.bank_access = bank_access_of(instruction);
  decoded.mio_cycles = source_register_count(instruction) * gpu.load_store.operand_interval;
  decoded.bytes = instruction.bytes;
  decoded.floating_point = instruction.floating_point;
  decoded.address_sets = instruction.address_sets;
  decoded.request = request_kind(instruction);
  decoded.local = instruction.space == Space::Local;
  decoded.barrier = instruction.barrier;
  decoded.pending_groups = instruction.pending_groups;
  // A constant load with no recorded address most likely reads the kernel parameters.
  decoded.constant_address = instruction.constant_address.value_or(0);
  decoded.copies = instruction.operation == Operation::AsyncCopy;
  time_operation(instruction, gpu, decoded);
  decoded.pipe_stall = stall_for(decoded.pipe);
  if (decoded.route != Route::Constant) {
    decoded.constant_operand = instruction.constant_address.value_or(Decoded::kNoConstant);
  }
  if (instruction.control) {
    decoded.yield = instruction.control->yield;
  }
  if (instruction.control && gpu.sm.stall_counts) {
    decoded.stall = std::max<std::uint16_t>(1, instruction.control->stall);
    return decoded;
  }
  decoded.stall = usual_stall(instruction, gpu.sm);
  if (writes_only_predicates(instruction)) {
    // A guard is read at issue, far earlier than other operands. Stall counts allow for that.
    decoded.latency = std::max(decoded.latency, gpu.sm.guard_latency);
  }
  return decoded;
}

}  // namespace gpusim
