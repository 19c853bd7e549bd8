// Prints a checksum of what each of Hopper's copies, products and barriers computes, a case to a
// line. hopper.expected is its output on an H200 with CUDA 13.0, built with
//
//   nvcc -gencode arch=compute_90a,code=sm_90a hopper.cu -lcuda
//
// With a number, it starts at that line, counted from 0, and prints every word.
#include <cuda.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <initializer_list>
#include <string>

constexpr int kInputWords = 16384;
constexpr int kOutputWords = 4096;

static uint32_t* input;
static uint32_t* output;
static int line = 0;
static int first_line = -1;

/// Random words, of which only the bits of `kept` vary.
static void fill(uint32_t* words, int count, uint32_t kept = ~0U, uint32_t set = 0) {
  static uint32_t host[kInputWords];
  uint64_t state = line + count;
  for (int each = 0; each < count; ++each) {
    state = state * 6364136223846793005 + 1442695040888963407;
    host[each] = (uint32_t(state >> 32) & kept) | set;
  }
  cudaMemcpy(words, host, 4 * count, cudaMemcpyHostToDevice);
}

template <typename Work>
static void report(const std::string& name, Work work) {
  if (line >= first_line) {
    static uint32_t words[kOutputWords];
    fill(input, kInputWords);
    cudaMemset(output, 0, sizeof words);
    const int status = work();
    if (const cudaError_t error = cudaMemcpy(words, output, sizeof words, cudaMemcpyDeviceToHost)) {
      printf("%s: %s\n", name.c_str(), cudaGetErrorName(error));
      exit(1);
    }
    uint32_t sum = 0;
    for (const uint32_t word : words) {
      sum = (sum << 5 | sum >> 27) * 0x9e3779b1 + word;
    }
    printf("%s: %d %08x", name.c_str(), status, sum);
    for (int each = 0; first_line >= 0 && each < kOutputWords; ++each) {
      printf(" %x", words[each]);
    }
    puts("");
  }
  ++line;
}

__device__ uint32_t address_of(const void* shared) {
  return uint32_t(__cvta_generic_to_shared(shared));
}

__device__ void init(uint32_t barrier, int count) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;\nfence.proxy.async;" ::"r"(barrier), "r"(count)
               : "memory");
}

__device__ void expect(uint32_t barrier, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
               : "memory");
}

__device__ uint32_t has_ended(uint32_t barrier, int parity) {
  uint32_t ended;
  asm volatile(
      "{.reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p;}"
      : "=r"(ended)
      : "r"(barrier), "r"(parity)
      : "memory");
  return ended;
}

/// It gives up in the end, so that a wrong count of bytes shows in the output.
__device__ uint32_t wait(uint32_t barrier, int parity = 0) {
  for (int tries = 0; tries < 50000 && !has_ended(barrier, parity); ++tries) {
  }
  return has_ended(barrier, parity);
}

#include "hopper_barrier_cases.h"
#include "hopper_copy_cases.h"
#include "hopper_product_cases.h"

int main(int count, char** words) {
  first_line = count > 1 ? atoi(words[1]) : -1;
  cudaMalloc(&input, 4 * kInputWords);
  cudaMalloc(&output, 4 * kOutputWords);
  tiled_loads();
  im2col_loads();
  tensor_stores();
  linear_copies();
  refused_maps();
  products();
  barriers_and_clusters();
}
