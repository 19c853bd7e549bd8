#pragma once

// Sparse matrices and graphs in compressed rows: row r has the entries from starts[r] up to
// starts[r + 1]. One load gives the address of the next, and rows differ in length.

#include "common.cuh"

/// y = A * x, a thread to a row. The lanes read far apart, and wait for the longest row.
__global__ void spmv_scalar(const int* __restrict__ starts, const int* __restrict__ columns,
                            const float* __restrict__ values, const float* __restrict__ x,
                            float* __restrict__ y, int rows) {
  const int row = thread_index();
  if (row < rows) {
    float sum = 0.0F;
    for (int entry = starts[row]; entry < starts[row + 1]; ++entry) {
      sum += values[entry] * x[columns[entry]];
    }
    y[row] = sum;
  }
}

/// y = A * x, a warp to a row. Only the reads of x are scattered.
__global__ void spmv_vector(const int* __restrict__ starts, const int* __restrict__ columns,
                            const float* __restrict__ values, const float* __restrict__ x,
                            float* __restrict__ y, int rows) {
  for (int row = thread_index() / kWarpSize; row < rows; row += thread_count() / kWarpSize) {
    float sum = 0.0F;
    for (int entry = starts[row] + lane_index(); entry < starts[row + 1]; entry += kWarpSize) {
      sum += values[entry] * x[columns[entry]];
    }
    sum = warp_sum(sum);
    if (lane_index() == 0) {
      y[row] = sum;
    }
  }
}

constexpr int kUnvisited = -1;

/// One step of a breadth-first search: marks the unvisited neighbours of the vertices at `level`.
__global__ void bfs_step(const int* starts, const int* neighbours, const int* levels, int* reached,
                         int level, int vertices) {
  const int vertex = thread_index();
  if (vertex < vertices && levels[vertex] == level) {
    const int end = starts[vertex + 1];
    for (int edge = starts[vertex]; edge < end; ++edge) {
      const int neighbour = neighbours[edge];
      if (levels[neighbour] == kUnvisited) {
        reached[neighbour] = 1;
      }
    }
  }
}

/// Makes the vertices that were reached the next frontier. Nearly every warp stores to `*any`.
__global__ void bfs_advance(char* reached, char* frontier, int* levels, int* any, int level,
                            int vertices) {
  const int vertex = thread_index();
  if (vertex < vertices && reached[vertex] != 0) {
    frontier[vertex] = 1;
    levels[vertex] = level;
    *any = 1;
    reached[vertex] = 0;
  }
}

/// Each warp adds up one bag of rows from a table of 32 float4 a row: random, but in long pieces.
__global__ void embedding_bag(const float4* __restrict__ table, const int* __restrict__ rows,
                              float4* __restrict__ out, int bag_size) {
  const int bag = thread_index() / kWarpSize;
  float4 sum = make_float4(0.0F, 0.0F, 0.0F, 0.0F);
  for (int item = 0; item < bag_size; ++item) {
    const float4 part = table[rows[bag * bag_size + item] * kWarpSize + lane_index()];
    sum = make_float4(sum.x + part.x, sum.y + part.y, sum.z + part.z, sum.w + part.w);
  }
  out[thread_index()] = sum;
}
