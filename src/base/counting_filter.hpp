#pragma once

#include <array>
#include <cstdint>

#include "base/bits.hpp"

namespace gpusim {

/// A counting Bloom filter with one hash, which tells quickly that a small set lacks a key.
class CountingFilter {
 public:
  void add(std::uint64_t key) { ++counts_[place_of(key)]; }
  void remove(std::uint64_t key) { --counts_[place_of(key)]; }
  bool may_contain(std::uint64_t key) const { return counts_[place_of(key)] != 0; }

 private:
  static constexpr unsigned kBits = 8;

  /// Fibonacci hashing, which keeps keys that are evenly spaced apart.
  static std::uint64_t place_of(std::uint64_t key) {
    return (key * 0x9e3779b97f4a7c15) >> (64 - kBits);
  }

  std::array<std::uint16_t, bit(kBits)> counts_{};
};

}  // namespace gpusim
