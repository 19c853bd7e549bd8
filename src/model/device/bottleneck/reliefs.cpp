#include "device/bottleneck/reliefs.hpp"

#include <cmath>

#include "device/bottleneck/loads.hpp"
#include "survey/division.hpp"

namespace gpusim::bottleneck {
namespace {

/// Doubling a resource saves at most this share of the time.
constexpr double kHalf = 0.5;

/// Each function gives a saving as a share of the active cycles.
class Estimator {
 public:
  explicit Estimator(const Evidence& run) : run_(run), waits_(waits_of(run)), loads_(run, waits_) {}

  /// A stage gains by its load or, where few warps use it, by how long they wait for it.
  Estimate of_stage(Stage stage) const {
    // The busiest stage of the SMs is also relieved by more SMs, which relieve all the others too.
    constexpr double kBlocksForMoreSms = 1.5;
    const bool by_more_sms =
        stage == loads_.busiest_of(kInSm) && run_.blocks() > kBlocksForMoreSms * run_.sms();
    const double by_load =
        gain_by_load(stage) * loads_.headroom(by_more_sms ? kInSm : Stages{stage});
    const auto [waiting, shortened] = waits_for(stage);
    const double by_waits = kHalf * waiting * shortened * loads_.headroom(Stages{stage});
    return {loads_.busiest_in(stage), std::max(by_load, by_waits)};
  }

  std::vector<Estimate> of_latencies() const {
    constexpr double kInWires = 0.7;  // The rest of an idle memory system's latency is fixed.
    constexpr double kInOuterCache = 0.6;
    // Most code is first fetched while a kernel starts, when no stage is loaded yet.
    constexpr double kInCodeMisses = 0.7;
    const double headroom = loads_.headroom();
    return {{Shortage::MemoryLatency, (waits_.wires * kInWires + waits_.fences) * kHalf * headroom},
            {Shortage::SmLatency, waits_.sm_latency * kHalf * headroom},
            {Shortage::ConstantCache, waits_.constant_misses * kInOuterCache * headroom},
            {Shortage::InstructionCache, waits_.instruction_misses * kInCodeMisses}};
  }

  double l1_capacity() const {
    constexpr double kSavedByAHit = 0.8;
    const double refetched =
        share(run_.count(MachineCount::L1Refetches), run_.count(MachineCount::L1WatchedMisses));
    return kSavedByAHit * refetched * waits_.memory *
           (refetched > kHalf ? loads_.headroom(kToMemory) : loads_.headroom());
  }

  /// Twice the L2 keeps what was refetched, as much again of what earlier steps left, and twice the
  /// dirty data. That takes load from DRAM, or else latency from the reads.
  double l2_capacity() const {
    using enum MachineCount;
    constexpr double kGainPerTrafficSaved = 2.2;
    constexpr double kOfDramLatency = 0.8;
    constexpr double kJustBelow = 0.99;  // Where both save as much, DRAM is the one to name.
    if (!run_.gpu.l2.enabled) {
      return 0;
    }
    const double read = run_.count(DramReadBytes);
    const double written = run_.count(DramWriteBytes);
    const double reads_kept =
        std::min(read, read * share(run_.count(L2Refetches), run_.count(L2WatchedMisses)) +
                           run_.count(L2InheritedReadBytes));
    const double writes_kept =
        std::min(written, static_cast<double>(run_.gpu.l2.size) * run_.gpu.l2.dirty_share);
    const double by_load =
        gain_by_load(Stage::Dram) *
        std::min(kJustBelow * loads_.headroom(Stages{Stage::Dram}),
                 kGainPerTrafficSaved * share(reads_kept + writes_kept, read + written));
    return std::max(
        by_load, kOfDramLatency * waits_.dram_wires * share(reads_kept, read) * loads_.headroom());
  }

  /// More warps hide latency, but not the time that they already spend in queues.
  double occupancy() const {
    constexpr double kGainPerHeadroom = 0.7;
    constexpr double kHiddenPerLatency = 1.15;
    const double waves_to_merge = std::clamp(run_.blocks() / slots() - 1, 0.0, 1.0);
    return std::min(kHalf, kGainPerHeadroom * loads_.headroom()) * waves_to_merge *
           std::min(1.0, kHiddenPerLatency * (waits_.wires + waits_.fences + waits_.sm_latency)) *
           std::max(0.0, 1 - 2 * waits_.queues);
  }

