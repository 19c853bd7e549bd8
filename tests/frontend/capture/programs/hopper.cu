// Small kernels that each use one of Hopper's asynchronous or cluster features. Build for sm_90a.
#include <cooperative_groups.h>
#include <cuda.h>

#include <cstdint>
#include <cstdio>

constexpr int kSide = 256;  // Of the matrix, in floats.
constexpr int kTileColumns = 32;
constexpr int kTileRows = 8;
constexpr int kTileBytes = kTileColumns * kTileRows * sizeof(float);
constexpr int kTiles = 12;

__constant__ CUtensorMap constant_map;
__device__ CUtensorMap variable_map;
__device__ __align__(128) float variable_data[kTileBytes / sizeof(float)];

struct __align__(1024) Stage {
  float tile[kTileBytes / sizeof(float)];
  std::uint64_t full;
};

__device__ unsigned shared(const void* pointer) {
  return __cvta_generic_to_shared(pointer);
}

__device__ unsigned in_block(const void* pointer, unsigned rank) {
  unsigned address = 0;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(shared(pointer)), "r"(rank));
  return address;
}

__device__ void init(std::uint64_t& barrier, unsigned count) {
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared(&barrier)), "r"(count));
    asm volatile("fence.proxy.async;");
  }
  __syncthreads();
}

__device__ void expect(std::uint64_t& barrier, unsigned bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared(&barrier)),
               "r"(bytes));
}

__device__ void wait(std::uint64_t& barrier, unsigned parity) {
  asm volatile(
      "{ .reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [%0], %1;"
      "@!done bra again; }" ::"r"(shared(&barrier)),
      "r"(parity)
      : "memory");
}

__device__ void load_tile(Stage& stage, const CUtensorMap* map, int x, int y) {
  expect(stage.full, kTileBytes);
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%3, %4}], [%2];" ::"r"(shared(stage.tile)),
      "l"(map), "r"(shared(&stage.full)), "r"(x), "r"(y));
}

__device__ void finish_stores() {
  asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
}

/// Each block loads two tiles of its own rows, and stores the second.
__device__ void move_tiles(const CUtensorMap* map) {
  __shared__ Stage stage;
  init(stage.full, 1);
  for (int trip = 0; trip < 2; ++trip) {
    if (threadIdx.x == 0) {
      load_tile(stage, map, trip * kTileColumns, blockIdx.x * kTileRows);
    }
    wait(stage.full, trip);
    __syncthreads();
  }
  if (threadIdx.x == 0) {
    asm volatile(
        "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%2, %3}], [%1];" ::"l"(map),
        "r"(shared(stage.tile)), "r"(128), "r"(blockIdx.x * kTileRows));
    finish_stores();
  }
}

extern "C" __global__ void map_in_parameter(const __grid_constant__ CUtensorMap map) {
  move_tiles(&map);
}

extern "C" __global__ void map_in_constant() {
  move_tiles(&constant_map);
}

extern "C" __global__ void map_in_variable() {
  move_tiles(&variable_map);
}

extern "C" __global__ void map_in_global(const CUtensorMap* maps) {
  move_tiles(maps + blockIdx.x);
}

/// Points one map at each of two matrices in turn.
extern "C" __global__ void map_changed(CUtensorMap* map, float* matrices) {
  __shared__ Stage stage;
  __shared__ CUtensorMap draft;
  init(stage.full, 1);
  reinterpret_cast<int*>(&draft)[threadIdx.x] = reinterpret_cast<int*>(map)[threadIdx.x];
#pragma unroll 1
  for (int trip = 0; trip < 2; ++trip) {
    __syncwarp();
    if (threadIdx.x == 0) {
      asm volatile("tensormap.replace.tile.global_address.shared::cta.b1024.b64 [%0], %1;" ::"r"(
                       shared(&draft)),
                   "l"(matrices + trip * kSide * kSide)
                   : "memory");
    }
    __syncwarp();
    asm volatile(
        "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned"
        " [%0], [%1], 128; fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(map),
        "r"(shared(&draft))
        : "memory");
    if (threadIdx.x == 0) {
      load_tile(stage, map, 0, 0);
    }
    wait(stage.full, trip);
  }
}

/// A persistent kernel, whose blocks take their next tile from a counter.
extern "C" __global__ void tile_queue(const __grid_constant__ CUtensorMap map, int* next) {
  __shared__ Stage stage;
  init(stage.full, 1);
  if (threadIdx.x == 0) {
    for (int trip = 0, tile; (tile = atomicAdd(next, 1)) < kTiles; ++trip) {
      load_tile(stage, &map, 0, tile * kTileRows);
      wait(stage.full, trip % 2);
    }
  }
}

