#include "survey/loop_scout.hpp"

#include <utility>

#include "base/digest.hpp"

namespace gpusim {

LoopScout::LoopScout(const KernelReader& kernel)
    : walker_(kernel), habits_(kernel.code().instructions.size()) {
  for (const Instruction& instruction : kernel.code().instructions) {
    address_sets_.push_back(instruction.address_sets);
  }
}

void LoopScout::open(const Place& place, std::uint64_t position) {
  walker_.reader().open_warp(place.block, place.warp, stream_);
  walker_.walk_to(stream_, position);
}

/// Returns a hash of the instruction's lanes and strides. All scattered accesses have the same.
std::uint64_t LoopScout::read_access(std::uint32_t instruction) {
  std::uint64_t hash = instruction;
  for (unsigned set = 0; set < address_sets_[instruction]; ++set) {
    const Address previous = stream_.base_in(stream_.next_slot());
    const LaneAddresses addresses = stream_.read_addresses(lanes_);
    if (addresses.shape == LaneAddresses::kNoShape) {
      saw_scattered_access_ = true;
    } else {
      const std::uint64_t lanes = std::uint64_t{addresses.mask} << 32 | addresses.shape;
      hash = mix(hash + scramble(lanes), addresses.base - previous);
    }
  }
  return hash;
}

std::uint64_t LoopScout::horizon(const Place& place, std::uint64_t since, std::uint64_t limit) {
  open(place, since);
  ++warps_read_;
  accesses_.clear();
  for (std::uint64_t position = since; position < limit; ++position) {
    if (stream_.done()) {
      return position;
    }
    const std::uint32_t instruction = stream_.instruction();
    Habit& habit = habits_[instruction];
    bool is_new = std::exchange(habit.warp, warps_read_) != warps_read_;
    if (address_sets_[instruction] > 0) {
      const std::uint64_t access = read_access(instruction);
      if (std::exchange(habit.access, access) != access || is_new) {
        is_new = accesses_.insert(access).second;
      }
    }
    if (is_new && position >= place.position) {
      return position;
    }
    stream_.advance(walker_.reader());
  }
  return limit;
}

std::optional<LoopScout::Landing> LoopScout::landing_from(const Place& place, std::uint64_t target,
                                                          std::uint64_t limit) {
  open(place, place.position);
  const std::uint32_t instruction = stream_.instruction();
  std::uint64_t barriers = walker_.walk_to(stream_, target);
  while (!stream_.done() && stream_.position() < limit) {
    if (stream_.instruction() == instruction) {
      return Landing{stream_.position(), barriers};
    }
    barriers += walker_.walk_to(stream_, stream_.position() + 1);
  }
  return std::nullopt;
}

std::optional<LoopScout::Landing> LoopScout::landing_after(const Place& place,
                                                           std::uint64_t barriers) {
  open(place, place.position);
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
