// A whole program, as a student would hand it in. The tests launch its kernels one at a time.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <device_launch_parameters.h>

#include <algorithm>
#include <cassert>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <iostream>
#include <memory>
#include <vector>

__global__ void transpose(const float* in, float* out, int size) {
  __shared__ float tile[32][33];
  for (int row = threadIdx.y; row < 32; row += blockDim.y) {
    tile[row][threadIdx.x] = in[(blockIdx.y * 32 + row) * size + blockIdx.x * 32 + threadIdx.x];
  }
  __syncthreads();
  for (int row = threadIdx.y; row < 32; row += blockDim.y) {
    out[(blockIdx.x * 32 + row) * size + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][row];
  }
}

template <typename T>
__global__ void scale(T* values, T factor) {
  values[threadIdx.x] *= factor;
}

/// Lanes leave the loop at different times, and must be together again for the ballot.
__global__ void collatz(int* steps, unsigned* together) {
  int count = 0;
  for (long value = threadIdx.x + 1; value != 1; ++count) {
    if (value % 2 == 0) {
      value /= 2;
      continue;
    }
    value = 3 * value + 1;
  }
  steps[threadIdx.x] = count;
  *together = __activemask();
}

__device__ int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__device__ int negated(int n) {
  return -n;
}

__device__ int (*functions[2])(int) = {fibonacci, negated};

__global__ void calls(int* out) {
  out[threadIdx.x] = functions[threadIdx.x % 4 / 3](threadIdx.x + 5);
}

/// One load reaches four spaces.
__constant__ int fixed[2] = {40, 41};
__global__ void generic(const int* choices, int* out) {
  __shared__ int common[2];
  int own[2] = {30, 31};
  common[threadIdx.x % 2] = 20 + threadIdx.x % 2;
  __syncthreads();
  const int* places[] = {choices, common, own, fixed};
  out[threadIdx.x] = places[choices[threadIdx.x]][1];
}

__global__ void switches(int* values) {
  int& value = values[threadIdx.x];
  switch (value) {
    case 0:
      value = values[8] + 10;
      break;
    case 1:
      value = values[9] * 3;
      break;
    case 2:
      value = values[10] / values[8];
      break;
    case 3:
      return;
    case 4:
      value = -values[11];
      break;
    default:
      value = 99;
  }
}

template <typename Real>
__global__ void math(Real x, int* thousandths) {
  const Real results[] = {
      exp(x),  log(x),     sin(x),          cos(100000 * x), pow(x, x),
      sqrt(x), erf(x / 4), atan2(x, -x),    tanh(x),         fmod(7 * x, Real(4)),
      1 / x,   floor(-x),  std::abs(1 - x), round(x),        min(x, Real(1))};
  for (const Real result : results) {
    *thousandths++ = static_cast<int>(rint(1000 * result));
  }
}

__global__ void halves(half* values) {
  values[0] = __hfma(values[1], values[2], __float2half(0.25F));
}

template <typename Half, typename Pair>
__global__ void pairs(Half* sum, Pair* values) {
  atomicAdd(sum, -values[0].x);
  values[1] = __hgt2(values[0], values[1]);
  atomicAdd(values, __hmax2(h2exp(__hneg2(values[1])), values[2]));
}
template __global__ void pairs(half*, half2*);
template __global__ void pairs(nv_bfloat16*, nv_bfloat162*);

__global__ void splits(float* values) {
  int power = 0;
  values[1] = frexpf(values[0], &power);
  values[2] = std::ldexp(float(power), 3);
  values[3] = modff(values[0], values + 4);
}

__global__ void tile_sums(int* out) {
  namespace groups = cooperative_groups;
  const auto tile = groups::tiled_partition<4>(groups::this_thread_block());
  out[threadIdx.x / 4] = groups::reduce(tile, int(threadIdx.x), groups::plus<int>());
}

__global__ void warps(int* out) {
  namespace groups = cooperative_groups;
  const auto tile = groups::tiled_partition<8>(groups::this_thread_block());
  double sum = threadIdx.x;
  for (int distance = 4; distance > 0; distance /= 2) {
    sum += tile.shfl_xor(sum, distance);
  }
  const int multiples = __syncthreads_count(threadIdx.x % 3 == 0);
  const unsigned ballot = __ballot_sync(~0U, threadIdx.x % 32 < 3);
  const unsigned alike = __match_any_sync(~0U, threadIdx.x / 4);
  const int most = __reduce_max_sync(~0U, static_cast<int>(threadIdx.x));
  if (threadIdx.x == 41) {
    const int results[] = {static_cast<int>(sum), multiples, static_cast<int>(ballot),
                           static_cast<int>(alike), most};
    memcpy(out, results, sizeof results);
  }
}

