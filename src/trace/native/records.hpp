#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "gpusim/kernel_info.hpp"
#include "isa/instruction.hpp"
#include "isa/lanes.hpp"
#include "trace/event.hpp"
#include "trace/native/allowance.hpp"
#include "trace/native/bytes.hpp"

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
};

/// For Provenance, Note, std::vector<Event>, KernelCode, KernelIndex and KernelRecord.
template <typename Record>
Bytes encode_record(const Record& record);

/// Checks that each number fits its field, and nothing more.
template <typename Record>
Record decode_record(ByteView bytes, Allowance& allowance);

}  // namespace gpusim
