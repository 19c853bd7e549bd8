#pragma once

// Kernels whose blocks use each other's shared memory. Each ends behind a cluster barrier, because
// a block must outlive the accesses to its memory.

#include "pipeline.cuh"

constexpr int kClusterThreads = 256;
constexpr int kBufferVectors = 1024;  // 16 KiB

/// The same variable in the block that is `distance` further round the cluster.
template <typename T>
__device__ inline T* in_peer(T* own, int distance) {
  const cg::cluster_group cluster = cg::this_cluster();
  // The size of each cluster is a power of two.
  return cluster.map_shared_rank(own,
                                 (cluster.block_rank() + distance) & (cluster.num_blocks() - 1));
}

__device__ inline void fill_buffer(int4 (&buffer)[kBufferVectors], const int4* in) {
  for (int i = threadIdx.x; i < kBufferVectors; i += kClusterThreads) {
    buffer[i] = in[blockIdx.x * kBufferVectors + i];
  }
}

/// In each round a thread mixes the next block's value into its own: a barrier and a remote load.
__global__ void cluster_barrier(unsigned* values, int rounds) {
  __shared__ unsigned posted[2][kClusterThreads];
  unsigned value = values[thread_index()];
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    unsigned* slot = &posted[round % 2][threadIdx.x];
    *slot = value;
    cg::this_cluster().sync();
    value += 2 * *in_peer(slot, 1);
  }
  values[thread_index()] = value;
  cg::this_cluster().sync();
}

/// A thread returns to a vector only after 32 reads, so the compiler merges none.
constexpr int kReadStride = kClusterThreads + kWarpSize;

/// Each thread adds up `reads` vectors, going round and round the next block's buffer.
__global__ void cluster_read(const int4* in, int* sums, int reads) {
  __shared__ int4 buffer[kBufferVectors];
  fill_buffer(buffer, in);
  cg::this_cluster().sync();
  const int4* remote = in_peer(buffer, 1);
  int sum = 0;
#pragma unroll 4
  for (int read = 0; read < reads; ++read) {
    sum += component_sum(remote[(read * kReadStride + threadIdx.x) % kBufferVectors]);
  }
  sums[thread_index()] = sum;
  cg::this_cluster().sync();
}

constexpr int kGatheringBlocks = 4;

/// An all-gather in each round: every thread writes a vector to each block, and adds up what it
/// got.
__global__ void cluster_write(const int4* in, int* sums, int rounds) {
  __shared__ int4 inbox[2][kGatheringBlocks][kClusterThreads];
  int4 vector = in[thread_index()];
  int sum = 0;
  cg::this_cluster().sync();
#pragma unroll 1
  for (int round = 0; round < rounds; ++round, ++vector.x) {
#pragma unroll
    for (int distance = 0; distance < kGatheringBlocks; ++distance) {
      *in_peer(&inbox[round % 2][distance][threadIdx.x], distance) = vector;
    }
    cg::this_cluster().sync();
#pragma unroll
    for (int distance = 0; distance < kGatheringBlocks; ++distance) {
      sum += component_sum(inbox[round % 2][distance][threadIdx.x]);
    }
  }
  sums[thread_index()] = sum;
}

/// Each thread adds its value to its counter in one block after another.
__global__ void cluster_atomic(int* values, int additions) {
  __shared__ int counters[kClusterThreads];
  counters[threadIdx.x] = 0;
  const int value = values[thread_index()];
  cg::this_cluster().sync();
#pragma unroll 4
  for (int addition = 0; addition < additions; ++addition) {
    atomicAdd(in_peer(&counters[threadIdx.x], addition), value);
  }
  cg::this_cluster().sync();
  values[thread_index()] = counters[threadIdx.x];
}

/// In each round a block passes its buffer to the next with a bulk copy, as in ring attention.
__global__ void cluster_exchange(const int4* in, int4* out, int rounds) {
  __shared__ __align__(128) int4 buffers[2][kBufferVectors];
  __shared__ std::uint64_t arrived;
  fill_buffer(buffers[0], in);
  if (threadIdx.x == 0) {
    ptx::mbarrier_init(&arrived, 1);
  }
  ptx::fence_proxy_async(ptx::space_shared);
  cg::this_cluster().sync();
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    if (threadIdx.x == 0) {
      expect_bytes(arrived, sizeof(buffers[0]));
      ptx::cp_async_bulk(ptx::space_cluster, ptx::space_shared, in_peer(buffers[1 - round % 2], 1),
                         buffers[round % 2], sizeof(buffers[0]), in_peer(&arrived, 1));
    }
    wait_for_phase(arrived, round);
    cg::this_cluster().sync();
  }
  for (int i = threadIdx.x; i < kBufferVectors; i += kClusterThreads) {
    out[blockIdx.x * kBufferVectors + i] = buffers[rounds % 2][i];
  }
}
