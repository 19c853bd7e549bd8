#include "emulate/grid/race_detector.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace gpusim::ptx {

/// Intervals count on from block to block, so the cells need no clearing.
void RaceDetector::start_block(std::span<const std::uint8_t> shared, unsigned granule,
                               unsigned warps) {
  shared_ = shared;
  granule_ = granule;
  warps_ = warps;
  cells_.resize(shared.size() / granule);
  reads_before_atomics_.clear();
  meet();
}

void RaceDetector::observe(const Access& access) {
  const int shift = std::countr_zero(granule_);
  Touch touch{{access.location, 0, access.kind}, clocks_[access.warp][access.warp]};
  Word previous = ~Word{0};
  for (const unsigned lane : SetBits(access.lanes)) {
    const Word start = access.offsets[lane];
    if (std::exchange(previous, start) == start) {
      continue;
    }
    touch.deed.thread = static_cast<std::uint16_t>(access.warp * kWarpSize + lane);
    const Word end = std::min<Word>(start + access.bytes, cells_.size() << shift);
    for (Word offset = start; offset < end; offset += granule_) {
      if (access.kind == AccessKind::Read) {
        read(cells_[offset >> shift], touch, offset);
      } else {
        write(cells_[offset >> shift], touch, offset);
      }
    }
  }
}

void RaceDetector::read(Cell& cell, const Touch& touch, Word offset) {
  if (is_unordered(cell.write, touch.warp()) && (cell.writers >> touch.warp() & 1) == 0) {
    report(touch, cell.write, offset);
  } else if (is_unordered(cell.other_atomic, touch.warp())) {
    report(touch, cell.other_atomic, offset);
  }
  if (cell.reads[0].warp() != touch.warp()) {
    cell.reads[1] = cell.reads[0];
  }
  cell.reads[0] = touch;
}

/// Warps that all store one value do not race, and each may read it once it has stored it.
void RaceDetector::write(Cell& cell, const Touch& touch, Word offset) {
  const unsigned warp = touch.warp();
  const bool is_atomic = touch.deed.kind == AccessKind::Update;
  const auto value = static_cast<std::uint32_t>(load_word(&shared_[offset], granule_));
  const bool is_concurrent = is_unordered(cell.write, warp) ||
                             (cell.write.warp() == warp && cell.write.interval == touch.interval);
  const bool repeats = is_concurrent && !is_atomic && cell.writers != 0 && value == cell.value;
  const bool both_atomic = is_atomic && cell.write.deed.kind == AccessKind::Update;
  if (is_unordered(cell.write, warp) && !repeats && !both_atomic) {
    report(touch, cell.write, offset);
  } else if (!is_atomic && is_unordered(cell.other_atomic, warp)) {
    report(touch, cell.other_atomic, offset);
  }
  for (const Touch& reader : cell.reads) {
    if (is_unordered(reader, warp) && !(repeats && (cell.writers >> reader.warp() & 1) != 0)) {
      report(touch, reader, offset);
    }
  }
  const Touch& last = cell.reads[0];
  if (is_atomic && last.warp() == warp && last.interval == touch.interval &&
      !is_part_of_atomic(last.deed)) {
    reads_before_atomics_.push_back(last.deed.location);
  }
  if (both_atomic && cell.write.warp() != warp) {
    cell.other_atomic = cell.write;
  }
  cell.write = touch;
  cell.value = value;
  cell.writers = is_atomic ? 0 : (repeats ? cell.writers : 0) | 1U << warp;
}

bool RaceDetector::is_part_of_atomic(const Deed& deed) const {
  return deed.kind == AccessKind::Read &&
         std::ranges::find(reads_before_atomics_, deed.location) != reads_before_atomics_.end();
}

void RaceDetector::report(const Touch& later, const Touch& earlier, Word offset) {
  add_once(races_, {Finding::Kind::Race, later.deed, earlier.deed, offset});
}

void RaceDetector::arrive(unsigned warp, Clock& barrier) {
  std::ranges::transform(barrier, clocks_[warp], barrier.begin(), std::ranges::max);
  clocks_[warp][warp] = ++last_interval_;
}

void RaceDetector::depart(unsigned warp, const Clock& barrier) {
  std::ranges::transform(barrier, clocks_[warp], clocks_[warp].begin(), std::ranges::max);
}

std::vector<Finding> RaceDetector::meet() {
  for (unsigned warp = 0; warp < warps_; ++warp) {
    clocks_[warp].fill(last_interval_);
    clocks_[warp][warp] = last_interval_ + 1;
  }
  ++last_interval_;
  std::erase_if(races_, [this](const Finding& race) {
    const auto is_atomic_pair = [this](const Deed& load, const Deed& update) {
      return update.kind == AccessKind::Update && is_part_of_atomic(load);
    };
    return is_excused_ || is_atomic_pair(race.first, race.second) ||
           is_atomic_pair(race.second, race.first);
  });
  is_excused_ = false;
  return std::exchange(races_, {});
}

}  // namespace gpusim::ptx
