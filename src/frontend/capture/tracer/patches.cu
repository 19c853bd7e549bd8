// The callbacks that the Sanitizer API calls on the device before each patched instruction. The
// active lanes of a warp write one record together, straight into a ring in the host's memory.
#include <sanitizer_patching.h>

#include "../record_format.hpp"

namespace {

using namespace gpusim::capture::record;

constexpr unsigned kWaitNanoseconds = 10000;
/// How often a turn looks for the effect of the atomic before it, which may have none.
constexpr unsigned kMostLooks = 1000;
constexpr unsigned kConstantsInRecord = 64;

/// Where the parameters start in their bank, after the driver's words. PTX counts from there.
#if __CUDA_ARCH__ >= 1000
constexpr unsigned kFirstParameter = 0x380;
#elif __CUDA_ARCH__ >= 900
constexpr unsigned kFirstParameter = 0x210;
#else
constexpr unsigned kFirstParameter = 0x160;
#endif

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

__device__ __forceinline__ Form form_of(const Lanes& lanes, Word address) {
  const Word distance = address - __shfl_sync(lanes.mask, address, lanes.first);
  const Word stride =
      __shfl_sync(lanes.mask, __shfl_sync(lanes.mask, distance, lanes.next), lanes.first);
  if (__all_sync(lanes.mask, distance == lanes.rank * stride)) {
    return Form::Strided;
  }
  const bool is_near = (distance + (Word{1} << (kNearBits - 1))) >> kNearBits == 0;
  return __all_sync(lanes.mask, is_near) ? Form::Near : Form::Far;
}

__device__ __forceinline__ unsigned words_in_set(const Lanes& lanes, Form form) {
  return form == Form::Strided ? 2 : 1 + (form == Form::Near ? (lanes.count + 1) / 2 : lanes.count);
}

/// A launch that was not chosen can share a patched module with one that was, and passes null.
/// Also, at a generic access the Sanitizer API picks each space's callback by a predicate that the
/// callback before may have overwritten. Such a stray call has that one's result, 0, as the lower
/// half of its pointer, and nothing valid in its other arguments.
__device__ __forceinline__ bool is_recording(void* userdata) {
  return static_cast<unsigned>(reinterpret_cast<Word>(userdata)) != 0;
}

__device__ __forceinline__ RingState& ring_of(void* userdata) {
  return *reinterpret_cast<RingState*>(reinterpret_cast<Word>(userdata) & ~Word{kTagCount - 1});
}

__device__ __forceinline__ unsigned own_shared_address(Word address) {
  unsigned block_in_cluster = 0;
#if __CUDA_ARCH__ >= 900
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(block_in_cluster));
#endif
  return block_in_cluster << 24 | low_bits(address, 24);
}

template <Kind kKind, typename Value>
__device__ __forceinline__ unsigned read(Word address) {
  if (kKind == Kind::Global) {
    return *static_cast<const volatile Value*>(__cvta_global_to_generic(address));
  }
#if __CUDA_ARCH__ >= 900
  if (kKind == Kind::Remote) {
    asm("cvta.shared::cluster.u64 %0, %0;" : "+l"(address));
    return *reinterpret_cast<const volatile Value*>(address);
  }
#endif
  if (kKind == Kind::Local) {
    return *static_cast<const volatile Value*>(__cvta_local_to_generic(address));
  }
  return *static_cast<const volatile Value*>(__cvta_shared_to_generic(own_shared_address(address)));
}

constexpr unsigned kLoad = SANITIZER_MEMORY_DEVICE_FLAG_READ;
constexpr unsigned kAtomic = kLoad | SANITIZER_MEMORY_DEVICE_FLAG_WRITE;

template <unsigned kAccess>
__device__ __forceinline__ bool wants_values(void* userdata, Word pc, unsigned flags) {
  if (!is_recording(userdata) ||
      (flags & (kAtomic | SANITIZER_MEMORY_DEVICE_FLAG_PREFETCH)) != kAccess) {
    return false;
  }
  const unsigned bit = load_map_bit(pc);
  return (ring_of(userdata).load_map[bit / 32] >> bit % 32 & 1) != 0;
}

