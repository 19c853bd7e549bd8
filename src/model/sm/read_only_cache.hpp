#pragma once

#include <array>
#include <cstdint>

#include "config/gpu_config.hpp"
#include "rules/tag_array.hpp"
#include "sim/port.hpp"
#include "sim/time.hpp"

namespace gpusim {

/// An SM's cache of code or of constants, and the larger one behind it. Both hold little, and the
/// same in every SM, so a miss in both takes a fixed time and makes no traffic in the L2.
class ReadOnlyCache {
 public:
  /// The first `preloaded_lines` are in the outer cache from the start.
  ReadOnlyCache(const ReadOnlyCacheConfig& config, unsigned line_bytes,
                unsigned preloaded_lines = 0);

  void reset();

  /// The cycle from which `line` is in the cache, which may be long past.
  Cycle fetch(std::uint64_t line, Cycle now) {
    // Warps follow each other closely, so this spares most look-ups.
    const Recent& recent = recent_[line % kRecentCount];
    return recent.line == line ? recent.ready : look_up(line, now);
  }

  std::uint64_t misses() const { return misses_; }

 private:
  static constexpr unsigned kRecentCount = 64;
  static constexpr std::uint64_t kNoLine = ~std::uint64_t{0};

  /// Lines are replaced in the order in which they came, so a hit changes nothing.
  struct Level {
    static constexpr std::uint64_t kWays = 4;

    std::uint32_t sets = 1;
    TagArray<Cycle> ready;

    /// Unlike the L1's and the L2's, these sets are not hashed, so a stride can thrash one.
    SetDirectory::Place locate(std::uint64_t line) {
      return ready.locate(static_cast<std::uint32_t>(line % sets), line);
    }
    void reset(std::uint64_t lines);
    /// Null if the line is absent.
    const Cycle* find(std::uint64_t line);
    /// Returns the line that makes room, or kNoLine.
    std::uint64_t insert(std::uint64_t line, Cycle arrival);
  };

  struct Recent {
    std::uint64_t line = kNoLine;
    Cycle ready = 0;
  };

  [[gnu::noinline]] Cycle look_up(std::uint64_t line, Cycle now);
  Cycle bring(std::uint64_t line, Cycle now);

  std::array<Recent, kRecentCount> recent_;
  const ReadOnlyCacheConfig& config_;
  unsigned line_bytes_;
  unsigned preloaded_lines_;
  std::uint64_t misses_ = 0;
  Port miss_port_;
  Level inner_;
  Level outer_;
};

}  // namespace gpusim
