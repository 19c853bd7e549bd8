#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "isa/arguments.hpp"
#include "sm/decoded.hpp"
#include "sm/pattern_cache.hpp"
#include "trace/kernel_reader.hpp"

namespace gpusim {

// The counts that follow from the trace and the rules alone.
constexpr std::array kUntimedInstructionCounts{
    InstructionCount::Executions,     InstructionCount::ActiveLanes,  InstructionCount::Requests,
    InstructionCount::Sectors,        InstructionCount::IdealSectors, InstructionCount::Wavefronts,
    InstructionCount::IdealWavefronts};
constexpr std::array kUntimedMachineCounts{MachineCount::Blocks,
                                           MachineCount::Warps,
                                           MachineCount::EndedWarps,
                                           MachineCount::TmaCopies,
                                           MachineCount::TmaRequests,
                                           MachineCount::TmaLoadBytes,
                                           MachineCount::TmaStoreBytes,
                                           MachineCount::TmaReduceBytes,
                                           MachineCount::TmaPrefetchBytes,
                                           MachineCount::TmaMulticastBytes,
                                           MachineCount::TmaOutOfBoundsBytes,
                                           MachineCount::WgmmaProducts,
                                           MachineCount::WgmmaOperandBytes,
                                           MachineCount::MbarrierArrivals,
                                           MachineCount::MbarrierWaits};

/// The global memory that one instruction touches. A view, valid until the next is executed.
struct TouchedLines {
  std::span<const LineAccess> lines;
  Line shift = 0;  ///< To be added to each.
  RequestKind kind = RequestKind::Read;
  L2Hint hint = L2Hint::Normal;
  std::optional<std::uint32_t> map;  ///< The tensor map that they were found by.

  Line line_of(const LineAccess& access) const {
    return (access.line + shift) & (~Address{0} / kLineBytes);
  }
};

/// Executes a kernel's instructions with no timing, and counts what an SM would of the above.
class UntimedExecution {
 public:
  UntimedExecution(const KernelReader& kernel, const GpuConfig& gpu);

  const Decoded& decoded(std::uint32_t instruction) const { return code_[instruction]; }
  /// Of the block in its cluster, for the instructions that follow.
  void set_rank(unsigned rank) { rank_ = rank; }
  /// Executes the stream's next instruction, and leaves it to the caller to advance.
  TouchedLines execute(WarpStream& stream, Counts<InstructionCount>& counts,
                       Counts<MachineCount>& machine);
  /// The base slot of the address that it last read.
  unsigned last_slot() const { return slots_[0]; }
  /// The base slots that have held the arguments of asynchronous instructions, and not addresses.
  std::uint64_t argument_slots() const { return argument_slots_; }

 private:
  TouchedLines access_memory(const Decoded& decoded, Counts<InstructionCount>& counts);
  TouchedLines coalesce(const Decoded& decoded, const LaneAddresses& addresses,
                        Counts<InstructionCount>& counts);
  TouchedLines copy_to_shared(const Decoded& decoded, Counts<InstructionCount>& counts);
  void access_on_chip(const Decoded& decoded, Counts<InstructionCount>& counts);

  // untimed_hopper.cpp
  TouchedLines execute_async(std::uint32_t instruction, Counts<InstructionCount>& counts,
                             Counts<MachineCount>& machine);
  TouchedLines copy_in_bulk(const BulkCopy& copy, Counts<InstructionCount>& counts,
                            Counts<MachineCount>& machine);
  void access_other_blocks(const Decoded& decoded, Counts<InstructionCount>& counts);

  KernelReader kernel_;
  const GpuConfig& gpu_;
  std::vector<Decoded> code_;
  PatternCache patterns_;
  unsigned rank_ = 0;
  std::uint64_t argument_slots_ = 0;
  std::array<unsigned, 2> slots_{};
  std::array<LaneAddresses, 2> sets_;
  std::array<LaneArray, 2> lanes_{};
  std::vector<LineAccess> lines_;  ///< Of an instruction that makes several accesses.
};

}  // namespace gpusim
