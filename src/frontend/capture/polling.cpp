#include "capture/polling.hpp"

#include <algorithm>

namespace gpusim::capture {
namespace {

/// Whether running it twice in a row can show another thread's write.
bool can_wait_for_others(const Instruction& instruction) {
  if (instruction.operation == Operation::Load) {
    return instruction.space == Space::Shared ||
           instruction.opcode.find(".STRONG") != std::string::npos;
  }
  return instruction.operation == Operation::Atomic;
}

bool is_compare_or_exchange(const Instruction& instruction) {
  return instruction.opcode.find(".CAS") != std::string::npos ||
         instruction.opcode.find(".EXCH") != std::string::npos;
}

/// Other lanes of the warp may have run in between.
bool repeats_latest(const Record& record, const std::vector<Record>& earlier) {
  const auto latest = std::find_if(earlier.rbegin(), earlier.rend(), [&](const Record& other) {
    return (other.mask & record.mask) != 0;
  });
  return latest != earlier.rend() && record.repeats(*latest);
}

}  // namespace

bool closes_barrier_wait(const Listing& listing, std::uint32_t place) {
  constexpr std::uint32_t kLongestWaitLoop = 8;
  const std::vector<Edge>& edges = listing.flow[place].edges;
  if (edges.size() != 2 || edges[0].target > place || edges[0].target + kLongestWaitLoop < place) {
    return false;
  }
  const auto code = listing.code.instructions.begin();
  return std::any_of(code + edges[0].target, code + place, [](const Instruction& instruction) {
    return instruction.opcode.starts_with("SYNCS.PHASECHK");
  });
}

PollingFilter::PollingFilter(const Listing& listing, const std::vector<Site>& sites,
                             const ExecutionCounts& counts)
    : may_poll_(listing.size()) {
  for (std::uint32_t place = 0; place < listing.size(); ++place) {
    const Instruction& instruction = listing.code.instructions[place];
    if (!sites[place].is_recorded() || !can_wait_for_others(instruction)) {
      continue;
    }
    // A loop that ran equally often under the tracer and under the profiler is not waiting.
    may_poll_[place] = counts.empty() ? instruction.operation != Operation::Atomic ||
                                            is_compare_or_exchange(instruction)
                                      : counts[place].enabled_lanes != sites[place].recorded_lanes;
    any_may_poll_ = any_may_poll_ || may_poll_[place];
  }
}

std::span<const Record> PollingFilter::apply(std::span<const Record> records) {
  if (!any_may_poll_) {
    return records;
  }
  kept_.clear();
  for (const Record& record : records) {
    if (may_poll_[record.place] && repeats_latest(record, kept_)) {
      ++removed_;
    } else {
      kept_.push_back(record);
    }
  }
  return kept_;
}

}  // namespace gpusim::capture
