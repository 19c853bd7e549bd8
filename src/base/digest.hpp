#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/bits.hpp"
#include "base/file.hpp"

namespace gpusim {

// A name that stands for some content: its 128-bit xxHash, as 32 hexadecimal digits.
std::string digest_of(std::string_view text);
std::string digest_of(const File& file);

/// A 64-bit xxHash, for keys that are kept only in memory.
std::uint64_t hash_of(std::span<const std::byte> bytes, std::uint64_t seed = 0);

/// Adds a number to such a hash, more cheaply.
constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  return scramble(std::rotl(hash, 23) + value + 1);
}

bool is_digest(std::string_view text);

}  // namespace gpusim
