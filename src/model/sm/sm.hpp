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
#include "sm/scheduler.hpp"
#include "sm/scoreboard.hpp"
#include "sm/shared_memory.hpp"
#include "sm/warp.hpp"
#include "trace/kernel_reader.hpp"

namespace gpusim {

/// The host's tools for reading a trace, which the SMs of one Group share.
struct Workspace {
  explicit Workspace(const GpuConfig& gpu) : patterns(banks_of(gpu.shared), gpu.shared.perfect) {}

  std::optional<BlockReader> reader;
  PatternCache patterns;
  /// The address sets of the instruction in hand, and room for their lanes.
  std::array<LaneAddresses, 2> sets;
  std::array<LaneArray, 2> lanes{};
};

/// A streaming multiprocessor. sm.cpp follows blocks and warps from start to end; sm_issue.cpp
/// follows one instruction.
class Sm final : public Part, private AccessListener {
 public:
  struct Wiring {
    std::uint16_t index;
    const RequestSink& memory;
    Inbox<BlockEnd>& dispatcher;
    Workspace& workspace;
  };

  Sm(Seat seat, const GpuConfig& gpu, const Wiring& wiring);

  /// `kernel` and `code` must last until the kernel has ended.
  void start_kernel(const KernelInfo& kernel, const DecodedKernel& code,
                    const Occupancy& occupancy);

  /// Null, as at first, for no log.
  void log_blocks_in(BlockLog* log) { block_log_ = log; }

  Inbox<BlockStart>& blocks() { return block_starts_; }
  Inbox<Reply>& replies() { return load_store_.replies(); }

  /// When its last warp ended or its last write was acknowledged.
  Cycle finished_at() const { return std::max(last_warp_end_, load_store_.last_acknowledged()); }
  bool idle() const { return free_blocks_.size() == blocks_.size(); }
  void list_memory(HotMemory& memory) const override;
  void add_usage(ResourceUsage& usage) const override;
  /// Adds what it counted for itself during the kernel.
  void add_counts(Counts<MachineCount>& counts) const;

 private:
  /// A scheduler, with what it has to itself.
  struct alignas(kHostLineBytes) Quadrant {
    Scheduler scheduler;
    RegisterBanks registers;
    std::uint64_t issued = 0;
    EnumArray<Pipe, Cycle> busy;
    std::uint32_t queued_accesses = 0;
    std::uint32_t queued_fetches = 0;
    Port hand_over;
    Backlog shared_queue;
    Backlog constant_queue;

    std::uint32_t& queued(Pipe pipe) {
      return pipe == Pipe::Texture ? queued_fetches : queued_accesses;
    }
  };

  struct Block {
    std::uint64_t index_in_grid = 0;
    Cycle start = 0;
    Cycle end = 0;
    Cycle last_arrival = 0;  ///< When the barrier unit counted it.
    unsigned resident_warps = 0;
    Barriers barriers;
  };

  /// One execution of an instruction.
  struct Issue {
    Warp& warp;
    Quadrant& quadrant;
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
    const std::size_t first = std::size_t{warp.index} * tracked_count_;
    return {&readiness_[first], &loads_in_flight_[first]};
  }

  // sm_issue.cpp
  void run_schedulers(std::uint64_t due, Cycle now);
  void issue(Warp& warp, Quadrant& quadrant, Cycle now);
  void account_wait(Warp& warp, Cycle until);
  void account_issue(const Issue& issue);
  void execute(const Issue& issue, LaneMask mask);
  void execute_arithmetic(const Issue& issue);
  void execute_access(const Issue& issue, LaneMask mask, std::span<const LaneAddresses> sets);
  void start_memory_access(const Issue& issue, const LaneAddresses* addresses,
                           const LaneAddresses* copy_destination);
  static Cycle hand_over(const Issue& issue);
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
  std::uint32_t tracked_count_ = 0;
  unsigned warps_per_block_ = 0;
  const unsigned scheduler_count_;
  Cycle last_warp_end_ = 0;
  BlockLog* block_log_ = nullptr;

  Alarms alarms_;
  std::vector<Quadrant> quadrants_;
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
