// Hopper's barriers and clusters as libcu++ and cooperative groups use them, and mistakes with
// them.
#include <cooperative_groups.h>
#include <cuda.h>

#include <cuda/barrier>
#include <cuda/pipeline>

#include "check.h"

#pragma nv_diag_suppress static_var_with_dynamic_init

namespace cg = cooperative_groups;
using Barrier = cuda::barrier<cuda::thread_scope_block>;

constexpr int kThreads = 96;
constexpr int kSteps = 5;

alignas(16) __device__ int numbers[kSteps * kThreads];
__device__ int total;

__global__ void count_up() {
  for (int each = 0; each < kSteps * kThreads; ++each) {
    numbers[each] = each;
  }
  total = 0;
}

static int total_after() {
  int sum = -1;
  OK(cudaGetLastError());
  OK(cudaMemcpyFromSymbol(&sum, total, sizeof sum));
  return sum;
}
constexpr int kSum = kSteps * kThreads * (kSteps * kThreads - 1) / 2;

__device__ void start(Barrier& barrier, int arrivals) {
  if (threadIdx.x == 0) {
    init(&barrier, arrivals);
  }
  __syncthreads();
}

/// Aligned sizes make these bulk copies.
__global__ void copies_at_barrier() {
  __shared__ Barrier barrier;
  __shared__ alignas(16) int staged[kThreads];
  start(barrier, kThreads);
  for (int step = 0; step < kSteps; ++step) {
    cuda::memcpy_async(cg::this_thread_block(), staged, numbers + step * kThreads,
                       cuda::aligned_size_t<16>(sizeof staged), barrier);
    barrier.arrive_and_wait();
    atomicAdd(&total, staged[kThreads - 1 - threadIdx.x]);
    barrier.arrive_and_wait();
  }
}

CASE(barrier) {
  count_up<<<1, 1>>>();
  copies_at_barrier<<<2, kThreads>>>();
  EQUAL(total_after(), 2 * kSum);
}

__global__ void copies_in_pipeline() {
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  __shared__ int staged[2][kThreads];
  auto pipeline = cuda::make_pipeline(cg::this_thread_block(), &state);
  for (int step = 0, fetched = 0; step < kSteps; ++step) {
    for (; fetched < kSteps && fetched < step + 2; ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(&staged[fetched % 2][threadIdx.x],
                         &numbers[fetched * kThreads + threadIdx.x], sizeof(int), pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    atomicAdd(&total, staged[step % 2][kThreads - 1 - threadIdx.x]);
    pipeline.consumer_release();
  }
}

CASE(pipeline) {
  count_up<<<1, 1>>>();
  copies_in_pipeline<<<1, kThreads>>>();
  EQUAL(total_after(), kSum);
}

/// The two halves of a warp hand a value over, and so do two warps. One wait runs out of time.
__global__ void hands_over() {
  __shared__ Barrier barrier;
  __shared__ Barrier never;
  __shared__ int value;
  start(barrier, 64);
  start(never, 2);
  if (threadIdx.x == 63) {
    value = never.try_wait_for(never.arrive(), cuda::std::chrono::microseconds(20)) ? 0 : 7;
    (void)barrier.arrive();
  } else {
    barrier.arrive_and_wait();
    atomicAdd(&total, value);
  }
}

CASE(handover) {
  count_up<<<1, 1>>>();
  hands_over<<<1, 64>>>();
  EQUAL(total_after(), 63 * 7);
}

__global__ void __cluster_dims__(4) histogram(bool waits_at_end) {
  __shared__ int bins[8];
  cg::cluster_group cluster = cg::this_cluster();
  bins[threadIdx.x % 8] = 0;
  cluster.sync();
  atomicAdd(cluster.map_shared_rank(bins, threadIdx.x % 4) + threadIdx.x / 4 % 8, 1);  // Remote.
  if (waits_at_end) {
    cluster.sync();
    atomicAdd(&total, bins[threadIdx.x % 8] * cluster.block_rank());
  }
}

CASE(cluster) {
  count_up<<<1, 1>>>();
  histogram<<<400, 64>>>(true);
  EQUAL(total_after(), 100 * 64 * 8 * (0 + 1 + 2 + 3));
  cudaFuncAttributes attributes;
  OK(cudaFuncGetAttributes(&attributes, histogram));
  EQUAL(attributes.requiredClusterWidth, 4);
}

CASE(occupancy) {
  cudaDeviceProp device;
  OK(cudaGetDeviceProperties(&device, 0));
  EQUAL(device.clusterLaunch, 1);
  cudaLaunchAttribute attribute{cudaLaunchAttributeClusterDimension};
  attribute.val.clusterDim = {2, 1, 1};
  const cudaLaunchConfig_t config{16, 128, 200 << 10, nullptr, &attribute, 1};
  OK(cudaFuncSetAttribute(count_up, cudaFuncAttributeMaxDynamicSharedMemorySize, 200 << 10));
  int count = 0;
  OK(cudaOccupancyMaxActiveClusters(&count, count_up, &config));
  EQUAL(count, device.multiProcessorCount / 2);
  OK(cudaOccupancyMaxPotentialClusterSize(&count, count_up, &config));
  EQUAL(count, 8);
  void* encode = nullptr;
  cudaDriverEntryPointQueryResult found;
  OK(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000, 0, &found));
  CHECK(encode != nullptr);
}

__global__ void expects(int bytes, int arrivals) {
  __shared__ Barrier full;
  __shared__ alignas(16) int staged[64];
  start(full, arrivals);
  if (threadIdx.x == 0) {
    cuda::device::memcpy_async_tx(staged, numbers, cuda::aligned_size_t<16>(sizeof staged), full);
    (void)cuda::device::barrier_arrive_tx(full, 1, bytes);
  } else if (threadIdx.x >= 32) {
    full.wait_parity(false);  // Endless.
    total = staged[0];
  }
}

LONE_CASE(missing_bytes) {
  expects<<<1, 64>>>(4096, 1);
}

LONE_CASE(missing_arrivals) {
  expects<<<1, 64>>>(256, 3);
}

LONE_CASE(ended_block) {
  histogram<<<4, 64>>>(false);
}

__global__ void loads_tile(const __grid_constant__ CUtensorMap map, int column, int offset) {
  __shared__ Barrier full;
  __shared__ alignas(128) int tile[128];
  start(full, 1);
  cuda::device::experimental::cp_async_bulk_tensor_1d_global_to_shared(tile + offset, &map, column,
                                                                       full);
  full.wait(cuda::device::barrier_arrive_tx(full, 1, 256));
}

static void load_badly(cuuint32_t box, int column, int offset) {
  void* address = nullptr;
  cudaGetSymbolAddress(&address, numbers);
  const cuuint64_t size = 256;
  const cuuint32_t step = 1;
  CUtensorMap map{};
  cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 1, address, &size, &size, &box, &step,
                         {}, {}, {}, {});
  loads_tile<<<1, 1>>>(map, column, offset);
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
}

LONE_CASE(refused_map) {
  load_badly(63, 0, 0);
}

LONE_CASE(misaligned_tile) {
  load_badly(64, 0, 4);
}

LONE_CASE(misaligned_column) {
  load_badly(64, 1, 0);
}
