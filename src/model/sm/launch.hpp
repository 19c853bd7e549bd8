// A kernel's launch as the SMs see it, and the messages between them and the block scheduler.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "interconnect/account.hpp"
#include "sim/time.hpp"
#include "sm/block_log.hpp"
#include "sm/cluster_barrier.hpp"
#include "sm/decoded_kernel.hpp"
#include "trace/kernel_reader.hpp"

namespace gpusim {

struct Launch;

/// What one SM keeps for one launch.
struct alignas(kHostLineBytes) Residency {
  const Launch* launch = nullptr;  ///< Null until the SM gets a block of it.
  const Decoded* code = nullptr;
  Account* account = nullptr;
  BlockReader* reader = nullptr;
  // Copies of the launch's, so that an instruction needs no more of the host's cache than this.
  std::uint32_t serial = 0;
  std::uint32_t code_number = 0;
  LaunchId id = 0;

  std::uint32_t unacknowledged = 0;  ///< Writes on their way to the L2.
  bool writes_awaited = false;       ///< The block scheduler has been told of them.
  Cycle writes_done = 0;             ///< When the acknowledged ones will all be on their way home.
  bool primary_ended = false;
  std::optional<BlockLog> block_log;

  /// Reference cycles that the SM's clock had skipped before its first block, and has since.
  Cycle skipped_before = 0;
  Cycle skipped_cycles = 0;

  Cycle maps_prefetched = kNever;               ///< When a warp first prefetched a tensor map.
  std::map<std::uint32_t, Cycle> maps_fetched;  ///< When the TMA has each map that has been used.
};

struct Launch {
  Launch(const KernelReader& reader, const GpuConfig& gpu, std::uint32_t groups)
      : kernel(reader),
        code(reader.code(), gpu),
        warps_per_block(gpusim::warps_per_block(reader.info())),
        is_async(in_clusters() || code.has_async_routes()),
        has_cluster_barrier(code.has_route(Route::ClusterWait)),
        uses_tensor_cores(code.has_route(Route::Tensor) || code.has_route(Route::Wgmma)),
        share_of_sms(std::min(1.0, static_cast<double>(reader.block_count()) / gpu.sm.count)),
        readers(groups, BlockReader(reader)),
        sms(gpu.sm.count) {}

  bool in_clusters() const { return kernel.info().cluster.volume() > 1; }

  KernelReader kernel;
  DecodedKernel code;
  unsigned warps_per_block;
  bool is_async;  ///< It uses clusters or Hopper's asynchronous units.
  bool has_cluster_barrier;
  bool uses_tensor_cores;
  double share_of_sms;  ///< That it has blocks for.
  LaunchId id = 0;
  /// Counts the kernels launched. It keeps apart their constants, which no two launches share.
  std::uint32_t serial = 0;
  /// Is the same for launches of the same kernel, which find each other's code in the caches.
  std::uint32_t code_number = 0;
  bool queued = false;         ///< It follows other work on the SMs, and pays a gap for its launch.
  bool has_dependent = false;  ///< A programmatic dependent waits for its blocks' triggers.

  std::vector<BlockReader> readers;  ///< One for each group of parts.
  std::vector<Residency> sms;        ///< Each is used only by its SM.
};

/// The kernels that are under way, by id.
using LaunchTable = std::array<Launch*, kLaunchIds>;

/// From the block scheduler to an SM.
struct SmCommand {
  enum class Kind : std::uint8_t {
    StartBlock,
    Resume,      ///< The launch's primary has ended.
    Invalidate,  ///< Another kernel has started, somewhere.
  };

  std::uint64_t ordinal = 0;    ///< Which of the kernel's recorded blocks.
  std::uint32_t carve_out = 0;  ///< The bytes of the SM's storage that are shared memory.
  LaunchId launch = 0;
  Kind kind = Kind::StartBlock;
  bool primary_ended = true;  ///< The kernel that it depends on programmatically, if any.
  const ClusterPlacement* cluster = nullptr;
  std::uint8_t rank = 0;  ///< The block's, in that cluster.
};

/// From an SM to the block scheduler: a block's resources are free.
struct BlockEnd {
  std::uint16_t sm = 0;
  LaunchId launch = 0;
  bool writes_remain = false;  ///< A WritesDone will follow.
  std::uint16_t warps = 0;     ///< Those for which no WarpExited was sent.
};

/// From an SM to the block scheduler.
struct SmNotice {
  enum class Kind : std::uint8_t {
    WritesDone,  ///< The L2 has acknowledged the SM's writes for the launch.
    Triggered,   ///< Every warp of a block has let the dependent kernel start, or has exited.
    WarpExited,  ///< A warp has freed its slot and registers, and its block goes on.
  };

  Kind kind = Kind::WritesDone;
  LaunchId launch = 0;
  std::uint16_t sm = 0;
};

}  // namespace gpusim
