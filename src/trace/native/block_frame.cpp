#include "trace/native/block_frame.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "base/bits.hpp"
#include "base/host_instructions.hpp"
#include "trace/kernel_reader.hpp"
#include "trace/native/sections.hpp"

namespace gpusim {
namespace {

/// Says where each tail of a frame lies, in the order of its warps.
class TailFinder {
 public:
  TailFinder(const File& file, const FrameEntry& entry)
      : file_(file),
        gaps_(entry.tail_gaps),
        has_gaps_(!gaps_.empty()),
        next_(entry.tails_offset),
        limit_(has_gaps_ ? file.size() : entry.tails_offset + entry.tails_size) {}

  std::uint64_t offset_of_next(std::uint64_t size) {
    if (has_gaps_ && size > 0) {
      if (gaps_.empty()) {
        fail_damaged(file_.name(), "a frame has more tails than its index says");
      }
      next_ += gaps_.front().value;
      gaps_ = gaps_.subspan(1);
    }
    if (next_ > limit_ || size > limit_ - next_) {
      fail_damaged(file_.name(), "a warp's stream is longer than its place");
    }
    return std::exchange(next_, next_ + size);
  }

 private:
  const File& file_;
  std::span<const Difference> gaps_;
  bool has_gaps_;
  std::uint64_t next_;
  std::uint64_t limit_;
};

}  // namespace

BlockFrame::BlockFrame(const File& file, const KernelInfo& info, const FrameEntry& entry,
                       std::uint64_t block_count)
    : first_block(entry.first_block) {
  ByteBuffer packed(entry.size);
  read_exactly(file, entry.tails_offset + entry.tails_size, packed);
  decompress(packed, stream_format::kMaxFrameBytes, file.name(), bytes);

  ByteReader reader(bytes, file.name());
  std::array<Address, stream_format::kSlotCount> last_bases{};
  if (entry.base_shifts.size() > last_bases.size()) {
    reader.fail("a frame has more base shifts than slots");
  }
  std::ranges::transform(entry.base_shifts, last_bases.begin(), &Difference::value);
  TailFinder tails(file, entry);
  const auto read_warp = [&] {
    Warp warp{.used_slots = reader.number(),
              .first_base = static_cast<std::uint32_t>(bases.size())};
    for (const unsigned slot : SetBits(warp.used_slots)) {
      Address& base = last_bases[slot];
      base += unzigzag(reader.number());
      bases.push_back(base);
    }
    warp.tail_size = reader.number();
    warp.tail_offset = tails.offset_of_next(warp.tail_size);
    const ByteView head = reader.bytes(reader.number());
    if (head.size() > stream_format::kChunkBytes) {
      reader.fail("a warp's stream is longer than its place");
    }
    warp.head_offset = static_cast<std::uint32_t>(head.data() - bytes.data());
    warp.head_size = static_cast<std::uint32_t>(head.size());
    return warp;
  };

  const unsigned warp_count = warps_per_block(info);
  // Each warp takes some bytes, so a damaged count cannot claim much.
  warps.reserve(std::min<std::uint64_t>(block_count * warp_count, bytes.size() / 3));
  run_optimized([&] {
    for (std::uint64_t next = 0; blocks.size() < block_count; next = blocks.back() + 1) {
      const std::uint64_t skipped = reader.number();
      if (skipped >= info.grid.volume() - next) {
        reader.fail("a block lies outside its grid");
      }
      blocks.push_back(next + skipped);
      for (unsigned warp = 0; warp < warp_count; ++warp) {
        warps.push_back(read_warp());
      }
    }
  });
  if (!reader.empty()) {
    reader.fail("a frame holds more blocks than its index says");
  }
}

}  // namespace gpusim
