#pragma once

#include <array>
#include <cstdint>

#include "base/bits.hpp"

namespace gpusim {

/// A counting Bloom filter with one hash, which tells quickly that a small set lacks a key.
class CountingFilter {
 public:
  void add(std::uint64_t key) { ++counts_[hash_below(kSize, key)]; }
  void remove(std::uint64_t key) { --counts_[hash_below(kSize, key)]; }
  bool may_contain(std::uint64_t key) const { return counts_[hash_below(kSize, key)] != 0; }

 private:
  static constexpr unsigned kSize = 128;

  std::array<std::uint16_t, kSize> counts_{};
};

}  // namespace gpusim
