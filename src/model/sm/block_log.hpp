#pragma once

#include <cstdint>
#include <vector>

#include "gpusim/results.hpp"

namespace gpusim {

/// When one SM's blocks ran. Blocks that overlap in time get different places; so that a huge grid
/// takes bounded memory, those that follow each other in a place can share a span.
class BlockLog {
 public:
  BlockLog(std::uint32_t sm, std::uint64_t blocks_per_span)
      : sm_(sm), blocks_per_span_(blocks_per_span) {}

  void add(std::uint64_t block, std::uint64_t start, std::uint64_t end) {
    const std::uint32_t place = place_free_at(start);
    if (place == latest_.size()) {
      latest_.push_back(spans_.size());
    } else if (BlockSpan& span = spans_[latest_[place]]; span.blocks < blocks_per_span_) {
      ++span.blocks;
      span.cycles = end - span.first_cycle;
      return;
    }
    latest_[place] = spans_.size();
    spans_.push_back({sm_, place, block, 1, start, end - start});
  }

  const std::vector<BlockSpan>& spans() const { return spans_; }

 private:
  std::uint64_t end_of(std::uint32_t place) const {
    return spans_[latest_[place]].first_cycle + spans_[latest_[place]].cycles;
  }

  /// The one that was freed last, which leaves the others to blocks that started earlier and have
  /// yet to end; or else a new one.
  std::uint32_t place_free_at(std::uint64_t start) const {
    const auto places = static_cast<std::uint32_t>(latest_.size());
    std::uint32_t best = places;
    for (std::uint32_t place = 0; place < places; ++place) {
      if (end_of(place) <= start && (best == places || end_of(place) > end_of(best))) {
        best = place;
      }
    }
    return best;
  }

  std::uint32_t sm_;
  std::uint64_t blocks_per_span_;
  std::vector<BlockSpan> spans_;
  std::vector<std::size_t> latest_;  ///< For each place, its last span.
};

}  // namespace gpusim