extern "C" __global__ void bulk(float* out) {
  constexpr std::uint64_t kEvictFirst = 0x12f0000000000000;
  __shared__ Stage stage;
  init(stage.full, 1);
  if (threadIdx.x == 0) {
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], 256;" ::"l"(out));
    expect(stage.full, kTileBytes);
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.L2::cache_hint"
        " [%0], [%1], %3, [%2], %4;" ::"r"(shared(stage.tile)),
        "l"(variable_data), "r"(shared(&stage.full)), "r"(kTileBytes), "l"(kEvictFirst));
    wait(stage.full, 0);
    asm volatile(
        "cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f32 [%0], [%1], 512;" ::"l"(out),
        "r"(shared(stage.tile)));
    finish_stores();
  }
}

extern "C" __global__ void arrive_after_copies(const float* in) {
  __shared__ Stage stage;
  init(stage.full, blockDim.x);
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(shared(stage.tile + threadIdx.x)),
               "l"(in + threadIdx.x));
  asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(shared(&stage.full)));
  wait(stage.full, 0);
}

/// Waits by the token that its arrival returned, as cuda::barrier does.
extern "C" __global__ void wait_by_token(float* out) {
  __shared__ std::uint64_t barrier;
  init(barrier, blockDim.x);
#pragma unroll 1
  for (int trip = 0; trip < 3; ++trip) {
    asm volatile(
        "{ .reg .pred done; .reg .b64 token; mbarrier.arrive.shared.b64 token, [%0];"
        "again: mbarrier.try_wait.shared.b64 done, [%0], token; @!done bra again; }" ::"r"(
            shared(&barrier))
        : "memory");
    out[threadIdx.x] = trip;
  }
}

/// Rank 0 loads a tile for both blocks. Each then sends to the other in every way that there is.
extern "C" __global__ void __cluster_dims__(2)
    exchange(const __grid_constant__ CUtensorMap map, float* out) {
  __shared__ Stage stage;
  __shared__ int words[64];
  const auto cluster = cooperative_groups::this_cluster();
  const unsigned other = cluster.block_rank() ^ 1;
  init(stage.full, 1);
  cluster.sync();
  if (threadIdx.x == 0) {
    expect(stage.full, kTileBytes);
    if (other == 1) {
      asm volatile(
          "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
          ".multicast::cluster [%0], [%1, {%3, %3}], [%2], %4;" ::"r"(shared(stage.tile)),
          "l"(&map), "r"(shared(&stage.full)), "r"(0), "h"(std::uint16_t{3}));
    }
  }
  wait(stage.full, 0);
  cluster.sync();
  const unsigned word = in_block(words + threadIdx.x, other);
  const unsigned full = in_block(&stage.full, other);
  asm volatile(
      "st.async.shared::cluster.mbarrier::complete_tx::bytes.u32 [%0], %0, [%1];" ::"r"(word),
      "r"(full));
  asm volatile(
      "red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32"
      " [%0], %0, [%1];" ::"r"(word + 128),
      "r"(full));
  if (threadIdx.x == 0) {
    asm volatile(
        "cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes"
        " [%0], [%1], 64, [%2];" ::"r"(in_block(stage.tile + 64, other)),
        "r"(shared(stage.tile)), "r"(full));
    asm volatile("mbarrier.arrive.expect_tx.shared::cluster.b64 _, [%0], 320;" ::"r"(full));
  }
  wait(stage.full, 1);
  cluster.sync();
  int* const remote = cluster.map_shared_rank(words, other);
  remote[32 + threadIdx.x] = atomicAdd(remote + threadIdx.x, 1);
  out[threadIdx.x] = cluster.map_shared_rank(stage.tile, threadIdx.x % 2)[threadIdx.x];
  cluster.sync();
}

extern "C" __global__ void product(float* out) {
  __shared__ __align__(1024) std::uint16_t matrices[8192];
  matrices[threadIdx.x] = 0;
  __syncthreads();
  constexpr std::uint64_t kSwizzled = std::uint64_t{1} << 62 | std::uint64_t{64} << 32;
  const std::uint64_t a = kSwizzled | (shared(matrices) & 0x3ffff) >> 4;
  float sums[4] = {};
  asm volatile("wgmma.fence.sync.aligned;");
  for (int step = 0; step < 2; ++step) {
    asm volatile(
        "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %5, 1, 1, 1, 0, 0;"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "l"(a + 2 * step), "l"(a + 512 + 2 * step));
  }
  asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
               : "+f"(sums[0])::"memory");
  out[threadIdx.x] = sums[0];
}

extern "C" __global__ void greet(float* out) {
  if (threadIdx.x == 0) {
    printf("hello from block %d\n", blockIdx.x);
  }
  out[threadIdx.x] = 1;
}

