// By the time that a part's turn comes round again, the host has forgotten its state. So while one
// part runs, the next one's is loaded a few lines at each step. Nothing here changes a result.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/host_memory.hpp"

namespace gpusim {

/// The memory that a part is likely to use in its turn, the likeliest first. It is never read, so
/// no harm is done if some of it has since been freed.
class HotMemory {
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
  friend class Preloader;
  static constexpr std::size_t kPieceBytes = 2 * kHostLineBytes;

  std::vector<std::uintptr_t> pieces_;
};

class Preloader {
 public:
  /// `memory` must not change until the next call of this or of stop().
  void start(const HotMemory& memory) {
    next_ = memory.pieces_.data();
    end_ = next_ + memory.pieces_.size() / kPiecesAtOnce * kPiecesAtOnce;
  }
  void stop() { next_ = end_; }

  void load_some() {
    if (next_ == end_) {
      return;
    }
    for (std::size_t piece = 0; piece < kPiecesAtOnce; ++piece) {
      prefetch(reinterpret_cast<const void*>(next_[piece]), HotMemory::kPieceBytes);
    }
    next_ += kPiecesAtOnce;
    prefetch_beyond(next_, 3 * kHostLineBytes);
  }

 private:
  static constexpr std::size_t kPiecesAtOnce = 5;

  const std::uintptr_t* next_ = nullptr;
  const std::uintptr_t* end_ = nullptr;
};

}  // namespace gpusim
