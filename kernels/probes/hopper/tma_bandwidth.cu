// Steady streams of TMA loads, stores and reductions, from one SM to the whole GPU.

#include <algorithm>
#include <numeric>
#include <type_traits>

#include "families.cuh"
#include "hopper/tma.cuh"
#include "support/topology.cuh"

namespace probes {
namespace {

constexpr std::size_t kBufferBytes = 2048 * kMiB;
constexpr unsigned kCachedBytes = 64 * kKiB;  ///< Each SM's part, when all are to fit the L2.

struct Stream {
  SmGroup group = one_sm();
  unsigned footprint = 2 * kMiB;  ///< Of each SM.
  bool is_cached = true;
  bool is_common = false;  ///< Whether all SMs move the same tiles.
  unsigned depth = 4;      ///< Loads in flight for each warp.
  unsigned warps = 4;      ///< One warp's loop is too slow for small tiles.
};

Stream through_l2(const SmGroup& group) {
  return {group, group.sms.size() > 32 ? kCachedBytes : 4 * kCachedBytes};
}

Stream through_dram(const SmGroup& group) {
  const std::size_t footprint = (group.sms.size() > 32 ? 8 : 64) * kMiB;
  return {group, static_cast<unsigned>(footprint), false};
}

template <typename Copy>
__device__ unsigned stream_stores(const Copy& copy, Route route) {
  constexpr unsigned kPending = 7;
  Window window;
#pragma unroll 1
  for (unsigned round = 0; window.is_open(); ++round) {
    copy(copy.locate(route.tile(round)), slot(round, copy.bytes));
    commit_stores();
    wait_for_store_reads<kPending>();
    window.count_round();
  }
  wait_for_stores();
  return window.rounds();
}

template <typename Copy>
__global__ void stream(const __grid_constant__ Copy copy, const SmRanks ranks, unsigned sm_stride,
                       unsigned tiles_per_warp, unsigned depth, unsigned* rounds) {
  const int rank = __shfl_sync(~0U, ranks.mine(), 0);
  if (rank == SmRanks::kAbsent) {
    hold_sm();
    return;
  }
  fill_tiles();
  Mbarrier::set_up();
  const unsigned warp = warp_id();
  const Route route{rank * sm_stride + warp * tiles_per_warp, tiles_per_warp};
  if (elected()) {
    if constexpr (std::is_invocable_v<Copy, decltype(copy.locate(0)), unsigned>) {
      atomicAdd(rounds, stream_stores(copy, route));
    } else {
      atomicAdd(rounds, stream_loads(copy, route, depth, warp * depth));
    }
  }
}

template <typename Copy>
double bytes_per_cycle(const Buffer& buffer, const Tiling& tiling, const Stream& how) {
  const unsigned tiles_per_sm = how.footprint / tiling.bytes();
  const auto run = [&] {
    const DeviceArray<unsigned> rounds(1);
    Launch(stream<Copy>, {sm_count(), how.warps})(
        Copy(buffer, tiling), SmRanks(how.group), how.is_common ? 0 : tiles_per_sm,
        tiles_per_sm / how.warps, how.depth, rounds.data());
    return as_samples(rounds).front() * tiling.bytes() / Window::kCycles;
  };
  flush_l2();
  if (how.is_cached) {
    run();
  }
  return run();
}

/// Rows that lie apart, as those of a matrix's tile do.
Tiling matrix_tiling(unsigned row_bytes) {
  return {row_bytes, std::min(256U, 16 * kKiB / row_bytes), 2 * kKiB};
}

template <typename Copy>
void probe_shape(const char* probe, const char* kind, const Buffer& buffer, const Tiling& tiling) {
  Stream how;
  how.footprint = 512 * kKiB;
  report(probe,
         {{"kind", kind},
          {"row_bytes", tiling.row_bytes},
          {"pitch", std::max(tiling.pitch, tiling.row_bytes)},
          {"swizzle", tiling.swizzle},
          {"skew", tiling.skew},
          {"rows_outside", tiling.rows_outside}},
         bytes_per_cycle<Copy>(buffer, tiling, how), "bytes/cycle");
}

void probe_shapes(const Buffer& buffer) {
  const char* const loads = "tma.load_by_shape";
  for (const unsigned row_bytes : {16, 32, 64, 128, 256, 512}) {
    Tiling tiling = matrix_tiling(row_bytes);
    probe_shape<TiledLoad<2>>(loads, "2d", buffer, tiling);
    probe_shape<TiledLoad<2>>(loads, "2d", buffer, {row_bytes, tiling.rows});
    probe_shape<TiledStore<false>>("tma.store_by_shape", "2d", buffer, tiling);
    if (row_bytes >= 32 && row_bytes <= kLineBytes) {
      tiling.swizzle = row_bytes;
      probe_shape<TiledLoad<2>>(loads, "2d", buffer, tiling);
    }
  }
  for (const unsigned skew : {16, 32, 64}) {
    Tiling tiling = matrix_tiling(kLineBytes);
    tiling.skew = skew;
    probe_shape<TiledLoad<2>>(loads, "2d", buffer, tiling);
  }
  for (const unsigned rows_outside : {0, 64, 128}) {
    Tiling tiling = matrix_tiling(kLineBytes);
    tiling.rows_outside = rows_outside;
    probe_shape<TiledLoad<3>>(loads, "3d", buffer, tiling);
  }
  probe_shape<TiledLoad<5>>(loads, "5d", buffer, matrix_tiling(kLineBytes));
  probe_shape<BulkLoad>(loads, "bulk", buffer, packed_tiling(16 * kKiB));
}

template <typename Copy>
void probe_interval(const char* kind, const Buffer& buffer) {
  for (const unsigned bytes : {128, 1024}) {
    Stream how = through_l2(one_sm());
    how.warps = 16;
    how.depth = 8;
    report("tma.copy_interval", {{"kind", kind}, {"bytes", bytes}},
           bytes / bytes_per_cycle<Copy>(buffer, packed_tiling(bytes), how), "cycles");
  }
}

void probe_depth(const Buffer& buffer) {
  const Tiling tiling = packed_tiling(8 * kKiB);
  for (const SmGroup& group : {one_sm(), all_sms()}) {
    for (Stream how : {through_l2(group), through_dram(group)}) {
      for (const unsigned depth : {1, 2, 4, 8, 16, 32}) {
        how.warps = std::min(depth, 4U);
        how.depth = depth / how.warps;
        report("tma.load_by_depth",
               {{"group", group.name}, {"from", how.is_cached ? "l2" : "dram"}, {"kib", 8 * depth}},
               bytes_per_cycle<TiledLoad<2>>(buffer, tiling, how), "bytes/cycle");
      }
    }
  }
}

template <typename Copy>
void probe_group(const char* kind, const char* data, const Buffer& buffer, const Stream& how) {
  report("tma.stream",
         {{"kind", kind}, {"data", data}, {"group", how.group.name}, {"sms", how.group.sms.size()}},
         bytes_per_cycle<Copy>(buffer, packed_tiling(8 * kKiB), how), "bytes/cycle");
}

void probe_groups(const Buffer& buffer) {
  for (const SmGroup& group : telling_groups()) {
    probe_group<TiledLoad<2>>("load", "l2", buffer, through_l2(group));
    probe_group<TiledLoad<2>>("load", "common", buffer, {group, 2 * kMiB, true, true});
    probe_group<TiledStore<false>>("store", "l2", buffer, through_l2(group));
  }
  for (const SmGroup& group : {one_sm(), all_sms()}) {
    probe_group<TiledStore<false>>("store", "dram", buffer, through_dram(group));
    probe_group<BulkStore>("bulk_store", "l2", buffer, through_l2(group));
    probe_group<TiledStore<true>>("add_bf16", "l2", buffer, through_l2(group));
    probe_group<BulkFloatAdd>("add_f32", "l2", buffer, through_l2(group));
  }
}

/// A matrix's tiles from DRAM, taken along its rows, so that what is promoted is wanted next.
void probe_promotion(const Buffer& buffer) {
  for (const unsigned promotion : {0, 1, 2, 3}) {
    Tiling tiling = matrix_tiling(kLineBytes);
    tiling.promotion = static_cast<CUtensorMapL2promotion>(promotion);
    for (const SmGroup& group : {one_sm(), all_sms()}) {
      for (const unsigned depth : {1, 4}) {
        Stream how = through_dram(group);
        how.warps = 1;
        how.depth = depth;
        report("tma.load_by_promotion",
               {{"bytes", promotion == 0 ? 0 : kSectorBytes << promotion},
                {"group", group.name},
                {"kib", 16 * depth}},
               bytes_per_cycle<TiledLoad<2>>(buffer, tiling, how), "bytes/cycle");
      }
    }
  }
}

}  // namespace

void probe_tma_bandwidth() {
  const Buffer buffer(kBufferBytes);
  probe_shapes(buffer);
  probe_depth(buffer);
  probe_groups(buffer);
  probe_promotion(buffer);
  probe_interval<BulkLoad>("bulk", buffer);
  probe_interval<TiledLoad<2>>("2d", buffer);
  probe_interval<TiledLoad<3>>("3d", buffer);
  probe_interval<TiledLoad<4>>("4d", buffer);
  probe_interval<TiledLoad<5>>("5d", buffer);
  probe_interval<TiledStore<false>>("2d_store", buffer);
  probe_interval<Im2colLoad>("im2col", buffer);
  for (const unsigned row_bytes : {32, 128}) {
    probe_shape<Im2colLoad>("tma.load_by_shape", "im2col", buffer, {row_bytes, 128});
  }
}

}  // namespace probes
