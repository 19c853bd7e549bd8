#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "capture/hints.hpp"
#include "capture/sites.hpp"
#include "capture/warp_walker.hpp"
#include "isa/sass/listing.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim::capture {

/// Puts a kernel's code, and then its warps' steps with their addresses, in a trace.
class StepWriter {
 public:
  StepWriter(KernelWriter& kernel, const Listing& listing, const std::vector<Site>& sites,
             Hints& hints, std::span<const Record> all_records);

  void write(WarpId warp, std::span<const Step> steps);

 private:
  void measure_local_memory(std::span<const Record> records);
  Instruction as_listed(std::uint32_t place) const;
  Instruction as_recorded(const Record& record) const;
  std::uint32_t variant_for(const Record& record);
  void write_run(WarpId warp, const Step& step);
  void write_unrecorded_access(WarpId warp, std::uint32_t place, LaneMask mask);
  void write_record(WarpId warp, const Record& record);
  void rebase(record::Kind kind, LaneMask lanes, LaneArray& addresses) const;

  KernelWriter& kernel_;
  const Listing& listing_;
  const std::vector<Site>& sites_;
  Hints& hints_;
  /// Barriers are left out if some arrivals are unknown, since they might then never complete.
  bool omits_barriers_;
  /// For each instruction, the next one (or itself) that has addresses.
  std::vector<std::uint32_t> next_with_addresses_;
  std::vector<LaneMask> addressing_lanes_;
  /// Copies of an instruction for another space, or another barrier, than its first record's.
  std::map<std::tuple<std::uint32_t, record::Kind, std::uint32_t>, std::uint32_t> variants_;
  Address local_base_ = 0;
  Address spill_base_ = 0;
  std::array<LaneArray, 2> addresses_{};
};

}  // namespace gpusim::capture
