#include "trace/native/stream_encoder.hpp"

#include <stdexcept>
#include <utility>

#include "base/bits.hpp"
#include "trace/native/address_list.hpp"

namespace gpusim {
namespace {

using stream_format::kChunkBytes;
using stream_format::kSlotCount;
using stream_format::MaskCode;

constexpr std::size_t kFrameTargetBytes = std::size_t{256} << 10;
constexpr std::size_t kMaxRunHeaderBytes = 2 * kMaxVarintBytes + sizeof(LaneMask);
constexpr std::size_t kMaxSetBytes = 1 + sizeof(LaneMask) + kMaxVarintBytes + kMaxListBytes;
/// A chunk this full may not have room for one more step and the headers of two runs.
constexpr std::size_t kChunkFullBytes = kChunkBytes - 2 * (kMaxRunHeaderBytes + kMaxSetBytes);
constexpr unsigned kSlotsByShape = 8;

}  // namespace

void StreamEncoder::append(WarpId warp, const Step& step) {
  if (warp_ != warp) {
    move_to(warp);
  }
  if (chunk_.size() + run_addresses_size_ > kChunkFullBytes) {
    end_run();
    end_chunk();
  }
  if (run_count_ == 0 || step.first != run_first_ + run_count_ || step.mask != run_mask_) {
    end_run();
    run_first_ = step.first;
    run_mask_ = step.mask;
  }
  run_count_ += step.count;
  for (std::size_t set = 0; set < step.address_sets.size(); ++set) {
    put_address_set(std::size_t{step.first} * 2 + set, step.address_sets[set]);
  }
}

void StreamEncoder::finish() {
  end_block();
  end_frame();
}

void StreamEncoder::move_to(WarpId warp) {
  if (warp_ && warp < *warp_) {
    throw std::logic_error("a kernel's warps were not appended in the promised order");
  }
  if (warp.block >= info_.grid.volume() || warp.warp >= warps_per_block(info_)) {
    throw std::logic_error("a warp outside its kernel was appended");
  }
  if (!warp_ || warp.block != warp_->block) {
    end_block();
    append_number(frame_, warp.block - next_block_);
    next_block_ = warp.block + 1;
    ++block_count_;
    warp_ = WarpId{.block = warp.block};
  }
  for (; warp_->warp < warp.warp; ++warp_->warp) {
    end_warp();
  }
}

void StreamEncoder::put_address_set(std::size_t site, const LaneAddresses& addresses) {
  const bool listed = addresses.shape == LaneAddresses::kNoShape;
  const bool own_mask = addresses.mask != run_mask_;
  const unsigned slot = slot_for(site, addresses);
  std::array<std::uint8_t, kMaxListBytes> pattern;
  std::uint8_t* pattern_end = pattern.data();
  Address base = addresses.base;
  if (listed) {
    base = put_address_list(pattern_end, addresses);
  } else {
    put_varint(pattern_end, addresses.shape);
  }

  if (addresses.mask == 0) {
    base = bases_[slot];
  } else if ((used_slots_ & bit(slot)) == 0) {
    used_slots_ |= bit(slot);
    first_bases_[slot] = base;
    bases_[slot] = base;
  }

  std::uint8_t* cursor = &run_addresses_[run_addresses_size_];
  *cursor++ = static_cast<std::uint8_t>(slot | (own_mask ? stream_format::kOwnMask : 0) |
                                        (listed ? stream_format::kListed : 0));
  if (own_mask) {
    put_fixed(cursor, addresses.mask);
  }
  put_varint(cursor, zigzag(base - bases_[slot]));
  bases_[slot] = base;
  cursor = std::copy(pattern.data(), pattern_end, cursor);
  run_addresses_size_ = static_cast<std::size_t>(cursor - run_addresses_.data());
}

/// Each global access gets its own slot until they run out, so that its step is its loop's stride.
/// Shared and local addresses recur anyway; those of one shape tend to differ by a constant.
unsigned StreamEncoder::slot_for(std::size_t site, const LaneAddresses& addresses) {
  const std::size_t instruction = site / 2;
  const Space space = code_.instructions[instruction].space;
  if (site % 2 == 1 || space == Space::Shared || space == Space::Local) {
    return addresses.shape % kSlotsByShape;
  }
  if (instruction >= global_slots_.size()) {
    global_slots_.resize(code_.instructions.size());
  }
  if (global_slots_[instruction] == 0) {
    global_slots_[instruction] =
        static_cast<std::uint8_t>(kSlotsByShape + global_sites_++ % (kSlotCount - kSlotsByShape));
  }
  return global_slots_[instruction];
}

void StreamEncoder::end_run() {
  if (run_count_ == 0) {
    return;
  }
  MaskCode code = MaskCode::Follows;
  if (run_mask_ == kAllLanes) {
    code = MaskCode::AllLanes;
  } else if (run_mask_ == 0) {
    code = MaskCode::NoLanes;
  } else if (run_mask_ == last_partial_mask_) {
    code = MaskCode::AsBefore;
  }
  append_number(chunk_, (run_count_ << stream_format::kMaskCodeBits) | static_cast<unsigned>(code));
  append_number(chunk_, run_first_);
  if (code == MaskCode::Follows) {
    append_bytes(chunk_, fixed_bytes(run_mask_));
    last_partial_mask_ = run_mask_;
  }
  append_bytes(chunk_, std::span(run_addresses_).first(run_addresses_size_));
  run_count_ = 0;
  run_addresses_size_ = 0;
}

/// A later chunk is packed against the one before it, so a long loop costs next to nothing.
void StreamEncoder::end_chunk() {
  if (chunk_.empty()) {
    return;
  }
  if (head_.empty()) {
    head_ = chunk_;
  } else {
    const ByteView packed = output_.pack(chunk_, previous_chunk_);
    const auto size = static_cast<std::uint16_t>(packed.size());
    output_.add_to_tail(fixed_bytes(size));
    output_.add_to_tail(packed);
    tail_size_ += sizeof size + size;
  }
  previous_chunk_.swap(chunk_);
  chunk_.clear();
}

void StreamEncoder::end_warp() {
  end_run();
  end_chunk();
  if (tail_size_ > 0) {
    output_.end_tail();
  }
  append_number(frame_, used_slots_);
  for (const unsigned slot : SetBits(used_slots_)) {
    append_number(frame_, zigzag(first_bases_[slot] - frame_first_bases_[slot]));
    frame_first_bases_[slot] = first_bases_[slot];
  }
  append_number(frame_, tail_size_);
  append_number(frame_, head_.size());
  append_bytes(frame_, head_);
  head_.clear();
  tail_size_ = 0;
  used_slots_ = 0;
  last_partial_mask_ = 0;
}

void StreamEncoder::end_block() {
  if (!warp_) {
    return;
  }
  for (unsigned warp = warp_->warp; warp < warps_per_block(info_); ++warp) {
    end_warp();
  }
  if (frame_.size() >= kFrameTargetBytes) {
    end_frame();
  }
}

void StreamEncoder::end_frame() {
  if (frame_.empty()) {
    return;
  }
  output_.add_frame(std::exchange(frame_first_block_, block_count_), frame_,
                    warps_per_block(info_));
  frame_.clear();
  frame_first_bases_ = {};
  next_block_ = 0;
}

}  // namespace gpusim
