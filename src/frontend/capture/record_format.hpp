// The records that the device callbacks write: one for each execution of a patched instruction by
// the active lanes of a warp. Shared by the device code, the injected library and the converter.
//
//   word 0   PC / 16 (48 bits) | kind (5) | length in words (8)
//   word 1   block * 32 + warp (47 bits) | launch tag (16)
//   word 2   lane mask (32 bits) | detail (31)
//   then, for each address set, the first active lane's address (61 bits) | form (2), and what the
//   form needs for the other active lanes;
//   then, for a load whose values were asked for, a column for each 32 bits that a lane read. The
//   detail is their number. If all lanes agree, a column is one word with the value. Otherwise that
//   word has kVaried and each lane's top bit, and 31 bits of each active lane follow, two to a
//   word.
//
// Every word leaves its top bit to the ring buffer.
#pragma once

#include <array>
#include <cstdint>

namespace gpusim::capture::record {

using Word = std::uint64_t;

enum class Kind : std::uint8_t {
  Global,
  Shared,
  Local,
  AsyncCopy,  ///< Two address sets: the global source, 0 for a zero fill, then the destination.
  Barrier,    ///< The detail is the thread count * 16 + the barrier's number.
  Exit,       ///< The detail is the launch's dynamic shared memory.
  Passage,    ///< Shows only that the lanes came this way.
  Hint,       ///< Only in spools of earlier releases, and ignored.
  Constants,  ///< 32 bits of a constant bank in each word. The detail is bank * 65536 + offset.
  Remote,     ///< An access to the shared memory of a block in the cluster.
  Mbarrier,   ///< A wait leaves one only if it succeeds, and adds its parity to each address.
  TensorMap,  ///< An address, then 32 bits in each word. The host adds these after the launch.
};

constexpr bool is_execution(Kind kind) {
  return kind <= Kind::Passage || kind == Kind::Remote || kind == Kind::Mbarrier;
}

constexpr Word mbarrier_of(Word recorded) {
  return recorded & ~Word{1};
}

constexpr unsigned parity_of(Word recorded) {
  return static_cast<unsigned>(recorded & 1);
}

constexpr unsigned kTensorMapWords = 32;

enum class Form : std::uint8_t {
  Strided,  ///< One word: the step from each active lane to the next.
  Near,     ///< 31 bits for each active lane, two to a word: its distance from the first.
  Far,      ///< A word for each active lane.
};

constexpr unsigned kHeaderWords = 3;
constexpr unsigned kKindShift = 48;
constexpr unsigned kLengthShift = 53;
constexpr unsigned kTagShift = 47;
constexpr unsigned kDetailShift = 32;
constexpr unsigned kFormShift = 61;
constexpr unsigned kNearBits = 31;
constexpr unsigned kLapShift = 63;
constexpr Word kPayloadMask = (Word{1} << kLapShift) - 1;

constexpr unsigned kTagCount = 1U << 16;
/// A graph's kernels are all given the same pointer, with this tag, and add their grid's id to it.
constexpr unsigned kGraphTag = kTagCount / 2;

constexpr Word kVaried = Word{1} << 32;
constexpr unsigned kMostColumns = 4;
constexpr unsigned kParameterBank = 0;
constexpr unsigned kVariableBank = 3;  ///< Of `__constant__` variables.
constexpr unsigned kAddressBank = 4;   ///< With the addresses of `__device__` variables.

/// Where, on sm_90, the driver puts a bank's generic address in the parameters' bank.
constexpr unsigned address_of_bank(unsigned bank) {
  return bank == kParameterBank ? 0xc0 : 0xb8 + 8 * bank;
}

/// The loads whose values are wanted have a bit in a map, by their address in the code. Addresses
/// share bits, so each launch sets or clears all of its kernel's.
constexpr unsigned kLoadMapWords = 1U << 16;

constexpr unsigned load_map_bit(Word pc) {
  return static_cast<unsigned>(pc / 16 % (kLoadMapWords * 32));
}

constexpr Word low_bits(Word word, unsigned count) {
  return word & ((Word{1} << count) - 1);
}

constexpr unsigned length_of(Word first_word) {
  return static_cast<unsigned>(low_bits(first_word >> kLengthShift, 8));
}

constexpr unsigned tag_of(Word second_word) {
  return static_cast<unsigned>(low_bits(second_word >> kTagShift, 16));
}

/// How much of each constant bank a launch records.
struct BankSizes {
  std::uint32_t parameter_bytes = 0;
  std::uint32_t variable_bytes = 0;
  std::uint32_t address_bytes = 0;
};

/// Lets atomics on one word take turns, so that each finds the value that its record has.
struct AtomicTurns {
  unsigned tickets = 0;
  unsigned served = 0;
  unsigned last_value = 0;  ///< What the latest turn read, before its atomic.
};
constexpr unsigned kAtomicTurnCount = 251;  ///< Words share them, by address.

/// The device's side of the ring. It lies at a multiple of kTagCount, and a launch's callbacks are
/// given its address plus the launch's tag.
struct RingState {
  unsigned long long reserved = 0;  ///< Words claimed so far; the ring holds them modulo its size.
  unsigned long long limit = 0;     ///< A copy of *host_limit, which spares most warps the bus.
  const volatile Word* host_limit = nullptr;  ///< Words before this one may be written.
  volatile Word* words = nullptr;
  const volatile BankSizes* bank_sizes = nullptr;  ///< By tag.
  const std::uint32_t* load_map = nullptr;
  unsigned size_log2 = 0;
  std::array<AtomicTurns, kAtomicTurnCount> turns{};
};

}  // namespace gpusim::capture::record
