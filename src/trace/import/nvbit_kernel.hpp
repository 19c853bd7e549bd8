#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "isa/lanes.hpp"
#include "trace/import/spool.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim {

/// One warp's access in a log of NVBit's mem_trace.
struct NvbitRecord {
  std::uint64_t line = 0;
  Dim3 block;
  /// The warp's slot on its SM, and not its number in its block.
  std::uint32_t slot = 0;
  std::uint64_t opcode = 0;
  LaneArray addresses{};
};

/// All of a log's records.
struct NvbitRecords {
  std::string file;
  Spool<NvbitRecord> spool;
  std::vector<std::string> opcodes;
};

struct NvbitLaunch {
  /// From its LAUNCH line, if it has one.
  std::optional<KernelInfo> info;
  /// Where its records are in the spool: each stretch's first, and the one after its last.
  std::vector<std::pair<std::uint64_t, std::uint64_t>> stretches;
};

/// The kernel depends on the order of each warp's own records, and on no other order.
void write_nvbit_kernel(const NvbitLaunch& launch, const NvbitRecords& records, TraceWriter& trace);

}  // namespace gpusim
