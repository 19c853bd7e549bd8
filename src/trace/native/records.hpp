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

/// One address or file offset minus another, modulo 2^64.
struct Difference {
  std::uint64_t value = 0;

  bool operator==(const Difference&) const = default;
};

/// A frame holds the first chunk of every warp of some consecutive blocks. Those warps' later
/// chunks, their tails, lie just before it.
struct FrameEntry {
  std::uint64_t first_block = 0;  ///< An ordinal among the recorded blocks.
  std::uint64_t tails_offset = 0;
  std::uint64_t tails_size = 0;
  std::uint32_t size = 0;

  // Only a SharingIndex stores these.
  /// What to add to the bases in each slot, for a frame that an earlier launch stored.
  std::vector<Difference> base_shifts;
  /// If there are any, the tails lie anywhere: each at this distance from the end of the one
  /// before, and the first from `tails_offset`.
  std::vector<Difference> tail_gaps;
};

struct KernelIndex {
  std::vector<LaneArray> shapes;
  std::vector<FrameEntry> frames;
  std::vector<TensorMap> tensor_maps;
};

/// The index of a launch that uses parts of earlier ones.
struct SharingIndex {
  std::uint64_t shapes_offset = 0;  ///< Of the index whose shapes it has; 0 if it has its own.
  KernelIndex index;
};

}  // namespace gpusim
