#include "device/bottleneck/waits.hpp"

namespace gpusim::bottleneck {
namespace {

double stalled(const Evidence& run, std::initializer_list<Stall> stalls) {
  double cycles = 0;
  for (const Stall stall : stalls) {
    cycles += static_cast<double>(run.totals.stalls[stall]);
  }
  return share(cycles, run.count(InstructionCount::WarpCycles));
}

/// Of the latency of some accesses, the share that their replays add.
double replay_share(const Evidence& run, std::initializer_list<AccessClass> classes, double latency,
                    double replay_latency) {
  using enum InstructionCount;
  const double replays =
      replay_latency * (run.count(Wavefronts, classes) - run.count(IdealWavefronts, classes));
  return share(replays, replays + latency * run.count(Requests, classes));
}

/// Of the constant cache's misses, the share beyond those that a kernel has with few constants.
double constant_overflow(const Evidence& run) {
  constexpr double kFills = 2;
  const ReadOnlyCacheConfig& cache = run.gpu.constant.cache;
  const double fetched = run.count(MachineCount::ConstantCacheMisses) *
                         static_cast<double>(cache.line_size) / run.busy_sms();
  return fetched > 0 ? 1 - share(kFills * static_cast<double>(cache.size), fetched) : 0;
}

/// The share of the warps' time in which loads wait only for the L1's own latency. It is what the
/// misses leave unexplained, though a miss also holds up the hits on its line.
double l1_hit_waits(const Evidence& run) {
  using enum AccessClass;
  constexpr double kWarpsHeldByAMiss = 1.8;
  const double all = run.count(InstructionCount::WarpCycles);
  const double most = run.gpu.l1.latency * run.count(InstructionCount::Requests,
                                                     {GlobalLoad, AsyncCopy, LocalLoad}) +
                      run.gpu.texture.latency * run.count(InstructionCount::Requests, {Texture});
  const double unexplained = stalled(run, {Stall::GlobalMemory, Stall::Texture}) -
                             share(kWarpsHeldByAMiss * run.count(MachineCount::MissCycles), all);
  return std::clamp(unexplained, 0.0, share(most, all));
}

/// The share of the warps' time that is an operation's own latency, within the stall that has it.
double own_latency(const Evidence& run, Operation operation, double latency, Stall stall) {
  return std::min(stalled(run, {stall}), share(latency * run.executions_of(operation),
                                               run.count(InstructionCount::WarpCycles)));
}

/// What barriers would take even if all warps came to them at once.
double own_barrier_waits(const Evidence& run) {
  const GpuConfig& gpu = run.gpu;
  const double in_block =
      gpu.sm.barrier_latency + gpu.sm.barrier_interval * warps_per_block(run.kernel.info());
  return own_latency(run, Operation::Barrier, in_block, Stall::Barrier) +
         own_latency(run, Operation::ClusterWait, gpu.cluster.barrier_latency,
                     Stall::ClusterBarrier);
}

/// Divides the waits for memory by comparing the misses' latency with that of an idle GPU.
void add_wires(const Evidence& run, Waits& waits) {
  constexpr double kDramAccessCycles = 200;  // Opening a row and reading it.
  const GpuConfig& gpu = run.gpu;
  const double to_l2 = 2.0 * gpu.crossbar.latency + gpu.l1.latency + gpu.l2.link_latency;
  const double to_dram =
      (gpu.l2.link_latency + gpu.dram.latency + kDramAccessCycles) *
      share(run.count(MachineCount::DramReadBytes), run.count(MachineCount::CrossbarReplyBytes));
  const double measured = run.result.metrics["l1.miss_latency"];
  // The TMA's reads are not timed.
  waits.wires = waits.memory * (measured > 0 ? share(to_l2 + to_dram, measured) : 1);
  waits.dram_wires = waits.wires * share(to_dram, to_l2 + to_dram);
}

}  // namespace

Waits waits_of(const Evidence& run) {
  using enum Stall;
  using enum MachineCount;
  // Of each of these stalls, the part that shorter latencies would shorten.
  constexpr double kOfArithmetic = 0.85;
  constexpr double kOfSharedMemory = 0.75;
  constexpr double kOfBranches = 0.65;

  const GpuConfig& gpu = run.gpu;
  const double barriers = own_barrier_waits(run);
  const double unblocked =
      1 + barriers - stalled(run, {Barrier, ClusterBarrier, PrimaryKernel, Registers});
  const auto in = [&](std::initializer_list<Stall> stalls) {
    return share(stalled(run, stalls), unblocked);
  };
  const double hits = share(l1_hit_waits(run), unblocked);
  const double fences =
      share(own_latency(run, Operation::Fence, gpu.sm.fence_latency, Drain), unblocked);
  const double transfers = in({Mbarrier, Tma, Drain}) - fences;
  const double in_cluster =
      share(run.count(ClusterBytes), run.count(ClusterBytes) + run.count(CrossbarReplyBytes) +
                                         run.count(CrossbarRequestBytes));
  const double conflicts = replay_share(
      run, {AccessClass::SharedLoad, AccessClass::SharedStore, AccessClass::SharedAtomic},
      gpu.shared.latency, 1 + gpu.load_store.conflict_latency);
  Waits waits{.memory = in({GlobalMemory, Texture}) - hits + transfers * (1 - in_cluster),
              .fences = fences,
              .sm_latency = hits + share(barriers, unblocked) + kOfArithmetic * in({Arithmetic}) +
                            kOfBranches * in({Branch}) +
                            kOfSharedMemory * (1 - conflicts) * in({SharedMemory}),
              .schedulers = in({NotSelected, UnitBusy}),
              .tensor = in({Wgmma}),
              .data_path = in({SharedQueue}) + conflicts * in({SharedMemory}),
              .constant_replays =
                  in({Constant}) * replay_share(run, {AccessClass::Constant}, gpu.constant.latency,
                                                gpu.constant.replay_latency),
              .constant_misses = in({Constant}) * constant_overflow(run),
              .instruction_misses = in({InstructionFetch}),
              .network = in({RemoteShared}) + transfers * in_cluster,
              .barriers = stalled(run, {Barrier}),
              .queues = stalled(run, {NotSelected, UnitBusy, SharedQueue, GlobalQueue}),
              .global_queue = stalled(run, {GlobalQueue})};
  add_wires(run, waits);
  return waits;
}

}  // namespace gpusim::bottleneck
