// What the model counts, as plain integers. Every counter is a sum, so the host threads each keep
// their own and the order in which they are added cannot change a result.
#pragma once

#include <cstdint>
#include <vector>

#include "base/enum_array.hpp"
#include "policy/choices.hpp"

namespace gpusim {

/// Counted for each static instruction. A kernel's figures are the sums of these.
enum class InstructionCount : std::uint8_t {
  Executions,
  ActiveLanes,
  WarpCycles,  ///< Cycles that warps spent issuing it or waiting because of it.
  RegisterConflicts,
  Requests,
  Sectors,
  IdealSectors,
  L1HitSectors,
  Wavefronts,
  IdealWavefronts,
  TagWavefronts,
  MergedLoadSectors,
  MergedStoreSectors,
  L2ReadSectors,
  L2ReadHitSectors,
  L2WriteSectors,
  L2AtomicSectors,
  DramLoadBytes,
};
template <>
inline constexpr auto kLastValue<InstructionCount> = InstructionCount::DramLoadBytes;

/// Counted for a launch as a whole.
enum class MachineCount : std::uint8_t {
  Blocks,
  Warps,
  EndedWarps,
  RegisterReads,
  RegisterReuseHits,
  InstructionCacheMisses,
  ConstantCacheMisses,
  SmTlbMisses,
  GpcTlbMisses,
  PageWalks,
  L2Requests,  ///< That the SMs sent.
  CrossbarRequestBytes,
  CrossbarReplyBytes,
  RemoteSectors,
  LinkSectors,
  LinkBytes,
  LinkInvalidations,
  L2FillBytes,
  L2WriteBackBytes,
  L2WrittenBytes,      ///< Sectors that writes and atomics changed in their home slice.
  L2OverwrittenBytes,  ///< Those that were dirty already.
  L2InheritedReadBytes,
  L2InheritedWriteBackBytes,
  DramReadBytes,
  DramWriteBytes,
  DramAccesses,
  DramRowHits,
  DramActivations,
  DramTurnarounds,
  L1BypassSectors,
  L1KeptStoreSectors,
  L1WriteBackSectors,
  L1PrefetchSectors,
  L1PrefetchUsefulSectors,
  L1PrefetchLateSectors,
  L1PrefetchDrops,
  L2BypassSectors,
  L2PrefetchSectors,
  L2PrefetchUsefulSectors,
  L2PrefetchLateSectors,
  L2PrefetchDrops,
  // The lines that reads brought in, of those that a RefetchMonitor watches, and its refetches.
  L1WatchedMisses,
  L1Refetches,
  L2WatchedMisses,
  L2Refetches,
  StoreCycles,  ///< For which stores held one of l1.stores.
  MissRequests,
  MissCycles,
  TmaCopies,
  TmaRequests,
  TmaLoadBytes,
  TmaStoreBytes,
  TmaReduceBytes,
  TmaPrefetchBytes,
  TmaMulticastBytes,
  TmaOutOfBoundsBytes,
  WgmmaProducts,
  WgmmaOperandBytes,
  MbarrierArrivals,
  MbarrierWaits,
  MbarrierBlockedWaits,
  Clusters,
  ClusterBytes,
};
template <>
inline constexpr auto kLastValue<MachineCount> = MachineCount::ClusterBytes;

/// Counted for each allocation.
enum class AllocationCount : std::uint8_t {
  ReadSectors,
  WriteSectors,
  DramReadBytes,
  DramWriteBytes,
};
template <>
inline constexpr auto kLastValue<AllocationCount> = AllocationCount::DramWriteBytes;

/// What a resident warp is doing in a cycle.
enum class Stall : std::uint8_t {
  Issuing,
  NotSelected,
  Arithmetic,
  UnitBusy,
  Branch,
  InstructionFetch,
  GlobalMemory,
  GlobalQueue,
  SharedMemory,
  SharedQueue,
  Constant,
  Texture,
  Barrier,
  Drain,
  PrimaryKernel,
  Tma,
  Mbarrier,
  Wgmma,
  Registers,
  ClusterBarrier,
  RemoteShared,
};
template <>
inline constexpr auto kLastValue<Stall> = Stall::RemoteShared;

/// Something with a peak rate. The GPU has many of most of them.
enum class Resource : std::uint8_t {
  BlockLaunch,
  Issue,
  RegisterBanks,
  IntegerUnit,
  FloatUnit,
  DoubleUnit,
  SpecialUnit,
  TensorUnit,
  DataPath,
  L1Tags,
  ConstantPath,
  TexturePath,
  CrossbarRequests,
  CrossbarReplies,
  GpcPorts,
  L2,
  L2Atomics,
  L2Link,
  Dram,
  Tma,
  ClusterNetwork,
  Translation,
};
template <>
inline constexpr auto kLastValue<Resource> = Resource::Translation;

/// The kinds of access that a kernel's metrics tell apart.
enum class AccessClass : std::uint8_t {
  None,
  GlobalLoad,
  GlobalStore,
  GlobalAtomic,
  AsyncCopy,
  Prefetch,
  LocalLoad,
  LocalStore,
  SharedLoad,
  SharedStore,
  SharedAtomic,
  Constant,
  Texture,
  Remote,
};
template <>
inline constexpr auto kLastValue<AccessClass> = AccessClass::Remote;

template <typename Key>
using Counts = EnumArray<Key, std::uint64_t>;

template <typename Key>
Counts<Key>& operator+=(Counts<Key>& sum, const Counts<Key>& more) {
  for (const Key key : enum_values<Key>()) {
    sum[key] += more[key];
  }
  return sum;
}

/// What policies count for themselves.
struct PolicyCounts {
  std::vector<std::uint64_t> values = std::vector<std::uint64_t>(policy::counter_count());

  PolicyCounts& operator+=(const PolicyCounts& more);
};

/// The counts of one launch.
struct Counters {
  std::vector<Counts<InstructionCount>> instructions;
  Counts<MachineCount> machine;
  Counts<Stall> stalls;
  PolicyCounts policies;
  /// The data that each partition sent to each other, in a row for each sender.
  std::vector<std::uint64_t> link_bytes;

  Counters& operator+=(const Counters& more);
};

/// How long the copies of one resource were busy, in SM cycles.
struct Usage {
  double total = 0;
  double busiest = 0;
  std::uint32_t copies = 0;

  void add(double busy_cycles);
  double mean() const { return copies == 0 ? 0 : total / copies; }
};

using ResourceUsage = EnumArray<Resource, Usage>;

}  // namespace gpusim