/// 32 bits of what a lane's load is about to read. A lane that reads no bytes gives zeros.
template <Kind kKind>
__device__ __forceinline__ unsigned read_column(Word address, unsigned bytes, unsigned column) {
  if (bytes >= 4) {
    return read<kKind, std::uint32_t>(address + 4 * column);
  }
  if (bytes == 0) {
    return 0;
  }
  return bytes == 1 ? read<kKind, std::uint8_t>(address) : read<kKind, std::uint16_t>(address);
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
                                        Form form, Word address) {
  const Word distance = address - __shfl_sync(lanes.mask, address, lanes.first);
  const Word next = __shfl_sync(lanes.mask, distance, lanes.next);
  if (lanes.rank == 0) {
    put(ring, position, low_bits(address, kFormShift) | Word(form) << kFormShift);
  }
  if (form == Form::Far) {
    put(ring, position + 1 + lanes.rank, address);
  } else if (form == Form::Near && lanes.rank % 2 == 0) {
    put(ring, position + 1 + lanes.rank / 2, low_bits(distance, kNearBits) | next << kNearBits);
  } else if (form == Form::Strided && lanes.rank == 0) {
    put(ring, position + 1, next);
  }
}

__device__ __forceinline__ void put_column(const RingState& ring, const Lanes& lanes, Word position,
                                           bool is_varied, unsigned value) {
  const Word next = __shfl_sync(lanes.mask, value, lanes.next);
  const unsigned top_bits = __ballot_sync(lanes.mask, value >> kNearBits);
  if (lanes.rank == 0) {
    put(ring, position, is_varied ? kVaried | top_bits : value);
  }
  if (is_varied && lanes.rank % 2 == 0) {
    put(ring, position + 1 + lanes.rank / 2, low_bits(value, kNearBits) | next << kNearBits);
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

/// Claims a record of `words` after its header, writes the header, and returns where those start.
__device__ __forceinline__ Word begin_record(void* userdata, const Lanes& lanes, Word pc, Kind kind,
                                             unsigned detail, unsigned words) {
  RingState& ring = ring_of(userdata);
  const Word length = kHeaderWords + words;
  const Word start = reserve(ring, lanes, length);
  if (lanes.rank == 0) {
    put(ring, start, pc / 16 | Word(kind) << kKindShift | length << kLengthShift);
    put(ring, start + 1, warp_number() | launch_tag(userdata) << kTagShift);
    put(ring, start + 2, lanes.mask | Word{detail} << kDetailShift);
  }
  return start + kHeaderWords;
}

template <unsigned kSets>
__device__ __forceinline__ SanitizerPatchResult write_record(void* userdata, Word pc, Kind kind,
                                                             unsigned detail, Word address = 0,
                                                             Word second_address = 0) {
  if (!is_recording(userdata)) {
    return SANITIZER_PATCH_SUCCESS;
  }
  const Lanes lanes = active_lanes();
  const Form first = kSets > 0 ? form_of(lanes, address) : Form();
  const Form second = kSets > 1 ? form_of(lanes, second_address) : Form();
  const unsigned first_words = kSets > 0 ? words_in_set(lanes, first) : 0;
  const unsigned words = first_words + (kSets > 1 ? words_in_set(lanes, second) : 0);
  const Word start = begin_record(userdata, lanes, pc, kind, detail, words);
  if (kSets > 0) {
    put_set(ring_of(userdata), lanes, start, first, address);
  }
  if (kSets > 1) {
    put_set(ring_of(userdata), lanes, start + first_words, second, second_address);
  }
  __syncwarp(lanes.mask);
  return SANITIZER_PATCH_SUCCESS;
}

/// The values are read once to size the record, and again after any wait for the ring, as close to
/// the load itself as can be.
template <Kind kKind>
__device__ __forceinline__ SanitizerPatchResult write_load(void* userdata, Word pc, Word address,
                                                           unsigned columns, unsigned bytes) {
  const Lanes lanes = active_lanes();
  unsigned varied = 0;
#pragma unroll 1
  for (unsigned column = 0; column < columns; ++column) {
    const unsigned value = read_column<kKind>(address, bytes, column);
    const bool differs = value != __shfl_sync(lanes.mask, value, lanes.first);
    varied |= __any_sync(lanes.mask, differs) ? 1U << column : 0;
  }
  const Form form = form_of(lanes, address);
  const unsigned words =
      words_in_set(lanes, form) + columns + __popc(varied) * ((lanes.count + 1) / 2);
  Word position = begin_record(userdata, lanes, pc, kKind, columns, words);
  put_set(ring_of(userdata), lanes, position, form, address);
  position += words_in_set(lanes, form);
#pragma unroll 1
  for (unsigned column = 0; column < columns; ++column) {
    const bool is_varied = (varied >> column & 1) != 0;
    put_column(ring_of(userdata), lanes, position, is_varied,
               read_column<kKind>(address, bytes, column));
    position += 1 + (is_varied ? (lanes.count + 1) / 2 : 0);
  }
  __syncwarp(lanes.mask);
  return SANITIZER_PATCH_SUCCESS;
}

template <Kind kKind>
__device__ __forceinline__ SanitizerPatchResult write_access(void* userdata, Word pc, Word address,
                                                             unsigned bytes, unsigned flags,
                                                             bool has_address = true) {
  if (bytes > 4 * kMostColumns || !wants_values<kLoad>(userdata, pc, flags)) {
    return write_record<1>(userdata, pc, kKind, 0, address);
  }
  return write_load<kKind>(userdata, pc, address, (bytes + 3) / 4, has_address ? bytes : 0);
}

/// What one lane's atomic addition is about to return. No callback follows an atomic, so a turn
/// starts by waiting until the word shows the addition of the turn before.
__device__ __forceinline__ unsigned read_in_turn(RingState& ring, Word address) {
  AtomicTurns& turns = ring.turns[static_cast<unsigned>(address / 4) % kAtomicTurnCount];
  const unsigned ticket = atomicAdd(&turns.tickets, 1);
  while (*static_cast<volatile unsigned*>(&turns.served) != ticket) {
    __nanosleep(100);
  }
  __threadfence();
  volatile unsigned& last_value = turns.last_value;
  const unsigned before = last_value;
  unsigned value = before;
#pragma unroll 1
  for (unsigned look = 0; look < kMostLooks && value == before; ++look) {
    value = read<Kind::Global, std::uint32_t>(address);
  }
  last_value = value;
  __threadfence();
  atomicAdd(&turns.served, 1);
  return value;
}

/// The turn is taken after any wait for the ring, so that the atomic follows it at once.
__device__ __forceinline__ SanitizerPatchResult write_atomic(void* userdata, Word pc,
                                                             Word address) {
  const Lanes lane = active_lanes();
  const Word start = begin_record(userdata, lane, pc, Kind::Global, 1, 3);
  put_set(ring_of(userdata), lane, start, Form::Strided, address);
  put(ring_of(userdata), start + 2, read_in_turn(ring_of(userdata), address));
  return SANITIZER_PATCH_SUCCESS;
}

/// A callback runs with the constant banks of the kernel that called it.
template <unsigned kBank>
__device__ __forceinline__ unsigned read_constant(unsigned offset) {
  unsigned value = 0;
  if (kBank == kParameterBank) {
    asm volatile("ld.param::entry.u32 %0, [%1];"
                 : "=r"(value)
                 : "l"(Word{offset} - kFirstParameter));
  } else if (kBank == kVariableBank) {
    asm volatile("ld.const.u32 %0, [%1];" : "=r"(value) : "l"(Word{offset}));
  } else {
    // PTX has no name for this bank.
    Word start = 0;
    asm volatile("ld.param::entry.u64 %0, [%1];"
                 : "=l"(start)
                 : "l"(Word{address_of_bank(kBank)} - kFirstParameter));
    value = read<Kind::Global, std::uint32_t>(start + offset);
  }
  return value;
}

template <unsigned kBank>
__device__ __forceinline__ void write_bank(void* userdata, const Lanes& lanes, Word pc,
                                           unsigned bytes) {
#pragma unroll 1
  for (unsigned offset = 0; offset < bytes; offset += 4 * kConstantsInRecord) {
    const unsigned words = min((bytes - offset + 3) / 4, kConstantsInRecord);
    const Word start =
        begin_record(userdata, lanes, pc, Kind::Constants, kBank << 16 | offset, words);
#pragma unroll 1
    for (unsigned word = lanes.rank; word < words; word += lanes.count) {
      put(ring_of(userdata), start + word, read_constant<kBank>(offset + 4 * word));
    }
    __syncwarp(lanes.mask);
  }
}

/// The lanes that exit with the launch's first thread record its constants.
__device__ __forceinline__ void write_constants(void* userdata, Word pc) {
  const Lanes lanes = active_lanes();
  if (is_recording(userdata) && warp_number() == 0 && lanes.first == 0) {
    const volatile BankSizes& sizes = ring_of(userdata).bank_sizes[launch_tag(userdata)];
    write_bank<kParameterBank>(userdata, lanes, pc, sizes.parameter_bytes);
    write_bank<kVariableBank>(userdata, lanes, pc, sizes.variable_bytes);
#if __CUDA_ARCH__ == 900
    write_bank<kAddressBank>(userdata, lanes, pc, sizes.address_bytes);
#endif
  }
  __syncwarp(lanes.mask);
}

}  // namespace

#define GPUSIM_CALLBACK extern "C" __device__ __noinline__ SanitizerPatchResult

GPUSIM_CALLBACK gpusim_on_global(void* userdata, uint64_t pc, Word address, uint32_t bytes,
                                 uint32_t flags) {
  if (bytes == 4 && active_lanes().count == 1 && wants_values<kAtomic>(userdata, pc, flags)) {
    return write_atomic(userdata, pc, address);
  }
  return write_access<Kind::Global>(userdata, pc, address, bytes, flags);
}

GPUSIM_CALLBACK gpusim_on_prefetch(void* userdata, uint64_t pc, Word address) {
  return write_record<1>(userdata, pc, Kind::Global, 0, address);
}

GPUSIM_CALLBACK gpusim_on_shared(void* userdata, uint64_t pc, Word address, uint32_t bytes,
                                 uint32_t flags) {
  return write_access<Kind::Shared>(userdata, pc, address, bytes, flags);
}

GPUSIM_CALLBACK gpusim_on_remote(void* userdata, uint64_t pc, Word address, uint32_t bytes,
                                 uint32_t flags) {
  return write_access<Kind::Remote>(userdata, pc, address, bytes, flags);
}

/// It runs after a wait that has succeeded, but before any other operation on an mbarrier.
GPUSIM_CALLBACK gpusim_on_mbarrier(void* userdata, uint64_t pc, Word address, uint32_t kind) {
#if __CUDA_ARCH__ >= 900
  unsigned parity = 0;
  if (kind == SANITIZER_CUDA_BARRIER_WAIT) {
    // The phase that was waited for is the latest to have ended.
    asm volatile(
        "{ .reg .pred ended; mbarrier.test_wait.parity.shared.b64 ended, [%1], 1;"
        "selp.u32 %0, 1, 0, ended; }"
        : "=r"(parity)
        : "r"(own_shared_address(address)));
  }
  return write_record<1>(userdata, pc, Kind::Mbarrier, 0, address | parity);
#else
  return write_record<0>(userdata, pc, Kind::Passage, 0);
#endif
}

GPUSIM_CALLBACK gpusim_on_local(void* userdata, uint64_t pc, Word address, uint32_t bytes,
                                uint32_t flags) {
  return write_access<Kind::Local>(userdata, pc, address, bytes, flags);
}

GPUSIM_CALLBACK gpusim_on_matrix(void* userdata, uint64_t pc, uint32_t address, uint32_t bytes,
                                 uint32_t flags, uint32_t matrices) {
  const bool names_a_row = active_lanes().rank < 8 * matrices;
  return write_access<Kind::Shared>(userdata, pc, address, bytes, flags, names_a_row);
}

GPUSIM_CALLBACK gpusim_on_async_copy(void* userdata, uint64_t pc, Word source,
                                     uint32_t destination) {
  return write_record<2>(userdata, pc, Kind::AsyncCopy, 0, source, destination);
}

GPUSIM_CALLBACK gpusim_on_barrier(void* userdata, uint64_t pc, uint32_t number, uint32_t threads) {
  return write_record<0>(userdata, pc, Kind::Barrier, threads * 16 + number % 16);
}

GPUSIM_CALLBACK gpusim_on_exit(void* userdata, uint64_t pc) {
  write_constants(userdata, pc);
  unsigned dynamic_shared_bytes = 0;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(dynamic_shared_bytes));
  return write_record<0>(userdata, pc, Kind::Exit, dynamic_shared_bytes);
}

GPUSIM_CALLBACK gpusim_on_passage(void* userdata, uint64_t pc) {
  return write_record<0>(userdata, pc, Kind::Passage, 0);
}
