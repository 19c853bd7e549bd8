#include "survey/loop_scout.hpp"

#include <algorithm>
#include <utility>

#include "base/digest.hpp"

namespace gpusim {
namespace {

/// The instructions at the window's start in which a warp must do all that it goes on to do. A slow
/// warp may need the whole window for one iteration, and weighs little.
std::uint64_t settling_of(const LoopScout::Warp& warp, double fastest) {
  const std::uint64_t window = warp.position - warp.since;
  return 2 * warp.pace < fastest ? window : (window + 1) / 2;
}

}  // namespace

LoopScout::LoopScout(const KernelReader& kernel)
    : walker_(kernel),
      last_uses_(kernel.code().instructions.size()),
      is_scattered_(last_uses_.size()) {
  for (const Instruction& instruction : kernel.code().instructions) {
    address_sets_.push_back(instruction.address_sets);
  }
}

std::vector<LoopScout::Path> LoopScout::paths_of(std::span<const Warp> warps) {
  std::vector<Path> paths;
  std::unordered_map<std::uint64_t, std::size_t> places;
  for (std::size_t place = 0; place < warps.size(); ++place) {
    if (warps[place].pace <= 0) {
      continue;
    }
    const PackedWarp packed = walker_.reader().packed_warp(warps[place].block, warps[place].index);
    const std::uint64_t key =
        hash_of(std::as_bytes(packed.tail), hash_of(std::as_bytes(packed.head)));
    const std::size_t path = places.try_emplace(key, paths.size()).first->second;
    paths.resize(std::max(paths.size(), path + 1));
    paths[path].push_back(place);
  }
  return paths;
}

/// Returns how many barriers come before the position.
std::uint64_t LoopScout::open(const Warp& warp, std::uint64_t position) {
  walker_.reader().open_warp(warp.block, warp.index, stream_);
  return walker_.walk_to(stream_, position);
}

/// Returns a hash of the instruction's lanes and strides. One whose accesses are scattered has the
/// same for all, since some of them have a recurring pattern only by chance.
std::uint64_t LoopScout::read_access(std::uint32_t instruction) {
  std::uint64_t hash = instruction + 1;
  for (unsigned set = 0; set < address_sets_[instruction]; ++set) {
    const Address previous = stream_.base_in(stream_.next_slot());
    const LaneAddresses addresses = stream_.read_addresses(lanes_);
    if (addresses.shape == LaneAddresses::kNoShape) {
      saw_scattered_access_ = true;
      is_scattered_[instruction] = 1;
    }
    const std::uint64_t lanes = std::uint64_t{addresses.mask} << 32 | addresses.shape;
    hash = mix(hash + scramble(lanes), addresses.base - previous);
  }
  return is_scattered_[instruction] != 0 ? 0 : hash;
}

/// Reads the next instruction's addresses, and returns when the warp last did the same; 0 if never.
std::uint64_t LoopScout::take_last_use() {
  const std::uint32_t instruction = stream_.instruction();
  LastUse& last = last_uses_[instruction];
  const std::uint64_t access = address_sets_[instruction] > 0 ? read_access(instruction) : 0;
  if (access != last.access && access != 0) {
    other_accesses_[last.access] = last.position;
    last = {access, other_accesses_[access]};
  }
  return std::exchange(last.position, stream_.position() + 1);
}

double LoopScout::windows_alike(std::span<const Warp> warps, double most) {
  // A trace gives its first patterns shapes, recurring or not, so later warps show what is
  // scattered.
  std::vector<Path> paths = paths_of(warps);
  std::ranges::stable_sort(paths, std::greater(),
                           [&](const Path& path) { return warps[path.front()].block; });
  for (const Path& path : paths) {
    most = windows_alike_on(path, warps, most);
  }
  return most;
}

double LoopScout::windows_alike_on(const Path& path, std::span<const Warp> warps, double most) {
  std::uint64_t first = ~std::uint64_t{0};
  std::uint64_t shortest_settling = first;
  double front = 0;
  double fastest = 0;
  for (const std::size_t place : path) {
    first = std::min(first, warps[place].since);
    shortest_settling =
        std::min(shortest_settling, (warps[place].position - warps[place].since) / 2);
    front = std::max(front, static_cast<double>(warps[place].position));
    fastest = std::max(fastest, warps[place].pace);
  }
  const auto stop_those_to_whom_it_is_new = [&](std::uint64_t last_use) {
    for (const std::size_t place : path) {
      const Warp& warp = warps[place];
      // A warp that changed its ways late in the window has no pace to go by.
      if (last_use <= warp.since && stream_.position() >= warp.since + settling_of(warp, fastest)) {
        const std::uint64_t ahead = std::max(stream_.position(), warp.position) - warp.position;
        most = std::min(most, static_cast<double>(ahead) / warp.pace);
      }
    }
  };
  std::ranges::fill(last_uses_, LastUse{});
  other_accesses_.clear();
  for (open(warps[path.front()], first); !stream_.done(); stream_.advance(walker_.reader())) {
    const std::uint64_t position = stream_.position();
    if (static_cast<double>(position) > front + most * fastest) {
      return most;
    }
    if (const std::uint64_t last_use = take_last_use(); position - last_use >= shortest_settling) {
      stop_those_to_whom_it_is_new(last_use);
    }
  }
  stop_those_to_whom_it_is_new(0);
  return most;
}

std::optional<std::vector<LoopScout::Landing>> LoopScout::landings(std::span<const Warp> warps,
                                                                   double windows, double room) {
  std::vector<Landing> found;
  for (const Warp& warp : warps) {
    found.push_back({warp.position});
  }
  for (const Path& path : paths_of(warps)) {
    if (!land_on(path, warps, windows, room, found)) {
      return std::nullopt;
    }
  }
  return found;
}

/// Stops at each warp's position, to see its instruction, and again at its target, from where it
/// goes an instruction at a time until every warp that has reached its target has landed.
bool LoopScout::land_on(const Path& path, std::span<const Warp> warps, double windows, double room,
                        std::vector<Landing>& landings) {
  struct Search {
    std::size_t place = 0;
    std::uint32_t instruction = 0;
    std::uint64_t barriers_before = 0;
  };
  const auto after = [&](std::size_t place, double count) {
    return warps[place].position + static_cast<std::uint64_t>(count * warps[place].pace);
  };
  std::vector<Search> searches;
  Path order = path;
  std::ranges::stable_sort(order, {}, [&](std::size_t place) { return warps[place].position; });
  std::uint64_t barriers = open(warps[path.front()], 0);
  for (const std::size_t place : order) {
    barriers += walker_.walk_to(stream_, warps[place].position);
    searches.push_back({place, stream_.instruction(), barriers});
  }

  std::ranges::stable_sort(searches, {},
                           [&](const Search& each) { return after(each.place, windows); });
  barriers = open(warps[path.front()], 0);
  std::vector<Search> open_searches;
  for (auto next = searches.begin(); next != searches.end() || !open_searches.empty();) {
    const std::uint64_t stop =
        open_searches.empty() ? after(next->place, windows) : stream_.position() + 1;
    barriers += walker_.walk_to(stream_, stop);
    for (; next != searches.end() && after(next->place, windows) <= stop; ++next) {
      open_searches.push_back(*next);
    }
    if (stream_.done() || stream_.position() > after(open_searches.front().place, windows + room)) {
      return false;
    }
    std::erase_if(open_searches, [&](const Search& search) {
      landings[search.place] = {stream_.position(), barriers - search.barriers_before};
      return search.instruction == stream_.instruction();
    });
  }
  return true;
}

std::optional<LoopScout::Landing> LoopScout::landing_after(const Warp& warp,
                                                           std::uint64_t barriers) {
  open(warp, warp.position);
  const std::uint32_t instruction = stream_.instruction();
  for (std::uint64_t passed = 0; !stream_.done() && passed <= barriers;) {
    if (passed == barriers && stream_.instruction() == instruction) {
      return Landing{stream_.position(), barriers};
    }
    const bool is_far = passed + walker_.barriers_in_run(stream_) < barriers;
    passed += walker_.walk_to(stream_, stream_.position() + (is_far ? stream_.run_left() : 1));
  }
  return std::nullopt;
}

}  // namespace gpusim
