#include "trace/native/data_writer.hpp"

#include <algorithm>
#include <utility>

#include "base/bits.hpp"
#include "trace/kernel_reader.hpp"
#include "trace/native/block_frame.hpp"
#include "trace/native/record_codec.hpp"

namespace gpusim {
namespace {

// These keep the tables to a few megabytes each.
constexpr std::size_t kMostRemembered = std::size_t{1} << 16;
constexpr std::size_t kMostFramesRemembered = std::size_t{1} << 14;

constexpr std::size_t kCopyBytes = std::size_t{1} << 20;
/// A shorter table of shapes is not worth a reference, nor the version that one needs.
constexpr std::size_t kLeastSharedShapes = 8;

/// Gives `hasher` all of a frame but the first base of each slot, and returns those. The frame
/// stores every later base as a difference, so the rest does not depend on where its buffers lie.
std::vector<Address> hash_without_first_bases(ByteView frame, unsigned warp_count, Hasher& hasher) {
  hasher.add(fixed_bytes(warp_count));
  std::vector<Address> first_bases;
  std::uint64_t seen_slots = 0;
  const std::uint8_t* const end = frame.data() + frame.size();
  const std::uint8_t* unhashed = frame.data();
  for (const std::uint8_t* cursor = frame.data(); cursor != end;) {
    take_varint(cursor);  // The blocks skipped.
    for (unsigned warp = 0; warp < warp_count; ++warp) {
      const std::uint64_t used_slots = take_varint(cursor);
      for (const unsigned slot : SetBits(used_slots)) {
        const std::uint8_t* const field = cursor;
        const std::uint64_t difference = take_varint(cursor);
        if ((seen_slots & bit(slot)) == 0) {
          hasher.add({std::exchange(unhashed, cursor), field});
          first_bases.resize(std::max<std::size_t>(first_bases.size(), slot + 1));
          first_bases[slot] = unzigzag(difference);
        }
      }
      seen_slots |= used_slots;
      take_varint(cursor);  // The size of the tail.
      const std::uint64_t head_size = take_varint(cursor);
      cursor += head_size;
    }
  }
  hasher.add({unhashed, end});
  return first_bases;
}

void clear_if_all_zero(std::vector<Difference>& differences) {
  if (std::ranges::count(differences, Difference{}) == std::ssize(differences)) {
    differences = std::vector<Difference>();
  }
}

bool is_relocated(const FrameEntry& frame) {
  return !frame.base_shifts.empty() || !frame.tail_gaps.empty();
}

}  // namespace

DataWriter::DataWriter(SectionWriter& output)
    : output_(output),
      tails_(kMostRemembered),
      frames_(kMostFramesRemembered),
      launches_(kMostRemembered),
      shape_tables_(kMostRemembered) {}

void DataWriter::begin() {
  section_offset_ = output_.begin_section();
  index_ = {};
  shares_frames_ = false;
  start_frame();
}

void DataWriter::abandon() {
  output_.rewind(section_offset_);
  tails_.drop_added();
  frames_.drop_added();
  launch_hasher_.take();
  part_hasher_.take();
  tail_size_ = 0;
}

void DataWriter::start_frame() {
  tails_offset_ = output_.offset();
  frame_tails_.clear();
}

void DataWriter::add_to_tail(ByteView packed) {
  part_hasher_.add(packed);
  output_.write(packed);
  tail_size_ += packed.size();
}

/// A tail may be larger than memory, so it is written first and taken back if it is a repeat.
void DataWriter::end_tail() {
  const Fingerprint content = part_hasher_.take();
  launch_hasher_.add(fixed_bytes(content));
  Tail tail{output_.offset() - tail_size_, std::exchange(tail_size_, 0)};
  if (const std::uint64_t* stored = tails_.find(content)) {
    output_.rewind(std::exchange(tail.offset, *stored));
  } else {
    tails_.add(content, tail.offset);
  }
  frame_tails_.push_back(tail);
}

void DataWriter::add_frame(std::uint64_t first_block, ByteView raw, unsigned warp_count) {
  add_frame({.first_block = first_block}, raw, warp_count, {});
}

void DataWriter::add_frame(FrameEntry entry, ByteView raw, unsigned warp_count, ByteView packed) {
  const std::vector<Address> first_bases = hash_without_first_bases(raw, warp_count, part_hasher_);
  const Fingerprint content = part_hasher_.take();
  const StoredFrame* stored = frames_.find(content);
  launch_hasher_.add(fixed_bytes(content));
  entry.base_shifts.resize(first_bases.size());
  for (std::size_t slot = 0; slot < first_bases.size(); ++slot) {
    const Address wanted = first_bases[slot] + entry.base_shifts[slot].value;
    launch_hasher_.add(fixed_bytes(wanted));
    entry.base_shifts[slot] = {wanted - (stored ? stored->first_bases : first_bases)[slot]};
  }
  clear_if_all_zero(entry.base_shifts);

  if (stored != nullptr) {
    entry.tails_offset = stored->offset;
    entry.size = stored->size;
    shares_frames_ = true;
  } else {
    packed = packed.empty() ? output_.pack(raw) : packed;
    entry.tails_offset = tails_offset_;
    entry.tails_size = output_.offset() - tails_offset_;
    entry.size = static_cast<std::uint32_t>(packed.size());
    frames_.add(content, {output_.offset(), entry.size, first_bases});
    output_.write(packed);
  }
  std::uint64_t tails_end = entry.tails_offset;
  for (const Tail& tail : frame_tails_) {
    entry.tail_gaps.push_back({tail.offset - std::exchange(tails_end, tail.offset + tail.size)});
  }
  if (tails_end == entry.tails_offset + entry.tails_size) {
    clear_if_all_zero(entry.tail_gaps);
  }
  index_.frames.push_back(std::move(entry));
  start_frame();
}

void DataWriter::copy_frames(const File& source, const KernelInfo& info,
                             std::span<const FrameEntry> frames) {
  ByteBuffer packed;
  for (std::size_t place = 0; place < frames.size(); ++place) {
    const FrameEntry& entry = frames[place];
    const std::uint64_t end =
        place + 1 < frames.size() ? frames[place + 1].first_block : info.recorded_blocks;
    const BlockFrame frame(source, info, entry, end - entry.first_block);
    for (const BlockFrame::Warp& warp : frame.warps) {
      if (warp.tail_size > 0) {
        copy_tail(source, warp.tail_offset, warp.tail_size);
      }
    }
    packed.resize(entry.size);
    read_exactly(source, entry.tails_offset + entry.tails_size, packed);
    add_frame({.first_block = entry.first_block, .base_shifts = entry.base_shifts}, frame.bytes,
              warps_per_block(info), packed);
  }
}

void DataWriter::copy_tail(const File& source, std::uint64_t offset, std::uint64_t size) {
  ByteBuffer part;
  for (std::uint64_t done = 0; done < size; done += part.size()) {
    part.resize(std::min<std::uint64_t>(size - done, kCopyBytes));
    read_exactly(source, offset + done, part);
    add_to_tail(part);
  }
  end_tail();
}

void DataWriter::end(std::vector<LaneArray> shapes, std::vector<TensorMap> tensor_maps) {
  index_.shapes = std::move(shapes);
  index_.tensor_maps = std::move(tensor_maps);
  launch_hasher_.add(encode_record(index_.shapes));
  launch_hasher_.add(encode_record(index_.tensor_maps));
  launch_ = launch_hasher_.take();
  const std::uint64_t* repeated = launches_.find(launch_);
  repeated_index_ = repeated != nullptr ? std::optional(*repeated) : std::nullopt;
  const bool stored_nothing = output_.offset() == section_offset_ + sizeof(SectionHeader);
  if (repeated_index_ || (stored_nothing && shares_frames_)) {
    abandon();
    return;
  }
  output_.end_section(section_offset_, SectionKind::Data);
  tails_.keep_added();
  frames_.keep_added();
}

std::uint64_t DataWriter::write_index() {
  if (repeated_index_) {
    return *repeated_index_;
  }
  const bool has_many_shapes = index_.shapes.size() >= kLeastSharedShapes;
  const Fingerprint shapes = fingerprint_of(encode_record(index_.shapes));
  const std::uint64_t* stored_shapes =
      shares_frames_ && has_many_shapes ? shape_tables_.find(shapes) : nullptr;
  std::uint64_t offset = 0;
  if (stored_shapes != nullptr || std::ranges::any_of(index_.frames, is_relocated)) {
    SharingIndex sharing{.index = std::move(index_)};
    if (stored_shapes != nullptr) {
      sharing.shapes_offset = *stored_shapes;
      sharing.index.shapes.clear();
    }
    output_.require_version(kSharingVersion);
    offset = output_.write_section(SectionKind::SharingIndex, encode_record(sharing));
  } else {
    offset = output_.write_section(SectionKind::Index, encode_record(index_));
  }
  if (has_many_shapes && stored_shapes == nullptr) {
    shape_tables_.add(shapes, offset);
    shape_tables_.keep_added();
  }
  launches_.add(launch_, offset);
  launches_.keep_added();
  return offset;
}

}  // namespace gpusim
