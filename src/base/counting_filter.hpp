#pragma once

#include <array>
#include <cstdint>

#include "base/bits.hpp"

namespace gpusim {

/// A counting Bloom filter with one hash, which tells quickly that a small set lacks a key. It
/// has two to the power `Bits` counters.
template <unsigned Bits>
class CountingFilter {
 public:
  void add(std::uint64_t key) { ++counts_[place_of(key)]; }
  void remove(std::uint64_t key) { --counts_[place_of(key)]; }
  /// An upper bound on how often the set has the key, which is usually exact.
  unsigned most_of(std::uint64_t key) const { return counts_[place_of(key)]; }
  bool may_contain(std::uint64_t key) const { return most_of(key) != 0; }

 private:
  /// Fibonacci hashing, which keeps keys that are evenly spaced apart.
  static std::uint64_t place_of(std::uint64_t key) {
    return (key * 0x9e3779b97f4a7c15) >> (64 - Bits);
  }

  std::array<std::uint16_t, bit(Bits)> counts_{};
};

}  // namespace gpusim
