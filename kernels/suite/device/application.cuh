#pragma once

// Kernels from applications, which mix what the other families take one at a time.

#include "common.cuh"

constexpr int kBodiesPerTile = 256;
constexpr float kSoftening = 0.01F;

/// The pull on each body (x, y, z, mass) from all the others, a tile of them at a time.
__global__ void nbody(const float4* __restrict__ bodies, float4* __restrict__ pulls, int count) {
  __shared__ float4 tile[kBodiesPerTile];
  const float4 own = bodies[thread_index()];
  float4 pull = make_float4(0.0F, 0.0F, 0.0F, 0.0F);
  for (int first = 0; first < count; first += kBodiesPerTile) {
    tile[threadIdx.x] = bodies[first + threadIdx.x];
    __syncthreads();
#pragma unroll 8
    for (int i = 0; i < kBodiesPerTile; ++i) {
      const float4 other = tile[i];
      const float x = other.x - own.x;
      const float y = other.y - own.y;
      const float z = other.z - own.z;
      const float nearness = rsqrtf(kSoftening + x * x + y * y + z * z);
      const float strength = other.w * nearness * nearness * nearness;
      pull.x += strength * x;
      pull.y += strength * y;
      pull.z += strength * z;
    }
    __syncthreads();
  }
  pulls[thread_index()] = pull;
}

__device__ inline float normal_distribution(float x) {
  return 0.5F + 0.5F * erff(x * 0.70710678F);
}

/// The price of European call options: a long formula, with branches inside its functions.
__global__ void black_scholes(const float* __restrict__ spots, const float* __restrict__ strikes,
                              const float* __restrict__ years, float* __restrict__ prices,
                              float rate, float volatility, int count) {
  for (int i = thread_index(); i < count; i += thread_count()) {
    const float spread = volatility * sqrtf(years[i]);
    const float upper = (logf(spots[i] / strikes[i]) + rate * years[i]) / spread + 0.5F * spread;
    prices[i] = spots[i] * normal_distribution(upper) -
                strikes[i] * expf(-rate * years[i]) * normal_distribution(upper - spread);
  }
}

/// The step of k-means that finds each point's nearest centre. Points are stored feature by
/// feature.
__global__ void kmeans_assign(const float* __restrict__ points, const float* __restrict__ centres,
                              int* __restrict__ nearest, int count, int clusters, int features) {
  const int point = thread_index();
  if (point >= count) {
    return;
  }
  int best = 0;
  float least = 0.0F;
  for (int cluster = 0; cluster < clusters; ++cluster) {
    float distance = 0.0F;
    for (int feature = 0; feature < features; ++feature) {
      const float gap = points[feature * count + point] - centres[cluster * features + feature];
      distance += gap * gap;
    }
    if (cluster == 0 || distance < least) {
      least = distance;
      best = cluster;
    }
  }
  nearest[point] = best;
}

constexpr int kWordLength = 128;

/// The edit distance between two words for each block. The table is filled a diagonal at a time, by
/// a thread to each row, and only the last three diagonals are kept.
__global__ void edit_distance(const char* __restrict__ words, int* __restrict__ distances) {
  __shared__ int diagonals[3][kWordLength + 1];
  const char* across = words + 2 * blockIdx.x * kWordLength;
  const char letter = across[kWordLength + threadIdx.x];
  const int row = threadIdx.x + 1;
  for (int diagonal = 0; diagonal <= 2 * kWordLength; ++diagonal) {
    int* current = diagonals[diagonal % 3];
    const int* previous = diagonals[(diagonal + 2) % 3];
    const int* earlier = diagonals[(diagonal + 1) % 3];
    const int column = diagonal - row;
    if (threadIdx.x == 0) {
      current[0] = diagonal;
    }
    if (column == 0) {
      current[row] = row;
    } else if (column > 0 && column <= kWordLength) {
      const int replace = earlier[row - 1] + (letter == across[column - 1] ? 0 : 1);
      current[row] = min(replace, min(previous[row - 1], previous[row]) + 1);
    }
    __syncthreads();
  }
  if (row == kWordLength) {
    distances[blockIdx.x] = diagonals[2 * kWordLength % 3][row];
  }
}

/// One radix-2 stage of a Stockham FFT, a thread to a butterfly. It joins transforms of `span`
/// points, a power of two.
__global__ void fft_stage(const float2* __restrict__ in, const float2* __restrict__ twiddles,
                          float2* __restrict__ out, int span) {
  const int i = thread_index();
  const int phase = i & (span - 1);
  const float2 twiddle = twiddles[phase];
  const float2 even = in[i];
  const float2 odd = in[i + thread_count()];
  const float real = odd.x * twiddle.x - odd.y * twiddle.y;
  const float imaginary = odd.x * twiddle.y + odd.y * twiddle.x;
  out[2 * i - phase] = make_float2(even.x + real, even.y + imaginary);
  out[2 * i - phase + span] = make_float2(even.x - real, even.y - imaginary);
}

constexpr int kFilterSize = 5;
__constant__ float filter[kFilterSize][kFilterSize];

/// A thread to a pixel. The input is larger than the output by kFilterSize - 1 each way.
__global__ void convolution(const float* __restrict__ in, float* __restrict__ out, int width) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int pitch = width + kFilterSize - 1;
  float sum = 0.0F;
#pragma unroll
  for (int row = 0; row < kFilterSize; ++row) {
    const float* pixels = in + (y + row) * pitch + x;
#pragma unroll
    for (int column = 0; column < kFilterSize; ++column) {
      sum += filter[row][column] * pixels[column];
    }
  }
  out[y * width + x] = sum;
}

constexpr int kPanel = 16;

/// A step of a blocked LU factorisation: takes the product of the first kPanel columns and rows
/// from the rest of the matrix. A row or a column of blocks reads the same tile of a panel.
__global__ void lu_update(float* matrix, int size) {
  __shared__ float lower[kPanel][kPanel];
  __shared__ float upper[kPanel][kPanel];
  const int row = (blockIdx.y + 1) * kPanel + threadIdx.y;
  const int column = (blockIdx.x + 1) * kPanel + threadIdx.x;
  lower[threadIdx.y][threadIdx.x] = matrix[row * size + threadIdx.x];
  upper[threadIdx.y][threadIdx.x] = matrix[threadIdx.y * size + column];
  __syncthreads();
  float product = 0.0F;
  for (int k = 0; k < kPanel; ++k) {
    product += lower[threadIdx.y][k] * upper[k][threadIdx.x];
  }
  matrix[row * size + column] -= product;
}
