#pragma once

#include <cstdint>
#include <vector>

#include "base/file.hpp"
#include "gpusim/kernel_info.hpp"
#include "trace/native/bytes.hpp"
#include "trace/native/records.hpp"

namespace gpusim {

/// A frame, unpacked: how each warp of some consecutive blocks starts.
struct BlockFrame {
  struct Warp {
    std::uint64_t used_slots = 0;
    std::uint32_t first_base = 0;   ///< An index in `bases`; one follows for each used slot.
    std::uint32_t head_offset = 0;  ///< An offset in `bytes`.
    std::uint32_t head_size = 0;
    std::uint64_t tail_offset = 0;
    std::uint64_t tail_size = 0;
  };

  /// Reads and checks the frame of `block_count` blocks that `entry` names.
  BlockFrame(const File& file, const KernelInfo& info, const FrameEntry& entry,
             std::uint64_t block_count);

  bool holds(std::uint64_t ordinal) const { return ordinal - first_block < blocks.size(); }

  std::uint64_t first_block = 0;
  std::vector<std::uint64_t> blocks;  ///< Linear indexes in the grid.
  std::vector<Warp> warps;
  std::vector<Address> bases;
  ByteBuffer bytes;
};

}  // namespace gpusim
