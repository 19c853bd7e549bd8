// The step from one launch's records to its kernel in a trace.
#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <vector>

#include "capture/journal.hpp"
#include "capture/slice.hpp"
#include "capture/spool.hpp"
#include "executor/warp.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim::capture {

/// What the launches of one kernel share.
struct KernelFiles {
  KernelFiles(const Spool& spool, const Launch& launch);

  SlicedCode code;
  std::array<std::vector<std::uint8_t>, std::tuple_size_v<sass::ConstantBanks>> banks;
};

// Both throw InputError if the spool is damaged.

void convert_launch(const Spool& spool, const Journal& journal, const Launch& launch,
                    const KernelFiles& files, TraceWriter& trace);

/// The addresses of the tensor maps that a launch used and its records do not hold.
std::set<Address> missing_tensor_maps(const Spool& spool, const Launch& launch,
                                      const KernelFiles& files);

}  // namespace gpusim::capture
