#pragma once

// Accesses without pattern to a table of up to tens of GiB, as hash tables and graphs make. Each
// lane wants a sector of its own, in a DRAM row and often a page of its own.

#include <cstdint>

#include "common.cuh"

/// A table of 2^bits words, and an order in which to visit them.
struct Table {
  /// Every step is reversible, so no two of 2^bits consecutive keys share a place.
  __host__ __device__ std::uint64_t place_of(std::uint64_t key) const {
    const std::uint64_t mask = (std::uint64_t{1} << bits) - 1;
    key = key * 0x9e3779b97f4a7c15 & mask;
    key = (key ^ key >> bits / 2) * 0xd6e8feb86659fd93 & mask;
    return key ^ key >> bits / 2;
  }

  unsigned* words;
  int bits;
};

/// Thread i reads the word of key i * step.
__global__ void table_gather(Table table, unsigned* __restrict__ out, int step) {
  const int i = thread_index();
  out[i] = table.words[table.place_of(i * step)];
}

/// Each word gets its own place. The rest of its sector must be read from DRAM.
__global__ void table_scatter(Table table, int step) {
  const std::uint64_t place = table.place_of(thread_index() * step);
  table.words[place] = static_cast<unsigned>(place);
}

__global__ void table_increment(Table table) {
  atomicAdd(&table.words[table.place_of(thread_index())], 1);
}

/// Finds the last of 2^bits sorted words that does not exceed each key. The first steps hit in the
/// L1, the next in the L2, and each load waits for the one before.
__global__ void table_search(Table table, const unsigned* __restrict__ keys,
                             int* __restrict__ found) {
  const unsigned key = keys[thread_index()];
  int place = 0;
  for (int half = 1 << (table.bits - 1); half > 0; half /= 2) {
    place += table.words[place + half] <= key ? half : 0;
  }
  found[thread_index()] = place;
}
