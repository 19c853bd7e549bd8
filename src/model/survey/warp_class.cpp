#include "survey/warp_class.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/digest.hpp"
#include "interconnect/messages.hpp"

namespace gpusim {
namespace {

constexpr std::size_t kMostRuns = std::size_t{1} << 20;

/// Returns whether the line continues the run.
bool extend(WarpClass::LineRun& run, Line line, SectorMask sectors) {
  if (run.sectors != sectors || run.count == std::numeric_limits<std::uint16_t>::max()) {
    return false;
  }
  const auto distance = static_cast<std::int64_t>(line - run.first);
  if (run.count == 1) {
    run.stride = static_cast<std::int32_t>(distance);
  }
  if (distance != std::int64_t{run.stride} * run.count) {
    run.stride = run.count == 1 ? 0 : run.stride;
    return false;
  }
  ++run.count;
  return true;
}

std::uint64_t pattern_of(std::span<const WarpClass::LineRun> runs) {
  std::uint64_t hash = 0;
  for (const WarpClass::LineRun& run : runs) {
    const std::uint64_t rest = std::uint64_t{static_cast<std::uint32_t>(run.stride)} << 32 |
                               std::uint64_t{run.count} << 16 | run.sectors;
    hash = mix(mix(hash, run.first - runs.front().first), rest);
  }
  return hash;
}

}  // namespace

void WarpCounts::add_uses_to(Counters& counters) {
  for (const Executed& each : executed) {
    for (std::size_t place = 0; place < each.counts.size(); ++place) {
      counters.instructions[each.instruction][kUntimedInstructionCounts[place]] +=
          uses * each.counts[place];
    }
  }
  for (std::size_t place = 0; place < machine.size(); ++place) {
    counters.machine[kUntimedMachineCounts[place]] += uses * machine[place];
  }
  uses = 0;
}

std::size_t WarpClass::host_bytes() const {
  std::size_t bytes = sizeof(WarpClass) + sites.capacity() * sizeof(Site);
  for (const Site& site : sites) {
    bytes += site.runs.capacity() * sizeof(LineRun);
  }
  return bytes;
}

WarpClassifier::WarpClassifier(const KernelReader& kernel, const GpuConfig& gpu)
    : maps_(kernel.tensor_maps()),
      execution_(kernel, gpu),
      counts_(kernel.code().instructions.size()),
      last_site_(counts_.size()) {}

WarpClass WarpClassifier::classify(WarpStream& stream, BlockReader& reader, const PackedWarp& warp,
                                   unsigned rank) {
  WarpClass made;
  execution_.set_rank(rank);
  for (runs_ = 0; !stream.done() && runs_ < kMostRuns; stream.advance(reader)) {
    const std::uint32_t instruction = stream.instruction();
    if (counts_[instruction][InstructionCount::Executions] == 0) {
      executed_.push_back(instruction);
    }
    const TouchedLines touched = execution_.execute(stream, counts_[instruction], machine_);
    if (!touched.lines.empty()) {
      WarpClass::Site& site = site_for(instruction, touched, warp, made);
      add_lines(site, site.origin_in(warp, maps_), touched, made.demands);
    }
  }
  for (WarpClass::Site& site : made.sites) {
    site.runs.shrink_to_fit();
    site.pattern = pattern_of(site.runs);
  }
  take_counts(made.demands);
  made.counts = share_counts();
  return made;
}

WarpClass::Site& WarpClassifier::site_for(std::uint32_t instruction, const TouchedLines& touched,
                                          const PackedWarp& warp, WarpClass& made) {
  using Site = WarpClass::Site;
  const unsigned slot = execution_.last_slot();
  Site wanted{.instruction = instruction,
              .kind = touched.kind,
              .by_tma = execution_.decoded(instruction).route == Route::BulkCopy};
  if (touched.map) {
    wanted.origin = Site::Origin::TensorMap;
    wanted.index = *touched.map;
  } else if (!wanted.by_tma && (warp.used_slots & bit(slot)) != 0) {
    wanted.origin = Site::Origin::Base;
    wanted.index = count_bits(warp.used_slots & (bit(slot) - 1));
  }
  const auto is_wanted = [&wanted](const Site& site) {
    return site.instruction == wanted.instruction && site.origin == wanted.origin &&
           site.index == wanted.index && site.kind == wanted.kind;
  };
  std::uint32_t& place = last_site_[instruction];
  if (place >= made.sites.size() || !is_wanted(made.sites[place])) {
    const bool is_first = counts_[instruction][InstructionCount::Executions] == 1;
    const auto found = is_first ? made.sites.end() : std::ranges::find_if(made.sites, is_wanted);
    place = static_cast<std::uint32_t>(found - made.sites.begin());
    if (place == made.sites.size()) {
      made.sites.push_back(wanted);
    }
  }
  return made.sites[place];
}

void WarpClassifier::add_lines(WarpClass::Site& site, Line origin, const TouchedLines& touched,
                               Demands& demands) {
  const bool atomic = touched.kind == RequestKind::Atomic || touched.kind == RequestKind::Reduction;
  for (const LineAccess& access : touched.lines) {
    const Line line = touched.line_of(access) - origin;
    if (site.runs.empty() || !extend(site.runs.back(), line, access.sectors)) {
      site.runs.push_back({.first = line, .count = 1, .sectors = access.sectors});
      ++runs_;
    }
    if (changes_data(touched.kind)) {
      demands[Demand::WrittenSectors] += count_sectors(access.sectors);
      demands[Demand::Wavefronts] += atomic ? access.atomic_updates() : 0;
    }
  }
  demands[Demand::Lines] += static_cast<double>(touched.lines.size());
}

void WarpClassifier::take_counts(Demands& demands) {
  taken_.executed.clear();
  for (const std::uint32_t instruction : executed_) {
    const Counts<InstructionCount> counts = std::exchange(counts_[instruction], {});
    WarpCounts::Executed& kept = taken_.executed.emplace_back(WarpCounts::Executed{instruction});
    std::ranges::transform(kUntimedInstructionCounts, kept.counts.begin(),
                           [&counts](InstructionCount key) { return counts[key]; });
    const Decoded& decoded = execution_.decoded(instruction);
    const auto executions = static_cast<double>(counts[InstructionCount::Executions]);
    demands[Demand::Instructions] += executions;
    demands[Demand::PipeCycles] += executions * decoded.pipe_cycles;
    demands[Demand::TensorCycles] += executions * decoded.tensor_load;
    demands[Demand::Sectors] += static_cast<double>(counts[InstructionCount::Sectors]);
    demands[Demand::Wavefronts] += static_cast<double>(counts[InstructionCount::Wavefronts]);
  }
  executed_.clear();
  std::ranges::transform(kUntimedMachineCounts, taken_.machine.begin(),
                         [this](MachineCount key) { return machine_[key]; });
  machine_ = {};
}

std::shared_ptr<WarpCounts> WarpClassifier::share_counts() {
  constexpr std::size_t kMostKnown = std::size_t{1} << 16;
  if (known_counts_.size() == kMostKnown) {
    known_counts_.clear();
  }
  std::weak_ptr<WarpCounts>& known =
      known_counts_[hash_of(std::as_bytes(std::span(taken_.executed)),
                            hash_of(std::as_bytes(std::span(taken_.machine))))];
  std::shared_ptr<WarpCounts> counts = known.lock();
  if (!counts) {
    known = counts = std::make_shared<WarpCounts>(taken_);
    new_bytes_ += counts->host_bytes();
  }
  return counts;
}

}  // namespace gpusim
