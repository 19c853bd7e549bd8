// Arrivals at named barriers whose guards or operands come from values that a capture cannot
// compute.
#include <cstdio>

/// Warps 0 to 2 take tickets, and the second one to do so passes its warp's number to warp 3.
template <typename Take>
__device__ void pass_by_ticket(int* out, Take take) {
  __shared__ int passed;
  if (threadIdx.x >= 96) {
    asm volatile("bar.sync 2, 64;" ::: "memory");
    out[blockIdx.x] = passed;
    return;
  }
  const int ticket = __shfl_sync(~0U, threadIdx.x % 32 == 0 ? take() : 0, 0);
  if (ticket == 1) {
    passed = threadIdx.x / 32;
    asm volatile("bar.arrive 2, 64;" ::: "memory");
  }
}

extern "C" __global__ void global_ticket(int* tickets, int* out) {
  pass_by_ticket(out, [&] { return atomicAdd(&tickets[blockIdx.x], 1); });
}

extern "C" __global__ void shared_ticket(int* out) {
  __shared__ int tickets;
  tickets = 0;
  __syncthreads();
  pass_by_ticket(out, [&] { return atomicAdd(&tickets, 1); });
}

/// In every third round, warp 0 arrives and warp 1 waits. Nothing else depends on the vote.
extern "C" __global__ void voted(int* out, int rounds) {
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    const bool is_due = __syncthreads_or(threadIdx.x == 5 && round % 3 == 0) != 0;
    if (is_due && threadIdx.x < 32) {
      asm volatile("bar.arrive 3, 64;" ::: "memory");
    } else if (is_due) {
      asm volatile("bar.sync 3, 64;" ::: "memory");
    }
  }
  out[threadIdx.x] = rounds;
}

/// The barrier's number comes from a count of threads.
extern "C" __global__ void counted(int* out) {
  const int barrier = __syncthreads_count(threadIdx.x < 7);
  if (threadIdx.x < 64) {
    asm volatile("bar.arrive %0, 96;" ::"r"(barrier) : "memory");
  } else {
    asm volatile("bar.sync %0, 96;" ::"r"(barrier) : "memory");
    out[threadIdx.x] = barrier;
  }
}

int main() {
  int* numbers = nullptr;
  cudaMalloc(&numbers, 1024);
  cudaMemset(numbers, 0, 1024);
  global_ticket<<<2, 128>>>(numbers + 128, numbers);
  shared_ticket<<<2, 128>>>(numbers);
  voted<<<1, 64>>>(numbers, 7);
  counted<<<1, 96>>>(numbers);
  std::puts(cudaGetErrorString(cudaDeviceSynchronize()));
}
