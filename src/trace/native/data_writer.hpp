#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "gpusim/kernel_info.hpp"
#include "trace/native/hasher.hpp"
#include "trace/native/records.hpp"
#include "trace/native/sections.hpp"
#include "trace/native/stored_parts.hpp"

namespace gpusim {

/// Writes kernels' tails, frames and indexes, and leaves out what an earlier launch has stored: a
/// whole launch, a warp's tail, or a frame that differs only in where each slot's bases start. The
/// layers of a model thus share their data, even if timing made a few of their warps differ.
///
/// A kernel is begin(), each frame after its warps' tails, end() and write_index().
class DataWriter {
 public:
  explicit DataWriter(SectionWriter& output);

  void begin();
  /// Takes back all that was written since begin().
  void abandon();

  /// A warp's tail comes in any number of parts. A warp with no tail makes neither call.
  void add_to_tail(ByteView packed);
  void end_tail();
  /// `raw` is a well-formed frame whose blocks have that many warps.
  void add_frame(std::uint64_t first_block, ByteView raw, unsigned warp_count);
  /// Adds the frames and tails of a kernel in another file, without packing them again.
  void copy_frames(const File& source, const KernelInfo& info, std::span<const FrameEntry> frames);

  void end(std::vector<LaneArray> shapes, std::vector<TensorMap> tensor_maps);
  /// Returns the offset of the kernel's index, which may be that of an earlier launch.
  std::uint64_t write_index();

  /// Compresses into a buffer that lasts until the next call, or the next frame.
  ByteView pack(ByteView raw, ByteView context) { return output_.pack(raw, context); }

 private:
  struct StoredFrame {
    std::uint64_t offset = 0;
    std::uint32_t size = 0;
    std::vector<Address> first_bases;  ///< By slot.
  };

  /// `packed` is empty unless the caller has it.
  void add_frame(FrameEntry entry, ByteView raw, unsigned warp_count, ByteView packed);
  void copy_tail(const File& source, std::uint64_t offset, std::uint64_t size);
  void start_frame();

  SectionWriter& output_;
  StoredParts<std::uint64_t> tails_;
  StoredParts<StoredFrame> frames_;
  StoredParts<std::uint64_t> launches_;      ///< The offset of each one's index.
  StoredParts<std::uint64_t> shape_tables_;  ///< The offset of an index that holds each.

  // The open kernel.
  std::uint64_t section_offset_ = 0;
  KernelIndex index_;
  bool shares_frames_ = false;
  Hasher launch_hasher_;
  Fingerprint launch_;
  std::optional<std::uint64_t> repeated_index_;

  // Its open frame.
  struct Tail {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };
  std::uint64_t tails_offset_ = 0;
  std::vector<Tail> frame_tails_;
  std::uint64_t tail_size_ = 0;
  Hasher part_hasher_;
};

}  // namespace gpusim
