// What a launch's records and counts say about each instruction of its code.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "capture/execution_counts.hpp"
#include "capture/launch_records.hpp"
#include "isa/sass/listing.hpp"

namespace gpusim::capture {

struct Site {
  const Record* first_record = nullptr;
  std::uint64_t recorded_lanes = 0;
  /// Some of its records have no addresses, as for another block's shared memory in a cluster.
  bool has_bare_records = false;
  /// Any lane that executes it leaves a record.
  bool is_watched = false;
  /// The Sanitizer API skips the compiler's spills, but their place in the stack frame is fixed.
  std::optional<std::uint32_t> spill_offset;
  /// The records or the counts show that no lane executed it.
  bool is_unvisited = false;
  /// A memory instruction whose predicate was false whenever it ran.
  bool is_disabled = false;
  /// A BAR.ARV, which leaves no record, and whose text does not say who arrives where.
  bool is_unknown_arrival = false;

  bool is_recorded() const { return first_record != nullptr; }
  bool is_hint() const { return is_recorded() && first_record->kind() == record::Kind::Hint; }
};

std::vector<Site> survey_sites(const Listing& listing, std::span<const Record> records,
                               const ExecutionCounts& counts);

}  // namespace gpusim::capture
