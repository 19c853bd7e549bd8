// Kernels whose blocks or warps depend on each other, rightly and wrongly. A comment in capitals
// marks a line that a test expects in a message.

#include <cooperative_groups.h>

// Races in shared memory.

__global__ void reads_too_soon(int* d) {
  __shared__ int head[3];
  __shared__ int tile[64];
  head[threadIdx.x % 3] = 1;
  tile[threadIdx.x] = d[threadIdx.x];                         // FILLS
  d[threadIdx.x] = tile[63 - threadIdx.x] + head[d[64] % 3];  // REVERSES
}

__global__ void refills_too_soon(int* d, int rounds) {
  __shared__ int tile[64];
  int sum = 0;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    tile[threadIdx.x] = d[threadIdx.x] + round;  // REFILLS
    __syncthreads();
    sum += tile[63 - threadIdx.x];  // SUMS
  }
  d[threadIdx.x] = sum;
}

__global__ void counts_too_soon(int* d) {
  __shared__ int bins[64];
  bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[d[threadIdx.x] % 64], 1);  // COUNTS
  d[threadIdx.x] = bins[threadIdx.x];        // REPORTS
}

__global__ void races_in_last_block(int* d) {
  __shared__ int tile[64];
  tile[threadIdx.x] = threadIdx.x;
  if (blockIdx.x + 1 < gridDim.x) {
    __syncthreads();
  }
  d[threadIdx.x] = tile[63 - threadIdx.x];
}

// What only looks like one.

__global__ void own_bytes(int* d) {
  __shared__ unsigned char bytes[64];
  bytes[threadIdx.x % 32 * 2 + threadIdx.x / 32] = d[threadIdx.x];
  __syncthreads();
  d[threadIdx.x] = bytes[63 - threadIdx.x];
}

__global__ void all_store_one_value(int* d) {
  __shared__ volatile int scale;
  scale = d[64];
  d[threadIdx.x] *= scale;
}

__global__ void adds_floats(int* d) {
  __shared__ float total;
  if (threadIdx.x == 0) {
    total = 0;
  }
  __syncthreads();
  atomicAdd(&total, d[threadIdx.x]);
  __syncthreads();
  d[threadIdx.x] = total;
}

__global__ void hands_over(int* d) {
  __shared__ int tile[32];
  if (threadIdx.x < 32) {
    tile[threadIdx.x] = d[threadIdx.x];
    asm volatile("bar.arrive 1, 64;" ::: "memory");
  } else {
    asm volatile("bar.sync 1, 64;" ::: "memory");
    d[threadIdx.x] = tile[threadIdx.x - 32];
  }
}

__global__ void raises_flag(int* d) {
  __shared__ volatile int flag, value;
  if (threadIdx.x == 0) {
    flag = 0;
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    value = 7;
    __threadfence_block();
    flag = 1;
  } else if (threadIdx.x == 32) {
    while (flag == 0) {
    }
    d[0] = value;
  }
}

// Barriers.

__global__ void half_waits(int* d) {
  if (threadIdx.x < 40) {
    d[threadIdx.x] = 1;
    __syncthreads();  // HALF
    d[threadIdx.x] += d[0];
  }
}

__global__ void waits_apart(int* d) {
  if (threadIdx.x < 32) {
    d[threadIdx.x] = 1;
    __syncthreads();  // ONE SIDE
    d[threadIdx.x] *= d[63];
  } else {
    atomicAdd(&d[threadIdx.x], 2);
    __syncthreads();  // OTHER SIDE
    atomicMax(&d[threadIdx.x], d[1]);
  }
}

// Blocks that wait for each other.

__global__ void rotates(int* d, int rounds) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  for (int round = 0; round < rounds; ++round) {
    const int next = d[(blockIdx.x + 1) % gridDim.x];
    grid.sync();
    d[blockIdx.x] = next;
    grid.sync();
  }
}

__global__ void waits_for_next_block(volatile int* d) {
  if (blockIdx.x + 1 < gridDim.x) {
    while (d[blockIdx.x + 1] == 0) {  // WAITS
    }
  }
  d[blockIdx.x] = d[blockIdx.x + 1] * 2;
}

// Blocks that give other results in another order. Each is long enough for several cores to be
// used.

__device__ unsigned stirred(unsigned value) {
#pragma unroll 1
  for (int round = 0; round < 300; ++round) {
    value = value * 1664525 + 1013904223 + (value >> 7);
  }
  return value;
}

__global__ void independent(unsigned* d) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  d[index] = stirred(d[index]);
}

__global__ void sometimes_reads_back(unsigned* d) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  d[index] = stirred(d[blockIdx.x % 11 == 10 ? index - blockDim.x : index]);
}

__global__ void takes_tickets(unsigned* d, unsigned* counter) {
  const unsigned value = stirred(blockIdx.x);
  d[atomicAdd(counter, 1)] = value;
}

__global__ void writes_input_late(unsigned* d, unsigned* seed) {
  d[blockIdx.x * blockDim.x + threadIdx.x] = stirred(*seed);
  if (blockIdx.x % 50 == 49 && threadIdx.x == 31) {
    *seed += blockIdx.x;
  }
}

__global__ void shares_words(unsigned* d) {
  reinterpret_cast<unsigned char*>(d)[threadIdx.x * gridDim.x + blockIdx.x] = stirred(blockIdx.x);
}

// The heap.

__global__ void uses_heap(int* d, int extra, bool frees_early) {
  int* volatile block = static_cast<int*>(malloc(4 * sizeof(int)));  // ALLOCATES
  block[threadIdx.x + extra] = threadIdx.x + 5;                      // FILLS BLOCK
  if (frees_early) {
    free(block);  // FREES
  }
  d[threadIdx.x] = block[threadIdx.x];
  free(block);
  block = static_cast<int*>(malloc(16 << 20));
  d[4] = block == nullptr;
}
