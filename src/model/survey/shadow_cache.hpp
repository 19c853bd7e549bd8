#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <vector>

#include "config/gpu_config.hpp"
#include "rules/sectors.hpp"
#include "survey/demands.hpp"

namespace gpusim {

/// A rough L2, a hundred times cheaper than the model's, which tells whether two pieces of work
/// find the cache in a like state. Its figures are only compared with each other, and never
/// reported.
///
/// It keeps each line's reuse distance: how many lines have been brought in since its last use.
/// The chance of a miss rises evenly from a quarter of the capacity to all of it, which spans what
/// copies in both partitions and the order of blocks may do to the real L2.
class ShadowCache {
 public:
  explicit ShadowCache(const L2Config& l2);

  /// Forgets every line.
  void clear();
  void begin_launch() { ++launch_; }

  void touch(Line line, SectorMask sectors, bool writes) {
    const std::uint64_t hash = scramble(line >> kGroupBits);
    Entry& entry = entries_[(hash >> index_shift_) << kGroupBits | (line & low_bits(kGroupBits))];
    const auto tag = static_cast<std::uint16_t>(hash >> 16);
    std::uint32_t age = static_cast<std::uint32_t>(clock_) - entry.stamp;
    if (entry.tag != tag || age >= capacity_) {
      entry = {.tag = tag, .launch = static_cast<std::uint8_t>(launch_ - 1)};
      age = capacity_;
    }
    const SectorMask absent = without(sectors, entry.sectors);
    footprint_ += count_sectors(entry.launch == launch_ ? absent : sectors);
    if (writes) {
      dirtied_ += count_sectors(without(sectors, entry.dirty));
      entry.dirty = (entry.dirty | sectors) & kAllSectors;
    } else {
      miss_weight_ += std::uint64_t{count_sectors(absent)} * (capacity_ - sure_hit_) +
                      std::uint64_t{count_sectors(sectors & entry.sectors)} *
                          (std::max(age, sure_hit_) - sure_hit_);
    }
    clock_ += age > sure_hit_ ? 1 : 0;
    entry.stamp = static_cast<std::uint32_t>(clock_);
    entry.launch = launch_;
    entry.sectors = (entry.sectors | sectors) & kAllSectors;
  }

  /// Sets the demands that depend on the cache to those of the touches since the last call.
  void take(Demands& demands);
  std::uint64_t lines_brought() const { return clock_; }

 private:
  /// Neighbouring lines have neighbouring entries, for the sake of the host's caches.
  static constexpr unsigned kGroupBits = 5;

  struct Entry {
    std::uint32_t stamp = 0;
    std::uint16_t tag = 0;
    std::uint8_t launch = 0;
    SectorMask sectors : kSectorsPerLine = 0;
    SectorMask dirty : kSectorsPerLine = 0;
  };

  struct Dirtied {
    std::uint64_t clock = 0;
    std::uint64_t sectors = 0;
  };

  std::uint64_t write_back();

  std::uint32_t capacity_;  ///< In lines.
  std::uint32_t sure_hit_;
  std::uint64_t dirty_limit_;
  std::vector<Entry> entries_;
  unsigned index_shift_;
  std::uint64_t clock_;
  std::uint8_t launch_ = 0;
  std::deque<Dirtied> dirty_;  ///< Oldest first.
  std::uint64_t dirty_sectors_ = 0;

  // Since take().
  std::uint64_t footprint_ = 0;
  std::uint64_t miss_weight_ = 0;
  std::uint64_t dirtied_ = 0;
};

}  // namespace gpusim
