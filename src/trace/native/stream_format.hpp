#pragma once

#include <cstddef>
#include <cstdint>

/// How a warp's stream is laid out; docs/traces.md is the specification.
///
/// A stream is runs of consecutive static instructions, each followed by its address sets. A set
/// is a shape and a base, and the base is a step from the last one in the same slot. A loop thus
/// repeats its bytes exactly, and so do neighbouring warps, which zstd then all but removes.
namespace gpusim::stream_format {

/// A stream is cut into chunks of at most this size, and a warp holds one of them at a time.
constexpr std::size_t kChunkBytes = 4096;
/// Readable bytes after a chunk, so that a record's fields are read first and checked once.
constexpr std::size_t kChunkPadding = 64;

constexpr unsigned kSlotCount = 64;
constexpr std::size_t kMaxShapes = 4096;
constexpr std::size_t kMaxFrameBytes = std::size_t{1} << 20;

/// The low bits of a run's first number; the rest is its length.
enum class MaskCode : std::uint8_t { AllLanes, NoLanes, AsBefore, Follows };
constexpr unsigned kMaskCodeBits = 2;

// The first byte of an address set: the slot, and two flags.
constexpr std::uint8_t kSlotBits = kSlotCount - 1;
constexpr std::uint8_t kOwnMask = 0x40;
constexpr std::uint8_t kListed = 0x80;

/// Stands in for the bit width of a list that holds steps from lane to lane instead.
constexpr std::uint8_t kListOfSteps = 0xff;
constexpr unsigned kMaxPackedBits = 56;

}  // namespace gpusim::stream_format
