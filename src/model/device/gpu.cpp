#include "device/gpu.hpp"

#include <algorithm>
#include <stdexcept>

#include "rules/occupancy.hpp"

namespace gpusim {

namespace {

constexpr std::uint64_t kWindowsBetweenReports = 64;
constexpr std::uint64_t kMostBlockSpans = 50'000;

}  // namespace

Gpu::Gpu(const GpuConfig& config, const HostOptions& host)
    : config_(config),
      parts_(host.threads),
      memory_(config_, parts_),
      block_scheduler_(parts_.add<BlockScheduler>(
          {Phase::Requests, kSmClock.ticks(config.launch.latency)}, config_)) {
  for (std::uint32_t index = 0; index < host.threads; ++index) {
    scratch_.emplace_back(config_);
  }
  for (std::uint32_t index = 0; index < config_.sm.count; ++index) {
    Sm& sm = parts_.add<Sm>({Phase::Endpoints}, config_,
                            Sm::Wiring{static_cast<std::uint16_t>(index), memory_.entrance(),
                                       block_scheduler_.block_ends(),
                                       scratch_[parts_.next_group(Phase::Endpoints).index]});
    memory_.connect_sm(sm.replies());
    block_scheduler_.connect_sm(sm.blocks());
    sms_.push_back(&sm);
  }
  const Time window = std::min(
      {memory_.longest_window(), 2 * kSmClock.ticks(config_.launch.latency), host.longest_window});
  loop_.emplace(parts_, window, host.stepping);
}

KernelRun Gpu::run(const Launch& launch) {
  KernelRun run{.occupancy = find_occupancy(launch.kernel.info(), config_)};
  const DecodedKernel code(launch.kernel.code(), config_);
  start_kernel(launch, code, run.occupancy);
  start_block_logs(launch);
  TimelineRecorder timeline;
  std::uint64_t windows = 0;
  loop_->run([&](Time now) {
    if (launch.timeline) {
      timeline.add(read_totals(now));
    }
    if (launch.on_progress && ++windows % kWindowsBetweenReports == 0) {
      launch.on_progress(read_totals(now).instructions);
    }
  });
  if (!std::ranges::all_of(sms_, &Sm::idle)) {
    throw std::logic_error("the simulation stopped with blocks still running");
  }
  gather(run);
  run.timeline = timeline.finish(run.active_cycles);
  return run;
}

void Gpu::pass_through_l2(Address address, std::uint64_t bytes) {
  if (!config_.l2.enabled || bytes == 0) {
    return;
  }
  // Of a long copy only the end can stay, and twice the L2's size reaches every way of every set.
  const std::uint64_t lasting = std::min(bytes, 2 * config_.l2.size);
  const Address start = address + (bytes - lasting);
  const std::uint64_t lines = (start % kLineBytes + lasting + kLineBytes - 1) / kLineBytes;
  for (std::uint64_t line = 0; line < lines; ++line) {
    memory_.keep_copied_line(start / kLineBytes + line);
  }
}

void Gpu::start_kernel(const Launch& launch, const DecodedKernel& code,
                       const Occupancy& occupancy) {
  for (GpuGroup& group : parts_.groups()) {
    group.counters.reset(code.instructions().size(), launch.allocations.size());
    group.allocations = &launch.allocations;
    group.pcs = code.pcs();
  }
  for (HostScratch& scratch : scratch_) {
    scratch.reader.emplace(launch.kernel);
    scratch.patterns.forget();
  }
  memory_.start_kernel(launch.keep_l2_contents);
  block_scheduler_.start_kernel(launch.kernel.block_count(), occupancy.blocks_per_sm);
  for (Sm* sm : sms_) {
    sm->start_kernel(launch.kernel.info(), code, occupancy);
  }
}

void Gpu::start_block_logs(const Launch& launch) {
  const std::uint64_t blocks_per_span = launch.kernel.block_count() / kMostBlockSpans + 1;
  block_logs_.clear();
  for (std::uint32_t index = 0; index < sms_.size(); ++index) {
    sms_[index]->log_blocks_in(launch.blocks ? &block_logs_.emplace_back(index, blocks_per_span)
                                             : nullptr);
  }
}

TimelineRecorder::Reading Gpu::read_totals(Time now) {
  using enum MachineCount;
  TimelineRecorder::Reading reading{
      .cycle = static_cast<std::uint64_t>(kSmClock.cycle_of(std::max<Time>(0, now)))};
  for (const GpuGroup& group : parts_.groups()) {
    const Counts<MachineCount>& machine = group.counters.machine;
    reading.instructions += group.counters.stalls[Stall::Issuing];
    reading.resident_warps += machine[Warps] - machine[EndedWarps];
    reading.l2_bytes += machine[CrossbarRequestBytes] + machine[CrossbarReplyBytes];
    reading.dram_read_bytes += machine[DramReadBytes];
    reading.dram_write_bytes += machine[DramWriteBytes];
  }
  return reading;
}

void Gpu::gather(KernelRun& run) {
  run.counters = parts_.groups().front().counters;
  for (const GpuGroup& group : parts_.groups().subspan(1)) {
    run.counters += group.counters;
  }
  run.active_cycles = block_scheduler_.finished_at();
  for (const Sm* sm : sms_) {
    sm->add_counts(run.counters.machine);
    run.active_cycles = std::max(run.active_cycles, sm->finished_at());
  }
  for (const std::unique_ptr<GpuPart>& part : parts_.parts()) {
    part->add_usage(run.usage);
  }
  for (const BlockLog& log : block_logs_) {
    run.blocks.insert(run.blocks.end(), log.spans().begin(), log.spans().end());
  }
}

}  // namespace gpusim
