#include "sm/sm.hpp"

#include <fmt/core.h>

#include <numeric>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "policy/catalogue.hpp"

namespace gpusim {

Sm::Sm(const GpuPlacement& placement, const GpuConfig& gpu, const Wiring& wiring)
    : GpuPart(placement, kSmClock),
      gpu_(gpu),
      wiring_(wiring),
      scheduler_count_(gpu.sm.schedulers),
      warps_(gpu.sm.max_warps),
      data_path_(gpu),
      shared_memory_(data_path_, wiring.scratch.patterns),
      load_store_(gpu, {*this, wiring.index, wiring.memory, *this}, data_path_,
                  wiring.scratch.patterns),
      constants_(gpu.constant, wiring.scratch.patterns),
      instruction_cache_(gpu.instruction_cache),
      block_starts_(*this, 1) {
  for (unsigned index = 0; index < warps_.size(); ++index) {
    warps_[index].index = static_cast<std::uint16_t>(index);
    warps_[index].scheduler = static_cast<std::uint8_t>(index % gpu.sm.schedulers);
    warps_[index].index_in_scheduler = static_cast<std::uint8_t>(index / gpu.sm.schedulers);
  }
}

void Sm::start_kernel(const KernelInfo& kernel, const DecodedKernel& code,
                      const Occupancy& occupancy) {
  kernel_ = &kernel;
  code_ = code.instructions();
  scoreboard_size_ = code.scoreboard_size();
  warps_per_block_ = warps_per_block(kernel);
  last_warp_end_ = 0;

  sub_cores_.clear();
  sub_cores_.reserve(scheduler_count_);
  for (std::uint32_t index = 0; index < gpu_.sm.schedulers; ++index) {
    auto chosen = policy::make<policy::WarpScheduler>(
        policy::Role::WarpScheduler, gpu_.policies,
        {wiring_.index * gpu_.sm.schedulers + index, counters().policies.values});
    sub_cores_.push_back(
        {.scheduler = WarpScheduler(
             std::move(chosen),
             {wake_ups_, index, divide_up(gpu_.sm.max_warps, scheduler_count_), code_}),
         .registers = RegisterBanks(gpu_.registers),
         .shared_queue = PortQueue(gpu_.load_store.queue),
         .constant_queue = PortQueue(gpu_.load_store.queue)});
  }
  readiness_.resize(std::size_t{occupancy.warps_per_sm} * scoreboard_size_);
  loads_in_flight_.resize(readiness_.size());
  blocks_.resize(occupancy.blocks_per_sm);
  free_blocks_.resize(occupancy.blocks_per_sm);
  std::iota(free_blocks_.rbegin(), free_blocks_.rend(), std::uint16_t{0});

  barrier_unit_ = {};
  data_path_.reset();
  load_store_.reset(gpu_.l1.size - occupancy.shared_carve_out_bytes);
  constants_.reset();
  instruction_cache_.reset();
}

Cycle Sm::collect(std::span<const std::uint32_t> senders) {
  return std::min(block_starts_.collect(senders), load_store_.collect(senders));
}

std::span<Warp> Sm::warps_of(unsigned block) {
  return std::span(warps_).subspan(std::size_t{block} * warps_per_block_, warps_per_block_);
}

void Sm::start_block(std::uint64_t ordinal, Cycle now) {
  const std::uint16_t slot = free_blocks_.back();
  free_blocks_.pop_back();
  const std::span<Warp> warps = warps_of(slot);

  std::array<WarpStream*, WarpScheduler::kMaxWarps> streams{};
  for (unsigned index = 0; index < warps.size(); ++index) {
    streams[index] = &warps[index].stream;
    warps[index].block = slot;
  }
  blocks_[slot] = {
      .index_in_grid = wiring_.scratch.reader->open_block(ordinal, {streams.data(), warps.size()}),
      .start = now,
      .resident_warps = warps_per_block_,
      .barriers = Barriers(warps_per_block_)};
  ++counters().machine[MachineCount::Blocks];
  counters().machine[MachineCount::Warps] += warps.size();

  for (unsigned index = 0; index < warps.size(); ++index) {
    const auto delay = static_cast<Cycle>(index * gpu_.launch.warp_interval);
    start_warp(warps[index], now + 1 + delay, now);
  }
}

void Sm::start_warp(Warp& warp, Cycle start, Cycle now) {
  std::fill_n(&readiness_[std::size_t{warp.index} * scoreboard_size_], scoreboard_size_,
              Readiness{});
  warp.wait = {.until = start};
  warp.accounted_until = start;
  warp.code_line = ~std::uint32_t{0};
  warp.on_chip_done = {};
  warp.copies = {};
  sub_cores_[warp.scheduler].scheduler.admit(warp.index_in_scheduler);
  fetch(warp, now);
}

void Sm::arrive_at_barrier(Warp& warp, const BarrierFields& fields, Cycle now) {
  if (fields.waits) {
    warp.state = Warp::State::AtBarrier;
  }
  const Cycle passed = std::max(now, data_path_.free_for(warp.index));
  blocks_[warp.block].last_arrival = barrier_unit_.reserve(passed, gpu_.sm.barrier_interval);
  const unsigned index_in_block = warp.index - warp.block * warps_per_block_;
  release_warps(warp, blocks_[warp.block].barriers.arrive(index_in_block, fields), now);
}

/// `last` is the warp whose arrival or end has just been counted.
void Sm::release_warps(const Warp& last, std::uint64_t released, Cycle now) {
  if (blocks_[last.block].barriers.deadlocked()) {
    report_deadlock(last.block);
  }
  const Cycle resume = std::max(now, blocks_[last.block].last_arrival) + gpu_.sm.barrier_latency;
  for (const unsigned index : SetBits(released)) {
    Warp& warp = warps_of(last.block)[index];
    warp.wait.extend(resume, Stall::Barrier, warp.last_instruction);
    fetch(warp, now);
  }
}

void Sm::end_stream(Warp& warp, Cycle now) {
  warp.state = Warp::State::Draining;
  warp.wait.extend(warp.on_chip_done);
  release_warps(warp, blocks_[warp.block].barriers.end_warp(), now);
  retire_if_drained(warp, now);
}

void Sm::retire_if_drained(Warp& warp, Cycle now) {
  if (warp.accesses > 0) {
    return;
  }
  const Cycle end = std::max(now, warp.wait.until);
  account_wait(warp, end);
  warp.state = Warp::State::Idle;
  ++counters().machine[MachineCount::EndedWarps];
  last_warp_end_ = std::max(last_warp_end_, end);

  Block& block = blocks_[warp.block];
  block.end = std::max(block.end, end);
  if (--block.resident_warps == 0) {
    if (block_log_ != nullptr) {
      block_log_->add(block.index_in_grid, block.start, block.end);
    }
    free_blocks_.push_back(warp.block);
    wiring_.block_ends.post(group(), wiring_.index,
                            clock().time_of(block.end + gpu_.launch.latency), {wiring_.index});
  }
}

void Sm::report_deadlock(unsigned block) const {
  const Dim3& grid = kernel_->grid;
  const std::uint64_t index = blocks_[block].index_in_grid;
  std::string message = fmt::format(
      "kernel {}: every live warp of block ({},{},{}) waits at a barrier that cannot complete",
      quote(demangle(kernel_->name)), index % grid.x, index / grid.x % grid.y,
      index / grid.x / grid.y);
  for (unsigned number = 0; number < warps_per_block_; ++number) {
    const Warp& warp = warps_[block * warps_per_block_ + number];
    if (warp.state == Warp::State::AtBarrier) {
      const Decoded& instruction = code_[warp.last_instruction];
      const Barriers& barriers = blocks_[block].barriers;
      const unsigned barrier = instruction.barrier.number;
      message += fmt::format(
          "\n  warp {} at PC {:#06x} waits at barrier {}, which has {} of {} warps", number,
          instruction.pc, barrier, barriers.arrived(barrier), barriers.expected(barrier));
    }
  }
  throw InputError(message);
}

void Sm::add_usage(ResourceUsage& usage) const {
  for (const SubCore& sub_core : sub_cores_) {
    const auto busy = [&sub_core](Pipe pipe) { return static_cast<double>(sub_core.busy[pipe]); };
    usage[Resource::Issue].add(static_cast<double>(sub_core.issued));
    usage[Resource::RegisterBanks].add(sub_core.registers.busy_cycles());
    usage[Resource::IntegerUnit].add(busy(Pipe::Integer));
    usage[Resource::FloatUnit].add(
        std::max({busy(Pipe::Fp32), busy(Pipe::Fp16), busy(Pipe::Multiply)}));
    usage[Resource::DoubleUnit].add(busy(Pipe::Fp64));
    usage[Resource::SpecialUnit].add(busy(Pipe::Special));
    usage[Resource::TensorUnit].add(busy(Pipe::Tensor));
  }
  usage[Resource::DataPath].add(static_cast<double>(data_path_.busy()));
  usage[Resource::ConstantPath].add(static_cast<double>(constants_.busy()));
  load_store_.add_usage(usage);
}

void Sm::add_counts(Counts<MachineCount>& counts) const {
  for (const SubCore& sub_core : sub_cores_) {
    counts[MachineCount::RegisterReads] += sub_core.registers.bank_reads();
    counts[MachineCount::RegisterReuseHits] += sub_core.registers.reuse_hits();
  }
  counts[MachineCount::InstructionCacheMisses] += instruction_cache_.misses();
  counts[MachineCount::ConstantCacheMisses] += constants_.misses();
}

}  // namespace gpusim
