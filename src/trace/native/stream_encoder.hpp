#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "isa/lanes.hpp"
#include "trace/kernel_reader.hpp"
#include "trace/native/data_writer.hpp"
#include "trace/native/stream_format.hpp"

namespace gpusim {

/// Consecutive instructions under one mask. With address sets, which ShapeTable has classified,
/// it is a single instruction.
struct Step {
  std::uint32_t first = 0;
  std::uint32_t count = 1;
  LaneMask mask = 0;
  std::span<const LaneAddresses> address_sets;
};

/// Turns steps, given warp by warp, into the frames and tails of a data section.
class StreamEncoder {
 public:
  StreamEncoder(DataWriter& output, const KernelCode& code, const KernelInfo& info)
      : output_(output), code_(code), info_(info) {}

  void append(WarpId warp, const Step& step);
  void finish();
  std::uint64_t block_count() const { return block_count_; }

 private:
  using Bases = std::array<Address, stream_format::kSlotCount>;

  [[gnu::noinline]] void move_to(WarpId warp);
  void put_address_set(std::size_t site, const LaneAddresses& addresses);
  unsigned slot_for(std::size_t site, const LaneAddresses& addresses);
  void end_run();
  [[gnu::noinline]] void end_chunk();
  void end_warp();
  void end_block();
  void end_frame();

  DataWriter& output_;
  const KernelCode& code_;
  const KernelInfo& info_;
  /// The slot of each instruction's first address set; 0 until it has one.
  std::vector<std::uint8_t> global_slots_;
  unsigned global_sites_ = 0;

  std::uint32_t run_first_ = 0;
  std::uint32_t run_count_ = 0;
  LaneMask run_mask_ = 0;
  std::array<std::uint8_t, stream_format::kChunkBytes> run_addresses_{};
  std::size_t run_addresses_size_ = 0;

  std::optional<WarpId> warp_;
  LaneMask last_partial_mask_ = 0;
  std::uint64_t used_slots_ = 0;
  Bases bases_{};
  Bases first_bases_{};
  ByteBuffer chunk_;
  ByteBuffer previous_chunk_;
  ByteBuffer head_;
  std::uint64_t tail_size_ = 0;

  ByteBuffer frame_;
  std::uint64_t frame_first_block_ = 0;
  Bases frame_first_bases_{};  ///< Those of the last warp in this frame that used each slot.
  std::uint64_t next_block_ = 0;
  std::uint64_t block_count_ = 0;
};

}  // namespace gpusim
