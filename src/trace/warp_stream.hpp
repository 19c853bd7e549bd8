#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "isa/lanes.hpp"
#include "trace/native/stream_format.hpp"
#include "trace/native/varint.hpp"

namespace gpusim {

class BlockReader;
class File;

/// The instructions that one warp executes, decoded a few KiB at a time. BlockReader::open_block
/// starts it, and may start it again for another block. It is valid while its kernel is open.
///
///     for (; !stream.done(); stream.advance(reader)) {
///       const Instruction& instruction = code.instructions[stream.instruction()];
///       for (unsigned set = 0; set < instruction.address_sets; ++set) {
///         use(stream.read_addresses(scratch));
///       }
///     }
class alignas(64) WarpStream {
 public:
  WarpStream() = default;
  /// A copy would point into the original's chunk.
  WarpStream(WarpStream&&) = default;
  WarpStream& operator=(WarpStream&&) = default;

  bool done() const { return instruction_ == run_end_; }
  /// The next instruction's index in KernelCode::instructions.
  std::uint32_t instruction() const { return instruction_; }
  /// The lanes that are active and pass its guard; there may be none.
  LaneMask mask() const { return mask_; }

  /// How many instructions it has moved past.
  std::uint64_t position() const { return run_end_position_ - run_left(); }
  /// How many consecutive instructions come next under this mask.
  std::uint32_t run_left() const { return run_end_ - instruction_; }
  /// The base slot of the next address set.
  unsigned next_slot() const { return *cursor_ & stream_format::kSlotBits; }
  Address base_in(unsigned slot) const { return bases_[slot]; }

  /// Must be called exactly Instruction::address_sets times before advance(), even when the mask
  /// is empty. The offsets lie in the kernel's table of shapes or, with kNoShape, in `scratch`.
  LaneAddresses read_addresses(LaneArray& scratch) {
    const std::uint8_t tag = *cursor_++;
    LaneAddresses addresses;
    addresses.mask = (tag & stream_format::kOwnMask) != 0 ? take_fixed<LaneMask>(cursor_) : mask_;
    Address& base = bases_[tag & stream_format::kSlotBits];
    base += unzigzag(take_varint(cursor_));
    addresses.base = base;
    if ((tag & stream_format::kListed) != 0) {
      read_list(addresses.mask, scratch);
      addresses.offsets = &scratch;
      return addresses;
    }
    const std::uint64_t shape = take_varint(cursor_);
    if (shape >= shape_count_ || cursor_ > end_) [[unlikely]] {
      fail();
    }
    addresses.shape = static_cast<std::uint32_t>(shape);
    addresses.offsets = shapes_ + shape;
    return addresses;
  }

  /// Where it reads next, for the host to prefetch.
  const void* upcoming_bytes() const { return cursor_; }

  /// Up to run_left() at once, if their address sets have been read.
  void advance(BlockReader& reader, std::uint32_t instructions = 1) {
    instruction_ += instructions;
    if (instruction_ == run_end_) {
      start_run(reader);
    }
  }

 private:
  friend class BlockReader;

  void set_chunk(std::span<const std::uint8_t> bytes);
  void start_run(BlockReader& reader);
  void read_list(LaneMask mask, LaneArray& offsets);
  [[noreturn]] void fail() const;

  // What each instruction needs comes first, in one cache line.
  std::uint32_t instruction_ = 0;
  std::uint32_t run_end_ = 0;
  LaneMask mask_ = 0;
  LaneMask last_partial_mask_ = 0;
  std::uint32_t shape_count_ = 0;
  std::uint32_t instruction_count_ = 0;
  const std::uint8_t* cursor_ = nullptr;
  const std::uint8_t* end_ = nullptr;
  const LaneArray* shapes_ = nullptr;
  std::uint64_t run_end_position_ = 0;
  /// The part of the file that holds this warp's later chunks.
  std::uint64_t tail_offset_ = 0;
  std::uint64_t tail_end_ = 0;

  std::array<Address, stream_format::kSlotCount> bases_{};
  std::vector<std::uint8_t> chunk_;
  const File* file_ = nullptr;
};

}  // namespace gpusim
