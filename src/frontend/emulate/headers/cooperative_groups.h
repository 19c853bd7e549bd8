// The groups that a grid, a block and the lanes of a warp make.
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
  /// Only a cooperative launch has the workspace, whose second word counts arrivals.
  static GPUSIM_DEVICE unsigned* workspace() {
    unsigned high, low;
    asm("mov.u32 %0, %%envreg1; mov.u32 %1, %%envreg2;" : "=r"(high), "=r"(low));
    return (unsigned*)(size_t{high} << 32 | low);
  }
  static GPUSIM_DEVICE bool is_valid() { return workspace() != nullptr; }
  /// The blocks' arrivals add up to 2^31, so the last of them flips the counter's top bit.
  static GPUSIM_DEVICE void sync() {
    if (!is_valid()) {
      __trap();
    }
    __syncthreads();
    if (thread_block::thread_rank() == 0) {
      volatile unsigned* const counter = workspace() + 1;
      const unsigned share = block_rank() == 0 ? (1U << 31) - unsigned(num_blocks() - 1) : 1;
      __threadfence();
      const unsigned before = atomicAdd((unsigned*)counter, share);
      while ((before ^ *counter) >> 31 == 0) {
      }
      __threadfence();
    }
    __syncthreads();
  }
  static GPUSIM_DEVICE dim3 block_index() { return thread_block::group_index(); }
  static GPUSIM_DEVICE dim3 group_dim() { return {gridDim.x, gridDim.y, gridDim.z}; }
  static GPUSIM_DEVICE dim3 dim_blocks() { return group_dim(); }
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

GPUSIM_DEVICE unsigned __gpusim_lane() { return __nvvm_read_ptx_sreg_laneid(); }

/// Any lanes of one warp, ranked in their order.
struct coalesced_group {
  unsigned lanes;
  unsigned place = 0;
  unsigned siblings = 1;

  GPUSIM_DEVICE unsigned size() const { return __popc(lanes); }
  GPUSIM_DEVICE unsigned num_threads() const { return size(); }
  GPUSIM_DEVICE unsigned thread_rank() const { return __popc(lanes & __nvvm_read_ptx_sreg_lanemask_lt()); }
  GPUSIM_DEVICE unsigned meta_group_rank() const { return place; }
  GPUSIM_DEVICE unsigned meta_group_size() const { return siblings; }
  GPUSIM_DEVICE void sync() const { __syncwarp(lanes); }
  GPUSIM_DEVICE int any(int vote) const { return __any_sync(lanes, vote); }
  GPUSIM_DEVICE int all(int vote) const { return __all_sync(lanes, vote); }
  GPUSIM_DEVICE unsigned ballot(int vote) const { return by_rank(__ballot_sync(lanes, vote)); }

  template <typename T>
  GPUSIM_DEVICE unsigned match_any(T x) const { return by_rank(__match_any_sync(lanes, x)); }
  template <typename T>
  GPUSIM_DEVICE unsigned match_all(T x, int& all_equal) const { return by_rank(__match_all_sync(lanes, x, &all_equal)); }
  template <typename T>
  GPUSIM_DEVICE T shfl(T x, unsigned source) const {
    return __shfl_sync(lanes, x, source == 0 ? __ffs(lanes) - 1 : __fns(lanes, 0, source + 1));
  }
  template <typename T>
  GPUSIM_DEVICE T shfl_up(T x, int step) const { return from_nth(x, -step - 1); }
  template <typename T>
  GPUSIM_DEVICE T shfl_down(T x, int step) const { return from_nth(x, step + 1); }

 private:
  template <typename T>
  GPUSIM_DEVICE T from_nth(T x, int nth) const {
    const unsigned source = __fns(lanes, __gpusim_lane(), nth);
    return __shfl_sync(lanes, x, source < 32 ? source : __gpusim_lane());
  }
  GPUSIM_DEVICE unsigned by_rank(unsigned chosen) const {
    unsigned ranks = 0;
    for (chosen &= lanes; chosen != 0; chosen &= chosen - 1) {
      ranks |= 1U << __popc(lanes & ((chosen & -chosen) - 1));
    }
    return ranks;
  }
};

template <unsigned kSize, typename Parent = void>
struct thread_block_tile {
  static_assert(kSize <= 32 && 32 % kSize == 0, "a tile must divide a warp");

  unsigned place;
  unsigned siblings;

  template <typename Other>
  GPUSIM_DEVICE operator thread_block_tile<kSize, Other>() const { return {place, siblings}; }

  static GPUSIM_DEVICE constexpr unsigned size() { return kSize; }
  static GPUSIM_DEVICE constexpr unsigned num_threads() { return kSize; }
  static GPUSIM_DEVICE unsigned thread_rank() { return thread_block::thread_rank() % kSize; }
  GPUSIM_DEVICE unsigned meta_group_rank() const { return place; }
  GPUSIM_DEVICE unsigned meta_group_size() const { return siblings; }
  static GPUSIM_DEVICE void sync() { __syncwarp(lanes()); }
  static GPUSIM_DEVICE int any(int vote) { return __any_sync(lanes(), vote); }
  static GPUSIM_DEVICE int all(int vote) { return __all_sync(lanes(), vote); }
  static GPUSIM_DEVICE unsigned ballot(int vote) { return (__ballot_sync(lanes(), vote) & lanes()) >> first_lane(); }

