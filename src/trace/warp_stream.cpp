#include "trace/warp_stream.hpp"

#include <algorithm>

#include "trace/kernel_reader.hpp"
#include "trace/native/address_list.hpp"
#include "trace/native/bytes.hpp"

namespace gpusim {

using stream_format::MaskCode;

void WarpStream::set_chunk(std::span<const std::uint8_t> bytes) {
  const std::size_t size = bytes.size() + stream_format::kChunkPadding;
  chunk_.reserve(size);  // Exactly, where resize() alone might double it.
  chunk_.resize(size);
  std::ranges::copy(bytes, chunk_.begin());
  cursor_ = chunk_.data();
  end_ = cursor_ + bytes.size();
}

void WarpStream::start_run(BlockReader& reader) {
  if (cursor_ == end_) {
    if (tail_offset_ == tail_end_) {
      instruction_ = 0;
      run_end_ = 0;
      return;
    }
    reader.load_next_chunk(*this);
  }
  const std::uint64_t header = take_varint(cursor_);
  const std::uint64_t length = header >> stream_format::kMaskCodeBits;
  const std::uint64_t first = take_varint(cursor_);
  switch (static_cast<MaskCode>(header % (1U << stream_format::kMaskCodeBits))) {
    case MaskCode::AllLanes:
      mask_ = kAllLanes;
      break;
    case MaskCode::NoLanes:
      mask_ = 0;
      break;
    case MaskCode::Follows:
      last_partial_mask_ = take_fixed<LaneMask>(cursor_);
      [[fallthrough]];
    case MaskCode::AsBefore:
      mask_ = last_partial_mask_;
      break;
  }
  if (cursor_ > end_ || length == 0 || first >= instruction_count_ ||
      length > instruction_count_ - first) {
    fail();
  }
  instruction_ = static_cast<std::uint32_t>(first);
  run_end_ = static_cast<std::uint32_t>(first + length);
  run_end_position_ += length;
}

void WarpStream::read_list(LaneMask mask, LaneArray& offsets) {
  if (!take_address_list(cursor_, end_, mask, offsets)) {
    fail();
  }
}

void WarpStream::fail() const {
  fail_damaged(file_->name(), "a warp's stream is malformed");
}

}  // namespace gpusim
