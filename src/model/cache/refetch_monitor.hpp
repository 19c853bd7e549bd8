#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "rules/sectors.hpp"

namespace gpusim {

/// Finds a cache's capacity misses: those that it would not have at twice its size. It watches one
/// line in 32, and counts a miss as a refetch if fewer fills than such a cache has lines came since
/// the line's last fill. It affects no timing.
class RefetchMonitor {
 public:
  /// Forgets every fill. Costs nothing unless the cache has grown.
  void reset(std::uint64_t cache_lines) {
    reach_ = static_cast<std::uint32_t>(std::max<std::uint64_t>(2 * cache_lines >> kSampleBits, 1));
    fills_ += reach_;
  }

  static bool watches(Line line) { return hash_of(line) >> (64 - kSampleBits) == 0; }

  /// For a line that it watches. Returns whether this is a refetch.
  [[gnu::noinline]] bool fill(Line line) {
    if (recent_.size() < kRoom * reach_) {
      recent_.assign(std::bit_ceil(kRoom * reach_), {});
    }
    const auto tag = static_cast<std::uint32_t>(hash_of(line) >> (32 - kSampleBits));
    Fill& last = recent_[std::uint64_t{tag} * recent_.size() >> 32];
    const bool is_refetch = last.tag == tag && fills_ - last.number < reach_;
    last = {tag, ++fills_};
    return is_refetch;
  }

 private:
  static constexpr unsigned kSampleBits = 5;
  /// Entries for each fill within reach, so that few of those share one.
  static constexpr std::size_t kRoom = 4;

  struct Fill {
    std::uint32_t tag = 0;
    std::uint32_t number = 0;
  };

  static std::uint64_t hash_of(Line line) { return (line + 1) * 0x9e3779b97f4a7c15; }

  std::uint32_t reach_ = 1;
  std::uint32_t fills_ = 0;
  std::vector<Fill> recent_;
};

}  // namespace gpusim
