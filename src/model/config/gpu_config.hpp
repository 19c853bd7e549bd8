#pragma once

#include <cmath>
#include <cstdint>

#include "config/dram_config.hpp"
#include "config/energy_config.hpp"
#include "policy/choices.hpp"

namespace gpusim {

/// rules/coalescing.hpp and rules/banks.hpp state these rules.
enum class Coalescing : std::uint8_t { Sectors, Lines, Strict };
enum class ConflictRule : std::uint8_t { Warp, HalfWarp };

/// How closely kernels that are queued beforehand follow each other, in streams or in a graph.
struct QueuedLaunchConfig {
  std::uint64_t gap = 0;
  std::uint64_t interval = 0;
  std::uint64_t trigger_gap = 0;
  std::uint64_t wait_gap = 0;
};

struct LaunchConfig {
  std::uint32_t overhead = 0;
  QueuedLaunchConfig stream;
  QueuedLaunchConfig graph;
  std::uint64_t event_gap = 0;
  std::uint32_t queued_access_latency = 0;
  std::uint32_t concurrent_kernels = 0;
  std::uint32_t priorities = 0;
  std::uint32_t latency = 0;
  double start_interval = 0;
  double retire_interval = 0;
  double warp_interval = 0;
  bool warp_release = false;
};

/// How the SMs' clock falls while their tensor cores work.
struct TensorClockConfig {
  double drop = 0;
  double load_drop = 0;
  std::uint32_t settling = 0;
  std::uint32_t hold = 0;
};

struct SmConfig {
  std::uint32_t count = 0;
  std::uint64_t clock = 0;
  std::uint32_t architecture = 0;
  std::uint32_t schedulers = 0;
  std::uint32_t max_warps = 0;
  std::uint32_t max_blocks = 0;
  bool stall_counts = false;
  std::uint32_t control_stall = 0;
  std::uint32_t guard_latency = 0;
  std::uint32_t branch_latency = 0;
  std::uint32_t reconverge_latency = 0;
  std::uint32_t barrier_latency = 0;
  std::uint32_t barrier_interval = 0;
  std::uint32_t fence_latency = 0;
  std::uint32_t fence_tail = 0;
  std::uint32_t fence_window = 0;
  TensorClockConfig tensor_clock;
};

struct RegistersConfig {
  std::uint32_t count = 0;
  std::uint32_t granularity = 0;
  std::uint32_t banks = 0;
  std::uint32_t read_ports = 0;
  std::uint32_t read_window = 0;
  bool reuse_cache = false;
  bool perfect = false;
};

struct UnitConfig {
  std::uint32_t latency = 0;
  double interval = 0;
};

struct UnitsConfig {
  UnitConfig integer;
  UnitConfig multiply;
  UnitConfig wide_multiply;
  UnitConfig fp32;
  UnitConfig fp16;
  UnitConfig fp64;
  UnitConfig special;
  UnitConfig tensor;
  UnitConfig uniform;
  UnitConfig system;
};

/// A cache of code or of constants, with a larger one behind it.
struct ReadOnlyCacheConfig {
  std::uint64_t size = 0;
  std::uint64_t outer_size = 0;
  std::uint64_t line_size = 0;
  std::uint32_t ways = 0;
  std::uint32_t outer_latency = 0;
  std::uint32_t miss_latency = 0;
  std::uint32_t miss_interval = 0;
  std::uint64_t fill_size = 0;
  std::uint32_t prefetch = 0;
  bool enabled = true;
  bool perfect = false;
};

struct ConstantConfig {
  ReadOnlyCacheConfig cache;
  std::uint32_t latency = 0;
  std::uint32_t replay_latency = 0;
  std::uint32_t interval = 0;
};

struct TextureConfig {
  std::uint32_t latency = 0;
  std::uint32_t interval = 0;
  std::uint32_t sample_interval = 0;
  bool own_cache = false;
};

struct LoadStoreConfig {
  Coalescing coalescing = Coalescing::Sectors;
  std::uint32_t queue = 0;
  std::uint32_t loads = 0;
  std::uint32_t data_queue = 0;
  std::uint32_t data_width = 1;
  std::uint32_t store_interval = 0;
  std::uint32_t operand_interval = 0;
  std::uint32_t operand_latency = 0;
  std::uint32_t conflict_latency = 0;
  std::uint32_t first_access_latency = 0;
};

struct SharedConfig {
  std::uint64_t size = 0;
  std::uint64_t reserved = 0;
  std::uint64_t granularity = 0;
  std::uint64_t carve_out = 0;
  std::uint64_t least_carve_out = 0;
  std::uint64_t carve_out_step = 0;
  std::uint64_t carve_out_offset = 0;
  std::uint32_t banks = 0;
  ConflictRule conflict_rule = ConflictRule::Warp;
  std::uint32_t latency = 0;
  std::uint32_t shuffle_latency = 0;
  bool perfect = false;
};

struct L1Config {
  bool enabled = false;
  std::uint64_t size = 0;
  std::uint64_t reserved = 0;
  std::uint32_t ways = 0;
  std::uint32_t tag_banks = 0;
  std::uint32_t latency = 0;
  std::uint32_t mshrs = 0;
  std::uint32_t stores = 0;
  std::uint32_t request_queue = 0;
  std::uint32_t merge_window = 0;
  bool write_allocate = false;
  std::uint32_t prefetch_queue = 0;
  std::uint32_t prefetch_filter = 0;
  bool perfect = false;
};

struct TlbLevelConfig {
  std::uint32_t entries = 0;
  std::uint32_t pages = 0;
  std::uint32_t latency = 0;
};

struct TlbConfig {
  std::uint64_t page_size = 0;
  TlbLevelConfig l1;
  TlbLevelConfig l2;
  TlbLevelConfig l3;
  double l2_lookups = 0;
  std::uint32_t walk_latency = 0;
  std::uint32_t walkers = 0;
  bool perfect = false;
};

struct CrossbarConfig {
  std::uint32_t latency = 0;
  std::uint32_t sm_spread = 0;
  std::uint32_t slice_spread = 0;
  double request_bandwidth = 0;
  double reply_bandwidth = 0;
  std::uint32_t gpcs = 0;
  double gpc_bandwidth = 0;
  std::uint32_t multicast = 0;
  std::uint32_t multicast_window = 0;
  std::uint32_t multicast_entries = 0;
  double header_cycles = 0;
  bool perfect = false;
};

/// How more than two partitions are joined. interconnect/link_router.hpp describes each.
enum class LinkTopology : std::uint8_t { Switch, Ring };

constexpr std::uint32_t kMostPartitions = 16;

struct L2Config {
  bool enabled = false;
  std::uint64_t size = 0;
  std::uint64_t clock = 0;
  std::uint32_t slices = 0;
  std::uint32_t partitions = 0;
  std::uint32_t ways = 0;
  double dirty_share = 0;
  double partial_share = 0;
  double host_share = 0;
  double persisting_share = 0;
  std::uint64_t replay_dirty = 0;
  std::uint64_t interleave = 0;
  std::uint64_t pair_interleave = 0;
  std::uint64_t partition_interleave = 0;
  std::uint64_t placement_size = 0;
  std::uint64_t fetch_size = 0;
  std::uint32_t latency = 0;
  double read_bandwidth = 0;
  double write_bandwidth = 0;
  double integer_atomic_latency = 0;
  double float_atomic_latency = 0;
  double partial_atomic_interval = 0;
  std::uint32_t data_queue = 0;
  std::uint32_t mshrs = 0;
  std::uint32_t write_backs = 0;
  double write_back_interval = 0;
  std::uint32_t link_latency = 0;
  double link_bandwidth = 0;
  std::uint32_t link_requests = 0;
  LinkTopology link_topology = LinkTopology::Switch;
  std::uint32_t ordered_reads = 0;
  bool perfect = false;
};

/// How many ways of each set the host's copies may take.
inline std::uint32_t host_ways(const L2Config& l2) {
  return static_cast<std::uint32_t>(std::ceil(l2.ways * l2.host_share));
}

inline std::uint32_t partition_pairs(const L2Config& l2) {
  return l2.partitions * l2.partitions;
}

/// One direction of the link to the host.
struct HostLinkConfig {
  std::uint64_t latency = 0;
  std::uint64_t queued_latency = 0;
  std::uint64_t bandwidth = 0;
  std::uint64_t pageable_latency = 0;
  std::uint64_t pageable_bandwidth = 0;
};

/// A copy or a memset that stays within the GPU.
struct DeviceCopyConfig {
  std::uint64_t latency = 0;
  std::uint64_t queued_latency = 0;
  double dram_share = 0;
};

struct CopyConfig {
  std::uint32_t engines = 0;
  std::uint64_t hand_over_latency = 0;
  HostLinkConfig to_device;
  HostLinkConfig to_host;
  std::uint64_t duplex_bandwidth = 0;
  DeviceCopyConfig on_device;
  DeviceCopyConfig memset;
  std::uint64_t in_flight = 0;
};

struct UnifiedConfig {
  std::uint64_t page_size = 0;
  std::uint64_t fault_latency = 0;
  std::uint32_t fault_batch = 0;
};

struct TmaConfig {
  std::uint32_t issue_latency = 0;
  std::uint32_t queue = 0;
  std::uint32_t latency = 0;
  std::uint32_t map_latency = 0;
  double copy_interval = 0;
  double request_interval = 0;
  std::uint32_t requests = 0;
  double bandwidth = 0;
  std::uint32_t store_latency = 0;
  std::uint32_t fence_latency = 0;
};

struct MbarrierConfig {
  std::uint32_t latency = 0;
  std::uint32_t wake_latency = 0;
  std::uint32_t interval = 0;
};

struct WgmmaConfig {
  double interval = 0;
  std::uint32_t least_cycles = 0;
  std::uint32_t latency = 0;
  std::uint32_t queue = 0;
  double shared_bandwidth = 0;
  double alu_slowdown = 0;
  std::uint32_t sync_latency = 0;
  std::uint32_t resize_latency = 0;
};

/// Thread block clusters, and the network between their SMs.
struct ClusterConfig {
  std::uint32_t latency = 0;
  std::uint32_t load_latency = 0;
  double bandwidth = 0;
  double switch_bandwidth = 0;
  std::uint32_t requests = 0;
  std::uint32_t barrier_latency = 0;
  std::uint32_t start_latency = 0;
  std::uint32_t max_blocks = 0;
  std::uint32_t lone_sms = 0;
};

/// The checked values of a config, as the model reads them. The table of keys describes each field.
/// Sizes are in bytes, clocks in hertz, durations in picoseconds and copies' rates in bytes a
/// second.
struct GpuConfig {
  LaunchConfig launch;
  SmConfig sm;
  RegistersConfig registers;
  UnitsConfig units;
  ReadOnlyCacheConfig instruction_cache;
  ConstantConfig constant;
  TextureConfig texture;
  LoadStoreConfig load_store;
  SharedConfig shared;
  L1Config l1;
  TlbConfig tlb;
  CrossbarConfig crossbar;
  L2Config l2;
  DramConfig dram;
  policy::Choices policies;
  CopyConfig copy;
  UnifiedConfig unified;
  TmaConfig tma;
  MbarrierConfig mbarrier;
  WgmmaConfig wgmma;
  ClusterConfig cluster;
  EnergyConfig energy;
};

}  // namespace gpusim
