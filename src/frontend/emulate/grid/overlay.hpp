#pragma once

#include <array>
#include <memory>
#include <vector>

#include "emulate/execute/stray_access.hpp"

namespace gpusim::ptx {

/// A block's private copy of the global memory that it touches, while it runs ahead of its turn. It
/// keeps what the block read, to check later that this is what it would have read in its turn.
class Overlay {
 public:
  /// Sets where the block finds the bytes at each offset. The pointers last until clear().
  void locate(const Buffer& buffer, std::span<const Word> offsets, unsigned bytes, AccessKind kind,
              std::span<std::uint8_t*> pointers);

  /// Whether memory still holds every byte that the block read from it.
  bool is_current() const;
  void commit() const;
  void clear();
  Word bytes_held() const { return used_ * sizeof(Line); }

 private:
  static constexpr unsigned kLineBytes = 64;
  static constexpr std::size_t kChunkLines = 16;

  /// The masks have a bit for each byte.
  struct Line {
    std::uint8_t* home;
    std::uint64_t read;  ///< Before the block wrote them. If any, `original` is filled in.
    std::uint64_t written;
    std::array<std::uint8_t, kLineBytes> bytes;
    std::array<std::uint8_t, kLineBytes> original;
  };
  using Chunk = std::array<Line, kChunkLines>;

  Line& line(std::size_t index) const {
    return (*chunks_[index / kChunkLines])[index % kChunkLines];
  }
  Line& line_at(std::uint8_t* home);
  Line*& slot_of(const std::uint8_t* home);
  static void touch(Line& line, const Buffer& buffer, std::uint64_t bytes, AccessKind kind);

  std::vector<std::unique_ptr<Chunk>> chunks_;  ///< Kept for the next block.
  std::size_t used_ = 0;
  std::vector<Line*> table_ = std::vector<Line*>(64);  ///< Open addressing, at most half full.
};

}  // namespace gpusim::ptx
