// When a program visits many large objects in turn, each has left the host's caches before its next
// visit. So while it works on one, it prefetches the next a few lines at a time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/host_memory.hpp"

namespace gpusim {

/// The host memory that a visit is likely to use, the likeliest first. It is only prefetched, so no
/// harm is done if some of it has since been freed.
class WorkingSet {
 public:
  void clear() { pieces_.clear(); }

  void add(const void* start, std::size_t bytes) {
    constexpr std::size_t kMostBytes = std::size_t{24} << 10;
    const auto first = reinterpret_cast<std::uintptr_t>(start);
    const std::uintptr_t end = first + std::min(bytes, kMostBytes);
    for (std::uintptr_t piece = first - first % kHostLineBytes; piece < end; piece += kPieceBytes) {
      pieces_.push_back(piece);
    }
  }

  template <typename Item, typename Allocator>
  void add(const std::vector<Item, Allocator>& items) {
    add(items.data(), items.size() * sizeof(Item));
  }

 private:
  friend class HostPrefetcher;
  static constexpr std::size_t kPieceBytes = 2 * kHostLineBytes;

  std::vector<std::uintptr_t> pieces_;
};

class HostPrefetcher {
 public:
  /// `memory` must not change until the next call of this or of stop().
  void start(const WorkingSet& memory) {
    next_ = memory.pieces_.data();
    const std::size_t bursts = memory.pieces_.size() / kPiecesInBurst;
    end_ = next_ + bursts * kPiecesInBurst;
    // Neighbours are much alike, so this visit will have about as many calls as the last.
    pieces_in_call_ = kPiecesInBurst * std::min(bursts / (calls_ + 1) + 1, kMostBursts);
    calls_ = 0;
    host_prefetch(next_, 6 * kHostLineBytes);
  }
  void stop() { next_ = end_; }

  void load_some() {
    ++calls_;
    if (next_ == end_) {
      return;
    }
    const std::uintptr_t* const last = next_ + std::min<std::size_t>(pieces_in_call_, end_ - next_);
    for (const std::uintptr_t* burst = next_; burst != last; burst += kPiecesInBurst) {
      for (std::size_t piece = 0; piece < kPiecesInBurst; ++piece) {
        host_prefetch(reinterpret_cast<const void*>(burst[piece]), WorkingSet::kPieceBytes);
      }
      host_prefetch_beyond(burst, 6 * kHostLineBytes);
    }
    next_ = last;
  }

 private:
  static constexpr std::size_t kPiecesInBurst = 4;
  static constexpr std::size_t kMostBursts = 8;

  const std::uintptr_t* next_ = nullptr;
  const std::uintptr_t* end_ = nullptr;
  std::size_t pieces_in_call_ = 0;
  std::size_t calls_ = 0;  ///< Of load_some(), since start().
};

}  // namespace gpusim
