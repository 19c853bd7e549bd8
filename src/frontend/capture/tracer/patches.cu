// The callbacks that the Sanitizer API calls on the device before each patched instruction. The
// active lanes of a warp write one record together, straight into a ring in the host's memory.
#include <sanitizer_patching.h>

#include "../record_format.hpp"

namespace {

using namespace gpusim::capture::record;

constexpr unsigned kWaitNanoseconds = 10000;

/// The lanes that are in the callback together.
struct Lanes {
  unsigned mask;
  int first;
  int next;  ///< The active lane after this one, or this one if it is the last.
  unsigned rank;
  unsigned count;
};

__device__ __forceinline__ Lanes active_lanes() {
  const unsigned mask = __activemask();
  unsigned lane = 0;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  const unsigned below = mask & ((1U << lane) - 1);
  const unsigned above = mask & ~below & ~(1U << lane);
  return {mask, __ffs(mask) - 1, above == 0 ? static_cast<int>(lane) : __ffs(above) - 1,
          static_cast<unsigned>(__popc(below)), static_cast<unsigned>(__popc(mask))};
}

struct AddressSet {
  Word own;
  Word first;
  Word next;
  Word stride;
  Form form;
  unsigned words;
};

__device__ __forceinline__ AddressSet describe(const Lanes& lanes, Word address) {
  AddressSet set;
  set.own = address;
  set.first = __shfl_sync(lanes.mask, address, lanes.first);
  set.next = __shfl_sync(lanes.mask, address, lanes.next);
  set.stride = __shfl_sync(lanes.mask, set.next - address, lanes.first);
  const Word distance = address - set.first;
  const bool is_near = (distance + (Word{1} << (kNearBits - 1))) >> kNearBits == 0;
  if (__all_sync(lanes.mask, distance == lanes.rank * set.stride)) {
    set.form = Form::Strided;
    set.words = 2;
  } else if (__all_sync(lanes.mask, is_near)) {
    set.form = Form::Near;
    set.words = 1 + (lanes.count + 1) / 2;
  } else {
    set.form = Form::Far;
    set.words = 1 + lanes.count;
  }
  return set;
}

__device__ __forceinline__ RingState& ring_of(void* userdata) {
  return *reinterpret_cast<RingState*>(reinterpret_cast<Word>(userdata) & ~Word{kTagCount - 1});
}

/// Claims words of the ring, and waits until the host has read what they held a lap ago.
__device__ __forceinline__ Word reserve(RingState& ring, const Lanes& lanes, unsigned words) {
  Word start = 0;
  if (lanes.rank == 0) {
    start = atomicAdd(&ring.reserved, words);
  }
  start = __shfl_sync(lanes.mask, start, lanes.first);
  // Every lane stays in the loop for as long as any does, so that the warp is not split.
  const volatile unsigned long long& limit = ring.limit;
  while (__any_sync(lanes.mask, start + words > limit)) {
    // Only the record that the limit falls in asks the host; thousands more may wait behind it.
    if (lanes.rank == 0 && start <= limit) {
      atomicMax(&ring.limit, *ring.host_limit);
    }
    __nanosleep(kWaitNanoseconds);
  }
  return start;
}

/// The top bit flips on each lap, so the host knows a new word when it sees one, with no fence.
__device__ __forceinline__ void put(const RingState& ring, Word position, Word value) {
  const Word lap = ~(position >> ring.size_log2) & 1;
  ring.words[low_bits(position, ring.size_log2)] = (value & kPayloadMask) | lap << kLapShift;
}

__device__ __forceinline__ void put_set(const RingState& ring, const Lanes& lanes, Word position,
                                        const AddressSet& set) {
  if (lanes.rank == 0) {
    put(ring, position, low_bits(set.first, kFormShift) | Word(set.form) << kFormShift);
  }
  if (set.form == Form::Far) {
    put(ring, position + 1 + lanes.rank, set.own);
  } else if (set.form == Form::Near && lanes.rank % 2 == 0) {
    put(ring, position + 1 + lanes.rank / 2,
        low_bits(set.own - set.first, kNearBits) | (set.next - set.first) << kNearBits);
  } else if (set.form == Form::Strided && lanes.rank == 0) {
    put(ring, position + 1, set.stride);
  }
}

__device__ __forceinline__ Word warp_number() {
  const Word block = blockIdx.x + Word{gridDim.x} * (blockIdx.y + Word{gridDim.y} * blockIdx.z);
  const unsigned thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  return block * 32 + thread / 32;
}

__device__ __forceinline__ Word launch_tag(void* userdata) {
  Word tag = reinterpret_cast<Word>(userdata) % kTagCount;
  if (tag == kGraphTag) {
    Word grid = 0;
    asm("mov.u64 %0, %%gridid;" : "=l"(grid));
    tag += grid % kGraphTag;
  }
  return tag;
}

template <unsigned kSets>
__device__ __forceinline__ SanitizerPatchResult write_record(void* userdata, Word pc, Kind kind,
                                                             unsigned detail, Word address = 0,
                                                             Word second_address = 0) {
  // A launch that was not chosen can share a patched module with one that was.
  if (userdata == nullptr) {
    return SANITIZER_PATCH_SUCCESS;
  }
  RingState& ring = ring_of(userdata);
  const Lanes lanes = active_lanes();
  const AddressSet first = kSets > 0 ? describe(lanes, address) : AddressSet{};
  const AddressSet second = kSets > 1 ? describe(lanes, second_address) : AddressSet{};
  const unsigned words = kHeaderWords + first.words + second.words;
  const Word start = reserve(ring, lanes, words);
  if (lanes.rank == 0) {
    put(ring, start, pc / 16 | Word(kind) << kKindShift | Word{words} << kLengthShift);
    put(ring, start + 1, warp_number() | launch_tag(userdata) << kTagShift);
    put(ring, start + 2, lanes.mask | Word{detail} << kDetailShift);
  }
  if (kSets > 0) {
    put_set(ring, lanes, start + kHeaderWords, first);
  }
  if (kSets > 1) {
    put_set(ring, lanes, start + kHeaderWords + first.words, second);
  }
  __syncwarp(lanes.mask);
  return SANITIZER_PATCH_SUCCESS;
}

__device__ __forceinline__ Word texel_coordinate(float coordinate) {
  return min(__float2uint_rd(coordinate), (1U << kHintRowShift) - 1);
}

/// A hint is an index, or a pair of coordinates.
__device__ __forceinline__ Word hint_value(const void* data, unsigned bytes) {
  if (bytes == sizeof(unsigned)) {
    return *static_cast<const unsigned*>(data);
  }
  const auto* coordinates = static_cast<const float*>(data);
  return texel_coordinate(coordinates[1]) << kHintRowShift | texel_coordinate(coordinates[0]);
}

}  // namespace