/// No thread may keep the cell in a register across a barrier.
__global__ void overwrites(int* out) {
  __shared__ int cell;
  if (threadIdx.x == 0) {
    cell = 1;
  }
  __syncthreads();
  const int before = cell;
  __syncthreads();
  if (threadIdx.x == 33) {
    cell = 2;
  }
  __syncthreads();
  out[threadIdx.x % 2] = 10 * before + cell;
}

/// The lane that holds the lock must get past those that spin.
__global__ void locks(int* lock, volatile int* total) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  *total = *total + 1;
  __threadfence();
  atomicExch(lock, 0);
}

/// The first warp waits for the second.
__global__ void hands_over(volatile int* flag) {
  if (threadIdx.x == 32) {
    flag[0] = 7;
  }
  while (flag[0] == 0) {
  }
  flag[1] = flag[0] + 1;
}

__global__ void reverse(int* values, int count) {
  extern __shared__ int staged[];
  if (threadIdx.x >= count) {
    return;
  }
  staged[threadIdx.x] = __ldg(values + threadIdx.x);
  __syncthreads();
  __stcs(values + threadIdx.x, staged[count - 1 - threadIdx.x]);
}

struct Row {
  short length;
  double weight;
  float* values;
};

__device__ float bias;
__global__ void weigh(Row row) {
  row.values[threadIdx.x] = row.weight * row.length + bias + fixed[threadIdx.x];
}

__device__ int stock = 2;
__device__ float totals[2];
__global__ void tallies() {
  atomicSub(&stock, 1);
  atomicAdd(&totals[threadIdx.x % 2], 1.5F);
}

__global__ void sample(cudaTextureObject_t image, float* out) {
  out[threadIdx.x] = tex2D<float>(image, threadIdx.x - 0.25F, 1.5F);
}

__global__ void prints(int limit) {
  printf("%d: %5.2f %s %llx%%\n", threadIdx.x, threadIdx.x / 4.0, "and", 1ULL << 40);
  assert(threadIdx.x < limit);
}

/// Each copy must be one access of 16 bytes, or it touches every sector twice.
__global__ void wide(const float4* in, float4* out) {
  out[threadIdx.x] = in[threadIdx.x];
}

__global__ void few_lanes(int* out) {
  int sum = out[threadIdx.x];
  if (threadIdx.x < 2) {
    for (int distance = 2; distance > 0; distance /= 2) {
      sum += __shfl_down_sync(0x3, sum, distance);
    }
  }
  out[threadIdx.x] = sum;
}

__global__ void allocates(void** out) {
  *out = malloc(4);
}

__global__ void misaligned(char* bytes) {
  *reinterpret_cast<int*>(bytes + 2) = 1;
}

__global__ void endless(int* values) {
  for (int i = 0; values[0] == 0; i ^= 1) {
    values[1 + i] = i;
  }
}

__global__ void unsupported(int* out) {
  asm volatile("{.reg .b64 h; mov.u64 h, %%clock64; txq.width.b32 %0, [h];}" : "=r"(*out));
}

int main() {
  std::vector<float> host(1024, 1.0F);
  float* values = nullptr;
  cudaMalloc(&values, host.size() * sizeof(float));
  cudaMemcpy(values, host.data(), host.size() * sizeof(float), cudaMemcpyHostToDevice);
  const auto start = std::chrono::steady_clock::now();
  scale<<<1, 1024>>>(values, 2.0F);
  math<<<1, 1>>>(1.0F, nullptr);
  math<<<dim3(1, 1), 1, 0, nullptr>>>(1.0, nullptr);
  if (const cudaError_t error = cudaDeviceSynchronize(); error != cudaSuccess) {
    std::cerr << cudaGetErrorString(error) << '\n';
  }
  std::cout << (std::chrono::steady_clock::now() - start).count() << std::max(1.0, std::sqrt(2));
  cudaFree(values);
}
