#pragma once

#include <cstdint>
#include <vector>

#include "gpusim/kernel_info.hpp"
#include "isa/lanes.hpp"
#include "isa/tensor_map.hpp"

namespace gpusim {

struct KernelRecord {
  KernelInfo info;
  std::uint64_t code_offset = 0;
  std::uint64_t index_offset = 0;
};

/// A frame holds the first chunk of every warp of some consecutive blocks. Those warps' later
/// chunks, their tails, lie just before it.
struct FrameEntry {
  std::uint64_t first_block = 0;  ///< An ordinal among the recorded blocks.
  std::uint64_t tails_offset = 0;
  std::uint64_t tails_size = 0;
  std::uint32_t size = 0;
};

struct KernelIndex {
  std::vector<LaneArray> shapes;
  std::vector<FrameEntry> frames;
  std::vector<TensorMap> tensor_maps;
};

}  // namespace gpusim