#define GPUSIM_CALLBACK extern "C" __device__ __noinline__ SanitizerPatchResult

GPUSIM_CALLBACK gpusim_on_global(void* userdata, uint64_t pc, Word address, uint32_t bytes,
                                 uint32_t /*flags*/, const void* data) {
  if (userdata == nullptr) {
    return SANITIZER_PATCH_SUCCESS;
  }
  const Word sink_offset = address - ring_of(userdata).hint_sink;
  const bool is_hint = sink_offset < kHintSinkBytes && data != nullptr;
  const Word value = is_hint ? hint_value(data, bytes) : address;
  return write_record<1>(userdata, pc, is_hint ? Kind::Hint : Kind::Global,
                         is_hint ? sink_offset / 8 : 0, value);
}

GPUSIM_CALLBACK gpusim_on_prefetch(void* userdata, uint64_t pc, Word address) {
  return write_record<1>(userdata, pc, Kind::Global, 0, address);
}

GPUSIM_CALLBACK gpusim_on_shared(void* userdata, uint64_t pc, Word address) {
  return write_record<1>(userdata, pc, Kind::Shared, 0, address);
}

GPUSIM_CALLBACK gpusim_on_local(void* userdata, uint64_t pc, Word address) {
  return write_record<1>(userdata, pc, Kind::Local, 0, address);
}

GPUSIM_CALLBACK gpusim_on_matrix(void* userdata, uint64_t pc, uint32_t address) {
  return write_record<1>(userdata, pc, Kind::Shared, 0, address);
}

GPUSIM_CALLBACK gpusim_on_async_copy(void* userdata, uint64_t pc, Word source,
                                     uint32_t destination) {
  return write_record<2>(userdata, pc, Kind::AsyncCopy, 0, source, destination);
}

GPUSIM_CALLBACK gpusim_on_barrier(void* userdata, uint64_t pc, uint32_t number, uint32_t threads) {
  return write_record<0>(userdata, pc, Kind::Barrier, threads * 16 + number % 16);
}

GPUSIM_CALLBACK gpusim_on_exit(void* userdata, uint64_t pc) {
  unsigned dynamic_shared_bytes = 0;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(dynamic_shared_bytes));
  return write_record<0>(userdata, pc, Kind::Exit, dynamic_shared_bytes);
}

GPUSIM_CALLBACK gpusim_on_passage(void* userdata, uint64_t pc) {
  return write_record<0>(userdata, pc, Kind::Passage, 0);
}