  /// A store holds one of l1.stores until the link to its home partition has taken it.
  double stores_in_flight() const {
    constexpr double kGain = 5.5;
    constexpr double kLinkSteepness = 6;
    constexpr double kDramSteepness = 2.8;
    const double held = share(run_.count(MachineCount::StoreCycles),
                              run_.active_cycles() * run_.busy_sms() * run_.gpu.l1.stores);
    return std::min(kHalf, kGain * held * waits_.global_queue *
                               std::pow(loads_[Stage::Link], kLinkSteepness) *
                               (1 - std::pow(loads_[Stage::Dram], kDramSteepness)));
  }

  /// Blocks that share a loop each have half of it to do. Smaller blocks only have less to contend
  /// with on their SMs.
  double small_grid() const {
    constexpr double kGain = 0.4;  // Each new block repeats the code outside the loops.
    constexpr double kGainPerContention = 1.8;
    const std::optional<DoubledGrid> grid = double_grid(run_.kernel, run_.gpu, run_.result.metrics);
    if (!grid) {
      return 0;
    }
    // 1 if the busiest SM's work halves, and 0 if it keeps all that it had.
    const double waves = run_.blocks() / run_.sms();
    const double spread = 2 - std::ceil(2 * waves) / std::ceil(waves);
    const double on_more_sms = spread * loads_.headroom(kInSm);
    if (grid->loops.empty()) {
      return kGain * on_more_sms *
             std::min(1.0, kGainPerContention * (waits_.queues + waits_.barriers));
    }
    // A split reduction ends with twice the atomics on the same addresses.
    const double room_for_atomics = std::max(0.0, 1 - 2 * loads_[Stage::Atomics]);
    return kGain * std::min(1.0, slots() / run_.blocks() - 1) * room_for_atomics *
           (on_more_sms + (1 - spread) * loads_.headroom());
  }

 private:
  struct StageWait {
    double waiting = 0;
    double shortened = 1;  ///< The part that is due to the stage's rate.
  };

  StageWait waits_for(Stage stage) const {
    constexpr double kOfSchedulerWaits = 0.3;
    switch (stage) {
      case Stage::Schedulers:
        // A warp that waits for a busy tensor core has the same stall.
        return {loads_[stage] > loads_[Stage::Tensor] ? waits_.schedulers : 0, kOfSchedulerWaits};
      case Stage::Tensor:
        return {waits_.tensor};
      case Stage::L1:
        // Global accesses queue behind whichever stage of their way is busiest.
        return {waits_.data_path +
                (loads_[stage] > loads_[loads_.busiest_of(kToMemory)] ? waits_.global_queue : 0)};
      case Stage::Constant:
        return {waits_.constant_replays};
      case Stage::Network:
        return {waits_.network, kHalf};
      default:
        return {};
    }
  }

  /// Queues, and with them the gain, grow steeply as a stage nears its peak.
  double gain_by_load(Stage stage) const {
    constexpr double kSteepness = 3.75;
    return kHalf * std::pow(loads_[stage], kSteepness);
  }

  double slots() const { return static_cast<double>(block_slots(run_.kernel, run_.gpu)); }

  const Evidence& run_;
  Waits waits_;
  Loads loads_;
};

}  // namespace

std::vector<Estimate> estimate_reliefs(const Evidence& run) {
  constexpr double kLeastSaved = 0.001;
  const Estimator estimator(run);
  std::vector<Estimate> all = estimator.of_latencies();
  for (const Stage stage : enum_values<Stage>()) {
    all.push_back(estimator.of_stage(stage));
  }
  all.insert(all.end(), {{Shortage::L1Capacity, estimator.l1_capacity()},
                         {Shortage::L2Capacity, estimator.l2_capacity()},
                         {Shortage::StoresInFlight, estimator.stores_in_flight()},
                         {Shortage::Occupancy, estimator.occupancy()},
                         {Shortage::SmallGrid, estimator.small_grid()}});
  const double active = share(run.active_cycles(), static_cast<double>(run.totals.cycles));
  for (Estimate& estimate : all) {
    estimate.saved *= active;
  }
  std::erase_if(all, [](const Estimate& each) { return each.saved < kLeastSaved; });
  all.push_back({Shortage::LaunchOverhead, kHalf * (1 - active)});
  std::ranges::stable_sort(all, std::greater(), &Estimate::saved);
  return all;
}

}  // namespace gpusim::bottleneck
