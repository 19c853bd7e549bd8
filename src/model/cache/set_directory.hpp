#pragma once

#include <cstdint>
#include <vector>

#include "base/bits.hpp"
#include "base/host_memory.hpp"
#include "base/sixteen_bytes.hpp"
#include "rules/interleave.hpp"

namespace gpusim {

/// The sets of a cache: which ways are valid, and their LRU order.
///
/// A set is a few words side by side. It has a one-byte fingerprint of each way's key, so sixteen
/// ways are compared at once, and the ways' numbers in order of use, a byte each.
class SetDirectory {
 public:
  static constexpr std::uint32_t kMaxWays = 64;

  /// Names a set and a way.
  using Slot = std::uint32_t;
  static constexpr Slot kAbsent = 0xffffffff;

  /// Where a key would be.
  struct Place {
    std::uint64_t key = 0;
    std::uint32_t set = 0;
    std::uint8_t fingerprint = 0;
  };

  /// Each set can hold some words of the owning cache's state, which are zero when it is empty.
  explicit SetDirectory(std::uint32_t state_words = 0) : state_words_(state_words) {}

  static constexpr Slot slot_of(std::uint32_t set, unsigned way) { return set * kMaxWays + way; }
  static constexpr std::uint32_t set_of(Slot slot) { return slot / kMaxWays; }
  static constexpr unsigned way_of(Slot slot) { return slot % kMaxWays; }

  std::uint32_t sets() const { return sets_.count(); }
  std::uint32_t ways() const { return ways_; }
  /// Numbers the slots without gaps.
  std::size_t index_of(Slot slot) const { return std::size_t{set_of(slot)} * ways_ + way_of(slot); }

  std::uint64_t& state_word(std::uint32_t set, unsigned word) {
    return *(words_of(set) + stride_ - 1 - word);
  }
  std::uint64_t state_word(std::uint32_t set, unsigned word) const {
    return *(words_of(set) + stride_ - 1 - word);
  }

  std::uint32_t set_for(std::uint64_t index) const { return sets_(index).place; }
  void host_prefetch_set(std::uint32_t set) const { host_prefetch(words_of(set)); }

  /// If not, the set is empty, and its words are stale until locate() has been called for it.
  bool in_use(std::uint32_t set) const { return words_of(set)[0] == epoch_; }

  /// `key` tells the keys of one set apart.
  Place locate(std::uint32_t set, std::uint64_t key) {
    if (!in_use(set)) [[unlikely]] {
      empty_set(set);
    }
    // The top bit keeps a fingerprint apart from the 0 of an empty way.
    return {key, set, static_cast<std::uint8_t>((scramble(key) >> 57) | 0x80)};
  }

  /// The slot that is `rank`th in its set's order of use, the latest being 0.
  Slot by_rank(const Place& place, std::uint32_t rank) const {
    return slot_of(place.set, order_in(place.set)[rank]);
  }

  /// Calls `visit` with each slot that holds a key.
  template <typename Visit>
  void for_each_slot(Visit visit) const {
    for (std::uint32_t set = 0; set < sets(); ++set) {
      for (unsigned way = 0; way < ways_ && in_use(set); ++way) {
        if (occupied(slot_of(set, way))) {
          visit(slot_of(set, way));
        }
      }
    }
  }

  bool occupied(Slot slot) const { return fingerprints_in(set_of(slot))[way_of(slot)] != 0; }

  /// The least recently used of the ways in a mask, or kAbsent. Empty ways come first.
  Slot least_recent(const Place& place, std::uint64_t ways) const {
    for (std::uint32_t rank = ways_; rank-- > 0;) {
      if (const Slot slot = by_rank(place, rank); (ways & bit(way_of(slot))) != 0) {
        return slot;
      }
    }
    return kAbsent;
  }

  /// Makes a slot the most recently used of its set.
  void touch(Slot slot) {
    const auto way = static_cast<std::uint8_t>(way_of(slot));
    std::uint8_t* const order = order_in(set_of(slot));
    const SixteenBytes before = load_sixteen(order);
    const std::uint32_t found = places_of(way, before);
    if (found == 0) [[unlikely]] {
      touch_beyond_sixteen(order, way);
      return;
    }
    // The ways in front of it move along by one.
    const SixteenBytes moved =
        splice(SixteenBytes{} + static_cast<std::int8_t>(way), 1, load_sixteen(order - 1));
    store_sixteen(order, splice(moved, lowest_bit(found) + 1, before));
  }

  /// Makes a slot the first to be replaced once its set is full.
  void demote(Slot slot);
  /// Records an access, which may carry an evict-first hint.
  void use(Slot slot, bool evict_first) { evict_first ? demote(slot) : touch(slot); }

 protected:
  void reset_sets(std::uint32_t sets, std::uint32_t ways);

  /// A bit for each way whose fingerprint is the place's.
  std::uint64_t likely_ways(const Place& place) const {
    const std::uint8_t* fingerprints = fingerprints_in(place.set);
    std::uint64_t ways = places_of(place.fingerprint, load_sixteen(fingerprints));
    for (unsigned way = 16; way < ways_; way += 16)
      [[unlikely]] {
        ways |= std::uint64_t{places_of(place.fingerprint, load_sixteen(fingerprints + way))}
                << way;
      }
    return ways & all_ways_;
  }

  void mark(const Place& place, Slot slot) {
    fingerprints_in(place.set)[way_of(slot)] = place.fingerprint;
  }

 private:
  std::uint8_t* fingerprints_in(std::uint32_t set) {
    return reinterpret_cast<std::uint8_t*>(words_of(set) + 1);
  }
  const std::uint8_t* fingerprints_in(std::uint32_t set) const {
    return reinterpret_cast<const std::uint8_t*>(words_of(set) + 1);
  }
  std::uint8_t* order_in(std::uint32_t set) { return fingerprints_in(set) + padded_ways_; }
  const std::uint8_t* order_in(std::uint32_t set) const {
    return fingerprints_in(set) + padded_ways_;
  }

  [[gnu::noinline]] static void touch_beyond_sixteen(std::uint8_t* order, std::uint8_t way);

  std::uint64_t* words_of(std::uint32_t set) { return &words_[std::size_t{set} * stride_]; }
  const std::uint64_t* words_of(std::uint32_t set) const {
    return &words_[std::size_t{set} * stride_];
  }

  [[gnu::noinline]] void empty_set(std::uint32_t set);

  Interleave sets_;
  std::uint32_t ways_ = 0;
  // A set holds its epoch, the fingerprints, the order of use and, last, the owner's words.
  std::uint32_t state_words_;
  std::uint32_t padded_ways_ = 0;
  std::uint32_t stride_ = 0;
  std::uint64_t all_ways_ = 0;
  std::uint64_t epoch_ = 0;  ///< A set last used in another epoch counts as empty.
  std::vector<std::uint64_t, LineAligned<std::uint64_t>> words_;
};

}  // namespace gpusim