/// Lane 0 loads tiles and the other lanes of its warp use them, each side waiting for the other.
extern "C" __global__ void divided_warp(const __grid_constant__ CUtensorMap map, float* out) {
  __shared__ Stage stage;
  __shared__ std::uint64_t empty;
  init(stage.full, 1);
  init(empty, 31);
  if (threadIdx.x == 0) {
#pragma unroll 1
    for (int trip = 0; trip < 3; ++trip) {
      load_tile(stage, &map, 0, trip * kTileRows);
      wait(empty, trip % 2);
    }
    return;
  }
#pragma unroll 1
  for (int trip = 0; trip < 3; ++trip) {
    wait(stage.full, trip % 2);
    out[threadIdx.x] = stage.tile[threadIdx.x];
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(shared(&empty)) : "memory");
  }
}

/// Looks at the barrier before it has asked for the tile, which must fail.
extern "C" __global__ void early_look(const __grid_constant__ CUtensorMap map) {
  __shared__ Stage stage;
  init(stage.full, 1);
  unsigned done = 0;
  asm volatile(
      "{ .reg .pred done; mbarrier.test_wait.parity.shared.b64 done, [%1], 0;"
      "selp.u32 %0, 1, 0, done; }"
      : "=r"(done)
      : "r"(shared(&stage.full))
      : "memory");
  load_tile(stage, &map, 0, 0);
  if (done == 0) {
    wait(stage.full, 0);
  }
}

/// Reads each tile's row through a generic pointer: into global memory, then into each block of the
/// cluster.
extern "C" __global__ void __cluster_dims__(2)
    generic_rows(const __grid_constant__ CUtensorMap map, const int* global_row) {
  __shared__ Stage stage;
  __shared__ int row;
  const auto cluster = cooperative_groups::this_cluster();
  row = 100 + blockIdx.x;
  init(stage.full, 1);
  cluster.sync();
#pragma unroll 1
  for (int trip = 0; trip < 3; ++trip) {
    const int* const source = trip == 0 ? global_row : cluster.map_shared_rank(&row, trip - 1);
    load_tile(stage, &map, 0, *source);
    wait(stage.full, trip % 2);
  }
  cluster.sync();
}

CUtensorMap map_of(float* matrix) {
  decltype(cuTensorMapEncodeTiled)* encode = nullptr;
  cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", reinterpret_cast<void**>(&encode),
                                   12000, cudaEnableDefault);
  const cuuint64_t sizes[] = {kSide, kSide};
  const cuuint64_t strides[] = {kSide * sizeof(float)};
  const cuuint32_t box[] = {kTileColumns, kTileRows};
  const cuuint32_t steps[] = {1, 1};
  CUtensorMap map;
  encode(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, matrix, sizes, strides, box, steps,
         CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
         CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

int main() {
  float* matrices = nullptr;
  CUtensorMap* device_maps = nullptr;
  int* counter = nullptr;
  cudaMalloc(&matrices, 2 * kSide * kSide * sizeof(float));
  cudaMalloc(&device_maps, 2 * sizeof(CUtensorMap));
  cudaMalloc(&counter, sizeof(int));
  cudaMemset(counter, 0, sizeof(int));
  const CUtensorMap maps[] = {map_of(matrices), map_of(matrices + kSide * kSide)};
  cudaMemcpy(device_maps, maps, sizeof maps, cudaMemcpyHostToDevice);
  cudaMemcpyToSymbol(constant_map, maps, sizeof(CUtensorMap));
  cudaMemcpyToSymbol(variable_map, maps + 1, sizeof(CUtensorMap));

  map_in_parameter<<<2, 64>>>(maps[0]);
  map_in_constant<<<2, 32>>>();
  map_in_variable<<<2, 32>>>();
  map_in_global<<<2, 32>>>(device_maps);
  map_changed<<<1, 32>>>(device_maps, matrices);
  tile_queue<<<4, 32>>>(maps[0], counter);
  bulk<<<1, 32>>>(matrices);
  arrive_after_copies<<<1, 64>>>(matrices);
  wait_by_token<<<1, 64>>>(matrices);
  exchange<<<4, 32>>>(maps[0], matrices);
  product<<<1, 128>>>(matrices);
  greet<<<2, 32>>>(matrices);
  divided_warp<<<1, 32>>>(maps[0], matrices);
  early_look<<<1, 1>>>(maps[0]);
  generic_rows<<<2, 1>>>(maps[0], counter);
  const cudaError_t status = cudaDeviceSynchronize();
  std::printf("%s\n", cudaGetErrorString(status));
  return status == cudaSuccess ? 0 : 1;
}
