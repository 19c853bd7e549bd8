// The groups that a block and its tiles of up to a warp make, and a grid that cannot synchronise.
#pragma once

namespace cooperative_groups {

// clang-format off
struct thread_block {
  static GPUSIM_DEVICE void sync() { __syncthreads(); }
  static GPUSIM_DEVICE unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  static GPUSIM_DEVICE unsigned num_threads() { return size(); }
  static GPUSIM_DEVICE unsigned thread_rank() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  }
  static GPUSIM_DEVICE dim3 thread_index() { return {threadIdx.x, threadIdx.y, threadIdx.z}; }
  static GPUSIM_DEVICE dim3 group_index() { return {blockIdx.x, blockIdx.y, blockIdx.z}; }
  static GPUSIM_DEVICE dim3 group_dim() { return {blockDim.x, blockDim.y, blockDim.z}; }
  static GPUSIM_DEVICE dim3 dim_threads() { return group_dim(); }
};

struct grid_group {
  /// Has no code, so a kernel that calls it is refused by name.
  static __device__ void sync();
  static GPUSIM_DEVICE size_t num_blocks() { return size_t{gridDim.x} * gridDim.y * gridDim.z; }
  static GPUSIM_DEVICE size_t block_rank() {
    return (size_t{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  static GPUSIM_DEVICE size_t size() { return num_blocks() * thread_block::size(); }
  static GPUSIM_DEVICE size_t num_threads() { return size(); }
  static GPUSIM_DEVICE size_t thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
};

template <unsigned kSize, typename Parent = void>
struct thread_block_tile {
  static_assert(kSize <= 32 && 32 % kSize == 0, "a tile must divide a warp");

  static GPUSIM_DEVICE constexpr unsigned size() { return kSize; }
  static GPUSIM_DEVICE constexpr unsigned num_threads() { return kSize; }
  static GPUSIM_DEVICE unsigned thread_rank() { return thread_block::thread_rank() % kSize; }
  static GPUSIM_DEVICE unsigned meta_group_rank() { return thread_block::thread_rank() / kSize; }
  static GPUSIM_DEVICE unsigned meta_group_size() { return (thread_block::size() + kSize - 1) / kSize; }
  static GPUSIM_DEVICE void sync() { __syncwarp(lanes()); }
  static GPUSIM_DEVICE int any(int vote) { return __any_sync(lanes(), vote); }
  static GPUSIM_DEVICE int all(int vote) { return __all_sync(lanes(), vote); }
  static GPUSIM_DEVICE unsigned ballot(int vote) { return __ballot_sync(lanes(), vote) >> first_lane(); }

  template <typename T>
  static GPUSIM_DEVICE T shfl(T x, int source) { return __shfl_sync(lanes(), x, source, kSize); }
  template <typename T>
  static GPUSIM_DEVICE T shfl_up(T x, int step) { return __shfl_up_sync(lanes(), x, step, kSize); }
  template <typename T>
  static GPUSIM_DEVICE T shfl_down(T x, int step) { return __shfl_down_sync(lanes(), x, step, kSize); }
  template <typename T>
  static GPUSIM_DEVICE T shfl_xor(T x, int bits) { return __shfl_xor_sync(lanes(), x, bits, kSize); }

 private:
  static GPUSIM_DEVICE unsigned first_lane() { return thread_block::thread_rank() % 32 / kSize * kSize; }
  static GPUSIM_DEVICE unsigned lanes() { return ~0U >> (32 - kSize) << first_lane(); }
};

GPUSIM_DEVICE thread_block this_thread_block() { return {}; }
GPUSIM_DEVICE grid_group this_grid() { return {}; }

template <unsigned kSize>
GPUSIM_DEVICE thread_block_tile<kSize> tiled_partition(const thread_block&) { return {}; }

template <typename Group>
GPUSIM_DEVICE void sync(const Group& group) { group.sync(); }
// clang-format on

}  // namespace cooperative_groups
