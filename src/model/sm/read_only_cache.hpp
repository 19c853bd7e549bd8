#pragma once

#include <array>
#include <cstdint>

#include "cache/tag_array.hpp"
#include "config/gpu_config.hpp"
#include "sim/port.hpp"
#include "sim/time.hpp"

namespace gpusim {

/// An SM's instruction cache or constant cache, and the outer cache behind it. Both are small and
/// hold the same lines in every SM, so a miss in both takes a fixed time and makes no L2 traffic.
class ReadOnlyCache {
 public:
  /// A launch that reads it. Those with different `space` numbers have no line in common.
  struct Client {
    std::uint32_t space;
    std::uint64_t& misses;
  };

  /// The first `resident_bytes` of each space are in the outer cache from the start. Its misses
  /// wait behind those of `ahead`, if that is not null.
  explicit ReadOnlyCache(const ReadOnlyCacheConfig& config, std::uint64_t resident_bytes = 0,
                         const ReadOnlyCache* ahead = nullptr);

  std::uint64_t line_of(std::uint64_t address) const { return address >> line_bits_; }

  void reset();

  /// The cycle from which `line` is in the cache, which may be long past.
  Cycle fetch(std::uint64_t line, const Client& client, Cycle now) {
    const std::uint64_t key = line + first_line_of(client);
    const Cycle* ready = recent_.find(key);
    return ready != nullptr ? *ready : look_up(key, client, now);
  }

 private:
  static constexpr std::uint64_t kNoLine = ~std::uint64_t{0};

  /// Replacement is first in, first out, so a hit changes nothing.
  struct Level {
    std::uint32_t sets = 1;
    TagArray<Cycle> ready;

    /// Unlike the L1's and the L2's, these sets are not hashed, so a stride can thrash one.
    SetDirectory::Place locate(std::uint64_t line) {
      return ready.locate(static_cast<std::uint32_t>(line % sets), line);
    }
    void reset(std::uint64_t lines, std::uint64_t most_ways);
    /// Null if the line is absent.
    const Cycle* find(std::uint64_t line);
    /// Returns the line that makes room, or kNoLine.
    std::uint64_t insert(std::uint64_t line, Cycle arrival);
  };

  /// The lines of the inner cache that were fetched lately. Warps follow each other closely, so
  /// most fetches find their line here, and then neither look up the tags nor prefetch again.
  class RecentLines {
   public:
    const Cycle* find(std::uint64_t line) const {
      const Entry& entry = entries_[line % kCount];
      return entry.line == line ? &entry.ready : nullptr;
    }
    void remember(std::uint64_t line, Cycle ready) { entries_[line % kCount] = {line, ready}; }
    void forget(std::uint64_t line) {
      if (find(line) != nullptr) {
        entries_[line % kCount] = {};
      }
    }

   private:
    static constexpr unsigned kCount = 64;
    struct Entry {
      std::uint64_t line = kNoLine;
      Cycle ready = 0;
    };
    std::array<Entry, kCount> entries_{};
  };

  /// Spaces lie 2^32 lines apart, and are reused long after their lines have been replaced.
  static std::uint64_t first_line_of(const Client& client) {
    return (client.space & low_bits(16)) << 32;
  }
  [[gnu::noinline]] Cycle look_up(std::uint64_t line, const Client& client, Cycle now);
  Cycle bring(std::uint64_t line, const Client& client, Cycle now);

  RecentLines recent_;
  const ReadOnlyCacheConfig& config_;
  unsigned line_bits_;
  std::uint64_t resident_lines_;
  const ReadOnlyCache* ahead_;
  Port miss_port_;
  bool used_ = false;  ///< Since its reset. Until then its levels are neither made nor emptied.
  Level inner_;
  Level outer_;
};

}  // namespace gpusim