  template <typename T>
  static GPUSIM_DEVICE unsigned match_any(T x) { return __match_any_sync(lanes(), x) >> first_lane(); }
  template <typename T>
  static GPUSIM_DEVICE unsigned match_all(T x, int& all_equal) { return __match_all_sync(lanes(), x, &all_equal) >> first_lane(); }
  template <typename T>
  static GPUSIM_DEVICE T shfl(T x, int source) { return __shfl_sync(lanes(), x, source, kSize); }
  template <typename T>
  static GPUSIM_DEVICE T shfl_up(T x, int step) { return __shfl_up_sync(lanes(), x, step, kSize); }
  template <typename T>
  static GPUSIM_DEVICE T shfl_down(T x, int step) { return __shfl_down_sync(lanes(), x, step, kSize); }
  template <typename T>
  static GPUSIM_DEVICE T shfl_xor(T x, int bits) { return __shfl_xor_sync(lanes(), x, bits, kSize); }

  static GPUSIM_DEVICE unsigned first_lane() { return thread_block::thread_rank() % 32 / kSize * kSize; }
  static GPUSIM_DEVICE unsigned lanes() { return ~0U >> (32 - kSize) << first_lane(); }
};

/// A block, or a group within a warp, whichever it was made from.
struct thread_group {
  unsigned lanes = 0;  ///< None for a block.

  GPUSIM_DEVICE thread_group(const thread_block&) {}
  GPUSIM_DEVICE thread_group(const coalesced_group& group) : lanes(group.lanes) {}
  template <unsigned kSize, typename Parent>
  GPUSIM_DEVICE thread_group(const thread_block_tile<kSize, Parent>& tile) : lanes(tile.lanes()) {}

  GPUSIM_DEVICE unsigned long long size() const { return lanes == 0 ? thread_block::size() : __popc(lanes); }
  GPUSIM_DEVICE unsigned long long num_threads() const { return size(); }
  GPUSIM_DEVICE unsigned long long thread_rank() const {
    return lanes == 0 ? thread_block::thread_rank() : coalesced_group{lanes}.thread_rank();
  }
  GPUSIM_DEVICE void sync() const { lanes == 0 ? thread_block::sync() : __syncwarp(lanes); }
};

GPUSIM_DEVICE thread_block this_thread_block() { return {}; }
GPUSIM_DEVICE grid_group this_grid() { return {}; }
GPUSIM_DEVICE thread_block_tile<1> this_thread() { return {thread_block::thread_rank(), thread_block::size()}; }
GPUSIM_DEVICE coalesced_group coalesced_threads() { return {__activemask()}; }

template <unsigned kSize, typename Parent>
GPUSIM_DEVICE thread_block_tile<kSize, Parent> tiled_partition(const Parent& parent) {
  return {unsigned(parent.thread_rank()) / kSize, (unsigned(parent.size()) + kSize - 1) / kSize};
}

GPUSIM_DEVICE coalesced_group tiled_partition(const coalesced_group& parent, unsigned size) {
  const unsigned place = parent.thread_rank() / size;
  return {__match_any_sync(parent.lanes, place), place, (parent.size() + size - 1) / size};
}

GPUSIM_DEVICE thread_group tiled_partition(const thread_group& parent, unsigned size) {
  if (parent.lanes != 0) {
    return tiled_partition(coalesced_group{parent.lanes}, size);
  }
  const unsigned rank = thread_block::thread_rank();
  const unsigned present = min(size, thread_block::size() - rank / size * size);
  return coalesced_group{~0U >> (32 - present) << (rank % 32 / size * size)};
}

template <typename Group, typename Label>
GPUSIM_DEVICE coalesced_group labeled_partition(const Group& parent, Label label) {
  return {__match_any_sync(thread_group(parent).lanes, (unsigned long long)label)};
}

template <typename Group>
GPUSIM_DEVICE coalesced_group binary_partition(const Group& parent, bool side) {
  const unsigned lanes = thread_group(parent).lanes;
  const unsigned chosen = __ballot_sync(lanes, side) & lanes;
  return {side ? chosen : lanes & ~chosen, side, 2};
}

template <typename Group>
GPUSIM_DEVICE void sync(const Group& group) { group.sync(); }
template <typename Group>
GPUSIM_DEVICE auto thread_rank(const Group& group) { return group.thread_rank(); }
template <typename Group>
GPUSIM_DEVICE auto group_size(const Group& group) { return group.size(); }

template <typename Group, typename Function, typename... Arguments>
GPUSIM_DEVICE void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
  if (group.thread_rank() == 0) {
    function(static_cast<Arguments&&>(arguments)...);
  }
}
// clang-format on

}  // namespace cooperative_groups
