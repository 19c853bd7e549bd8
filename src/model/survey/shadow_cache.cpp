#include "survey/shadow_cache.hpp"

#include <bit>
#include <utility>

namespace gpusim {
namespace {

constexpr std::uint64_t kFewestLines = 256;
constexpr std::uint64_t kMostLines = std::uint64_t{1} << 30;
/// The table is direct-mapped, and so has room to spare.
constexpr std::uint64_t kEntriesPerLine = 4;
constexpr std::uint64_t kMostEntries = std::uint64_t{1} << 23;

}  // namespace

ShadowCache::ShadowCache(const L2Config& l2)
    : capacity_(
          static_cast<std::uint32_t>(std::clamp(l2.size / kLineBytes, kFewestLines, kMostLines))),
      sure_hit_(capacity_ / 4),
      dirty_limit_(static_cast<std::uint64_t>(l2.dirty_share * capacity_ * kSectorsPerLine)),
      entries_(std::min(std::bit_ceil(kEntriesPerLine * capacity_), kMostEntries)),
      index_shift_(64 - lowest_bit(entries_.size()) + kGroupBits),
      clock_(capacity_) {}

void ShadowCache::clear() {
  clock_ += capacity_;
  dirty_.clear();
  dirty_sectors_ = 0;
}

void ShadowCache::take(Demands& demands) {
  demands[Demand::Footprint] = static_cast<double>(std::exchange(footprint_, 0));
  demands[Demand::Misses] =
      static_cast<double>(std::exchange(miss_weight_, 0)) / (capacity_ - sure_hit_);
  demands[Demand::WriteBacks] = static_cast<double>(write_back());
}

/// Dirty sectors leave in the order in which they came, when they are old or too many.
std::uint64_t ShadowCache::write_back() {
  if (dirtied_ > 0) {
    dirty_sectors_ += dirtied_;
    dirty_.push_back({clock_, std::exchange(dirtied_, 0)});
  }
  const std::uint64_t before = dirty_sectors_;
  while (!dirty_.empty()) {
    Dirtied& oldest = dirty_.front();
    const std::uint64_t excess = dirty_sectors_ - std::min(dirty_sectors_, dirty_limit_);
    const std::uint64_t leaving =
        clock_ - oldest.clock >= capacity_ ? oldest.sectors : std::min(oldest.sectors, excess);
    dirty_sectors_ -= leaving;
    oldest.sectors -= leaving;
    if (oldest.sectors > 0) {
      break;
    }
    dirty_.pop_front();
  }
  return before - dirty_sectors_;
}

}  // namespace gpusim
