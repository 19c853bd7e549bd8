#include "survey/pipeline_scout.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "sm/async_rules.hpp"

namespace gpusim {
namespace {

/// Warps whose rates of waiting differ more than this may not wait once for each other's once.
constexpr double kMostDifference = 1.5;
constexpr std::uint64_t kMostWaits = std::uint64_t{1} << 16;

/// What a warp has done to its mbarriers since its present position.
class Rings {
 public:
  /// A hash of an instruction's actions. Nothing for a test, which changes nothing, and of which a
  /// warp makes more or fewer by its timing.
  static std::optional<std::uint64_t> hash_of(const std::array<LaneAddresses, 2>& sets) {
    std::optional<std::uint64_t> hash;
    for_each_action(sets[0], sets[1], [&](ClusterAddress address, const MbarrierAction& action) {
      if (action.kind != MbarrierAction::Kind::Test) {
        hash = mix(mix(hash.value_or(0), address), pack(action));
      }
    });
    return hash;
  }

  void take(const std::array<LaneAddresses, 2>& sets) {
    for_each_action(sets[0], sets[1], [&](ClusterAddress address, const MbarrierAction& action) {
      if (action.kind == MbarrierAction::Kind::Wait) {
        ++waits_at_[address];
        ++waits_;
      } else if (action.kind != MbarrierAction::Kind::Test) {
        ++arrivals_at_[address];
      }
    });
  }

  std::uint64_t waits() const { return waits_; }
  bool are_as_they_were() const {
    return waits_ > 0 && is_even(waits_at_) && is_even(arrivals_at_);
  }

 private:
  using Tally = std::map<ClusterAddress, std::uint64_t>;

  static bool is_even(const Tally& tally) {
    return std::ranges::all_of(tally, [&](const auto& entry) {
      return entry.second % 2 == 0 && entry.second == tally.begin()->second;
    });
  }

  Tally waits_at_;
  Tally arrivals_at_;
  std::uint64_t waits_ = 0;
};

}  // namespace

PipelineScout::PipelineScout(const KernelReader& kernel, std::span<const Decoded> code)
    : code_(code), walker_(kernel) {}

std::optional<std::vector<std::uint64_t>> PipelineScout::landings(
    std::span<const LoopScout::Warp> warps) {
  std::vector<Landings> of_warps(warps.size());
  Landings common;
  std::vector<double> waits_in_window;
  for (std::size_t place = 0; place < warps.size(); ++place) {
    const LoopScout::Warp& warp = warps[place];
    if (warp.position == warp.since) {
      continue;
    }
    const Landings& own = of_warps[place] =
        landings_of(warp, common.empty() ? kMostWaits : common.rbegin()->first);
    common = common.empty() ? own : common;
    std::erase_if(common, [&own](const auto& landing) { return !own.contains(landing.first); });
    if (common.empty()) {
      return std::nullopt;
    }
    const auto& [waits, position] = *own.rbegin();
    waits_in_window.push_back(static_cast<double>((warp.position - warp.since) * waits) /
                              static_cast<double>(position - warp.position));
  }
  if (common.empty() ||
      std::ranges::max(waits_in_window) > kMostDifference * std::ranges::min(waits_in_window)) {
    return std::nullopt;
  }
  std::vector<std::uint64_t> positions;
  for (std::size_t place = 0; place < warps.size(); ++place) {
    const Landings& own = of_warps[place];
    positions.push_back(own.empty() ? warps[place].position : own.at(common.rbegin()->first));
  }
  return positions;
}

/// A landing is at the present instruction, and as many steps before the same action on an mbarrier
/// as the present position is. Steps are the instructions that others can see.
PipelineScout::Landings PipelineScout::landings_of(const LoopScout::Warp& warp,
                                                   std::uint64_t most_waits) {
  read_window(warp);
  const std::uint32_t present = stream_.instruction();
  Landings landings;
  Rings rings;
  std::optional<std::uint64_t> first_action;
  std::uint64_t steps_to_first = 0;
  std::uint64_t steps = 0;                        // Since the last action.
  std::map<std::uint64_t, std::uint64_t> visits;  // To the present instruction, by those steps.
  for (; !stream_.done() && rings.waits() <= most_waits; stream_.advance(walker_.reader())) {
    const std::uint32_t instruction = stream_.instruction();
    if (instruction == present) {
      visits[steps] = stream_.position();
    }
    if (!read_instruction()) {
      continue;
    }
    if (code_[instruction].route != Route::Mbarrier) {
      if (!in_window_[instruction]) {
        break;
      }
      ++steps;
    } else if (const std::optional<std::uint64_t> action = Rings::hash_of(sets_)) {
      steps_to_first = first_action ? steps_to_first : steps;
      first_action = first_action.value_or(*action);
      const auto visit = visits.find(steps - steps_to_first);
      if (action == first_action && rings.are_as_they_were() && visit != visits.end()) {
        landings.emplace(rings.waits(), visit->second);
      }
      rings.take(sets_);
      visits.clear();
      steps = 0;
    }
  }
  return landings;
}

void PipelineScout::read_window(const LoopScout::Warp& warp) {
  in_window_.assign(code_.size(), false);
  walker_.reader().open_warp(warp.block, warp.index, stream_);
  walker_.walk_to(stream_, warp.since);
  while (stream_.position() < warp.position) {
    in_window_[stream_.instruction()] = true;
    walker_.walk_to(stream_, stream_.position() + 1);
  }
}

/// Reads the next instruction's arguments, and returns whether it is a step.
bool PipelineScout::read_instruction() {
  const Decoded& decoded = code_[stream_.instruction()];
  sets_ = {};
  for (unsigned set = 0; set < decoded.address_sets; ++set) {
    sets_[set] = stream_.read_addresses(lanes_[set]);
  }
  return stream_.mask() != 0 && decoded.route != Route::Arithmetic &&
         decoded.route != Route::Branch;
}

}  // namespace gpusim
