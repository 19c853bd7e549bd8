#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "gpusim/results.hpp"
#include "sim/inbox.hpp"
#include "sm/barriers.hpp"
#include "sm/block_log.hpp"
#include "sm/constant_path.hpp"
#include "sm/decoded_kernel.hpp"
#include "sm/load_store_unit.hpp"
#include "sm/register_banks.hpp"
#include "sm/scoreboard.hpp"
#include "sm/shared_memory.hpp"
#include "sm/warp.hpp"
#include "sm/warp_scheduler.hpp"
#include "trace/kernel_reader.hpp"

namespace gpusim {

/// Host state for reading the trace, which the SMs of one group share. It is no part of the GPU.
struct HostScratch {
  explicit HostScratch(const GpuConfig& gpu) : patterns(banks_of(gpu.shared), gpu.shared.perfect) {}

  std::optional<BlockReader> reader;
  PatternCache patterns;
  /// The address sets of the instruction in hand, and room for their lanes.
  std::array<LaneAddresses, 2> sets;
  std::array<LaneArray, 2> lanes{};
};

/// A streaming multiprocessor (SM). sm.cpp follows thread blocks (CTAs) and warps from launch to
/// exit; sm_issue.cpp follows one instruction from fetch to writeback.
class Sm final : public GpuPart, private AccessListener {
 public:
  struct Wiring {
    std::uint16_t index;
    const RequestSink& memory;
    Inbox<BlockEnd>& block_ends;
    HostScratch& scratch;
  };

  Sm(const GpuPlacement& placement, const GpuConfig& gpu, const Wiring& wiring);

  /// `kernel` and `code` must last until the kernel has ended.
  void start_kernel(const KernelInfo& kernel, const DecodedKernel& code,
                    const Occupancy& occupancy);

  /// Null, the default, keeps no log.
  void log_blocks_in(BlockLog* log) { block_log_ = log; }

  Inbox<BlockStart>& blocks() { return block_starts_; }
  Inbox<Reply>& replies() { return load_store_.replies(); }

  /// When its last warp ended or its last write was acknowledged.
  Cycle finished_at() const {
    return std::max(last_warp_end_, load_store_.l1().last_acknowledged());
  }
  bool idle() const { return free_blocks_.size() == blocks_.size(); }
  void list_working_set(WorkingSet& memory) const override;
  void add_usage(ResourceUsage& usage) const override;
  /// Adds the counts that its units keep for themselves.
  void add_counts(Counts<MachineCount>& counts) const;

 private:
  /// An SM sub-partition: a warp scheduler with its own register file, pipes and memory queues.
  struct alignas(kHostLineBytes) SubCore {
    WarpScheduler scheduler;
    RegisterBanks registers;
    std::uint64_t issued = 0;
    EnumArray<Pipe, Cycle> busy;
    std::uint32_t queued_accesses = 0;
    std::uint32_t queued_texture_accesses = 0;
    Port mio_port;  ///< Passes operands to the memory input/output (MIO) units that the SM shares.
    PortQueue shared_queue;
    PortQueue constant_queue;

    std::uint32_t& queued(Pipe pipe) {
      return pipe == Pipe::Texture ? queued_texture_accesses : queued_accesses;
    }
  };

  struct Block {
    std::uint64_t index_in_grid = 0;
    Cycle start = 0;
    Cycle end = 0;
    Cycle last_arrival = 0;  ///< When the barrier unit counted its latest warp.
    unsigned resident_warps = 0;
    Barriers barriers;
  };

  /// One execution of an instruction.
  struct Issue {
    Warp& warp;
    SubCore& sub_core;
    const Decoded& decoded;
    std::uint32_t instruction;
    Counts<InstructionCount>& counts;
    Cycle now;
  };

  Cycle step(Cycle now) override;
  Cycle run(Cycle first, Cycle end) override;
  Cycle collect(std::span<const std::uint32_t> senders) override;

  // sm.cpp
  [[gnu::noinline]] void start_block(std::uint64_t ordinal, Cycle now);
  void start_warp(Warp& warp, Cycle start, Cycle now);
  [[gnu::noinline]] void arrive_at_barrier(Warp& warp, const BarrierFields& fields, Cycle now);
  void release_warps(const Warp& last, std::uint64_t released, Cycle now);
  [[gnu::noinline]] void end_stream(Warp& warp, Cycle now);
  [[gnu::noinline]] void retire_if_drained(Warp& warp, Cycle now);
  [[noreturn, gnu::noinline]] void report_deadlock(unsigned block) const;
  std::span<Warp> warps_of(unsigned block);
  Scoreboard scoreboard_of(const Warp& warp) {
    const std::size_t first = std::size_t{warp.index} * scoreboard_size_;
    return {&readiness_[first], &loads_in_flight_[first]};
  }

  // sm_issue.cpp
  void run_schedulers(std::uint32_t due, Cycle now);
  void issue(Warp& warp, SubCore& sub_core, Cycle now);
  void account_wait(Warp& warp, Cycle until);
  void account_issue(const Issue& issue);
  void execute(const Issue& issue, LaneMask mask);
  void execute_arithmetic(const Issue& issue);
  void execute_access(const Issue& issue, LaneMask mask, std::span<const LaneAddresses> sets);
  void start_memory_access(const Issue& issue, const LaneAddresses* addresses,
                           const LaneAddresses* copy_destination);
  static Cycle send_operands(const Issue& issue);
  void complete_on_chip(const Issue& issue, Service service);
  void publish_operands_read(const Issue& issue, Cycle start);
  void skip_access(const Issue& issue);
  void fetch(Warp& warp, Cycle now);
  void schedule(Warp& warp, Cycle now);
  [[gnu::noinline]] bool memory_allows(Warp& warp, const Decoded& decoded, Cycle now);
  void wake(Warp& warp, Cycle now);

  void left_queue(unsigned warp, Pipe pipe, Cycle now) override;
  void finished(const AccessOrigin& origin, Cycle ready, Cycle now) override;
  void write_sent(unsigned warp) override;
  void write_acknowledged(unsigned warp, Cycle now) override;

  const GpuConfig& gpu_;
  Wiring wiring_;

  const KernelInfo* kernel_ = nullptr;
  std::span<const Decoded> code_;
  std::uint32_t scoreboard_size_ = 0;
  unsigned warps_per_block_ = 0;
  const unsigned scheduler_count_;
  Cycle last_warp_end_ = 0;
  BlockLog* block_log_ = nullptr;

  SchedulerWheel wake_ups_;
  std::vector<SubCore> sub_cores_;
  std::vector<Warp> warps_;
  std::vector<Readiness, LineAligned<Readiness>> readiness_;
  std::vector<LoadCount> loads_in_flight_;
  std::vector<Block> blocks_;
  std::vector<std::uint16_t> free_blocks_;

  Port barrier_unit_;
  DataPath data_path_;
  SharedMemory shared_memory_;
  LoadStoreUnit load_store_;
  ConstantPath constants_;
  ReadOnlyCache instruction_cache_;
  Inbox<BlockStart> block_starts_;
};

}  // namespace gpusim
