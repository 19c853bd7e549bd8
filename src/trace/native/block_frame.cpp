#include "trace/native/block_frame.hpp"

#include <algorithm>
#include <array>

#include "base/bits.hpp"
#include "base/host_instructions.hpp"
#include "trace/kernel_reader.hpp"
#include "trace/native/sections.hpp"

namespace gpusim {

BlockFrame::BlockFrame(const File& file, const KernelInfo& info, const FrameEntry& entry,
                       std::uint64_t block_count)
    : first_block(entry.first_block) {
  ByteBuffer packed(entry.size);
  const std::uint64_t tails_end = entry.tails_offset + entry.tails_size;
  read_exactly(file, tails_end, packed);
  decompress(packed, stream_format::kMaxFrameBytes, file.name(), bytes);

  ByteReader reader(bytes, file.name());
  std::array<Address, stream_format::kSlotCount> last_bases{};
  std::uint64_t tail_offset = entry.tails_offset;
  const auto read_warp = [&] {
    Warp warp{.used_slots = reader.number(),
              .first_base = static_cast<std::uint32_t>(bases.size())};
    for (const unsigned slot : SetBits(warp.used_slots)) {
      Address& base = last_bases[slot];
      base += unzigzag(reader.number());
      bases.push_back(base);
    }
    warp.tail_offset = tail_offset;
    warp.tail_size = reader.number();
    const ByteView head = reader.bytes(reader.number());
    if (warp.tail_size > tails_end - tail_offset || head.size() > stream_format::kChunkBytes) {
      reader.fail("a warp's stream is longer than its place");
    }
    warp.head_offset = static_cast<std::uint32_t>(head.data() - bytes.data());
    warp.head_size = static_cast<std::uint32_t>(head.size());
    tail_offset += warp.tail_size;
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
