#include "device/bottleneck/loads.hpp"

#include <cmath>

namespace gpusim::bottleneck {
namespace {

struct Membership {
  Stage stage = Stage::Schedulers;
  /// The use at which it saturates. DRAM loses cycles to refresh and to turning its bus round, and
  /// the busiest of many slices or links overstates them all.
  double sustained = 1;
};

Membership membership_of(Resource resource) {
  switch (resource) {
    case Resource::Issue:
    case Resource::RegisterBanks:
    case Resource::IntegerUnit:
    case Resource::FloatUnit:
    case Resource::DoubleUnit:
    case Resource::SpecialUnit:
      break;
    case Resource::TensorUnit:
      return {Stage::Tensor};
    case Resource::DataPath:
    case Resource::L1Tags:
      return {Stage::L1};
    case Resource::ConstantPath:
      return {Stage::Constant};
    case Resource::TexturePath:
      return {Stage::Texture};
    case Resource::Tma:
      return {Stage::Tma};
    case Resource::CrossbarRequests:
    case Resource::CrossbarReplies:
      return {Stage::SmPorts};
    case Resource::GpcPorts:
      return {Stage::GpcPorts, 1.05};
    case Resource::Translation:
      return {Stage::Translation};
    case Resource::L2:
      return {Stage::L2, 1.05};
    case Resource::L2Atomics:
      return {Stage::Atomics};
    case Resource::L2Link:
      return {Stage::Link, 1.05};
    case Resource::Dram:
      return {Stage::Dram, 0.85};
    case Resource::ClusterNetwork:
      return {Stage::Network};
    case Resource::BlockLaunch:
      return {Stage::BlockLaunch};
  }
  return {Stage::Schedulers, 0.95};
}

/// A register bank conflict takes an issue cycle. That loss is the banks' doing if they cause
/// much of it.
double use_of(Resource resource, const Evidence& run) {
  constexpr double kManyConflicts = 0.25;
  const double conflicts = run.count(InstructionCount::RegisterConflicts) /
                           std::max(1.0, run.count(InstructionCount::Executions));
  const Resource blamed = conflicts >= kManyConflicts ? Resource::RegisterBanks : Resource::Issue;
  return std::max(run.busiest(resource),
                  resource == blamed ? run.busiest(Resource::Issue) * (1 + conflicts) : 0);
}

double headroom_at(double load) {
  constexpr double kSteepness = 2.8;
  constexpr double kMostLoad = 0.97;  // So that two saturated stages still rank above the rest.
  return 1 - std::pow(std::min(load, kMostLoad), kSteepness);
}

}  // namespace

Loads::Loads(const Evidence& run, const Waits& waits) {
  for (const Resource resource : enum_values<Resource>()) {
    const auto [stage, sustained] = membership_of(resource);
    if (const double load = share(use_of(resource, run), sustained); load > loads_[stage].share) {
      loads_[stage] = {resource, load};
    }
  }
  set_atomics_apart(run);
  // Misses that queue show a stage to be saturated below its peak, as DRAM is by scattered reads.
  constexpr double kLeastLoadThatQueues = 0.4;
  if (double& busiest = loads_[busiest_of(kToMemory)].share; busiest > kLeastLoadThatQueues) {
    busiest = std::max(busiest, waits.memory - waits.wires);
  }
  for (Load& load : loads_.values) {
    load.headroom = headroom_at(load.share);
  }
}

/// Atomics on a few addresses load one slice and its link, whichever of those they saturate first.
/// Spreading them would relieve both, and leave the load that the other slices have.
void Loads::set_atomics_apart(const Evidence& run) {
  constexpr double kMostEvenness = 0.4;
  constexpr double kLeastShareOfSlice = 0.5;
  const ResourceUsage& usage = run.totals.usage;
  const Usage& atomics = usage[Resource::L2Atomics];
  if (atomics.mean() >= kMostEvenness * atomics.busiest ||
      atomics.busiest < kLeastShareOfSlice * usage[Resource::L2].busiest) {
    loads_[Stage::Atomics].share = 0;
    return;
  }
  for (const Stage stage : {Stage::L2, Stage::Link, Stage::Dram}) {
    if (stage == Stage::Dram && run.gpu.l2.enabled) {
      continue;  // Only with no L2 does each atomic go on to one channel.
    }
    const Resource resource = busiest_in(stage);
    loads_[Stage::Atomics].share = std::max(loads_[Stage::Atomics].share, run.busiest(resource));
    loads_[stage].share = share(usage[resource].mean(), run.active_cycles());
  }
}

Stage Loads::busiest_of(Stages stages) const {
  return std::ranges::max(enum_values<Stage>(), {}, [&](Stage stage) {
    return stages.holds(stage) ? loads_[stage].share : -1;
  });
}

double Loads::headroom(std::optional<Stages> relieved) const {
  double room = 1;
  for (const Stage stage : enum_values<Stage>()) {
    room *= relieved && relieved->holds(stage) ? 1 : loads_[stage].headroom;
  }
  return room;
}

}  // namespace gpusim::bottleneck
