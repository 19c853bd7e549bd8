#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace gpusim {

template <std::unsigned_integral Mask>
constexpr unsigned count_bits(Mask mask) {
#if defined(__x86_64__) && !defined(__POPCNT__)
  // Plain x86-64 has no such instruction, and the library's stand-in costs a call. Where a function
  // is compiled for hosts that have it, the compiler recognises these sums at the mask's own width.
  using Word = std::common_type_t<Mask, unsigned>;
  constexpr Word kOnes = ~Word{0};
  Word sums = mask - ((mask >> 1) & (kOnes / 3));
  sums = (sums & (kOnes / 5)) + ((sums >> 2) & (kOnes / 5));
  sums = (sums + (sums >> 4)) & (kOnes / 17);
  return static_cast<unsigned>((sums * (kOnes / 255)) >> (8 * (sizeof(Word) - 1)));
#else
  return static_cast<unsigned>(std::popcount(mask));
#endif
}

template <std::unsigned_integral Mask>
constexpr unsigned lowest_bit(Mask mask) {
  return static_cast<unsigned>(std::countr_zero(mask));
}

constexpr std::uint64_t bit(unsigned place) {
  return std::uint64_t{1} << place;
}

/// A mask of the lowest `count` bits, for a count from 0 to 64.
constexpr std::uint64_t low_bits(unsigned count) {
  return count >= 64 ? ~std::uint64_t{0} : bit(count) - 1;
}

/// A mask to select with, where a branch would often be mispredicted.
constexpr std::uint64_t all_or_none(bool all) {
  return 0 - static_cast<std::uint64_t>(all);
}

/// The places of a mask's set bits, lowest first: `for (unsigned lane : SetBits(mask))`.
class SetBits {
 public:
  explicit constexpr SetBits(std::uint64_t mask) : mask_(mask) {}

  constexpr SetBits begin() const { return *this; }
  static constexpr SetBits end() { return SetBits(0); }
  constexpr unsigned operator*() const { return lowest_bit(mask_); }
  constexpr void operator++() { mask_ &= mask_ - 1; }
  constexpr bool operator==(const SetBits&) const = default;

 private:
  std::uint64_t mask_;
};

/// Visits the set bits of a mask of up to 32 bits in circular order, starting from place `first`.
template <typename Visit>
constexpr void for_each_bit_from(unsigned first, std::uint32_t mask, Visit visit) {
  const std::uint64_t below_first = mask & low_bits(first);
  for (const unsigned place : SetBits((mask ^ below_first) | (below_first << 32))) {
    visit(place % 32);
  }
}

/// Visits the set bits of a mask that seldom has more than two. It always makes two visits or more,
/// so that the host has no branch to mispredict, and makes up the number with the place `filler`,
/// which must be the highest that the mask can have.
template <typename Visit>
constexpr void for_each_of_few_bits(std::uint32_t mask, unsigned filler, Visit visit) {
  for (unsigned visits = 0; visits < 2; ++visits) {
    visit(lowest_bit(mask | (1U << filler)));
    mask &= mask - 1;
  }
  for (const unsigned place : SetBits(mask)) {
    visit(place);
  }
}

template <std::integral Number>
constexpr Number divide_up(Number above, Number below) {
  return (above + below - 1) / below;
}

template <std::integral Number>
constexpr Number round_up(Number value, Number step) {
  return divide_up(value, step) * step;
}

/// Mixes every bit of `value` into the upper half of the result.
constexpr std::uint64_t scramble(std::uint64_t value) {
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  const std::uint64_t product = value * kGoldenRatio;
  return (product ^ (product >> 29)) * kGoldenRatio;
}

/// Hashes `value` to a number below `count`.
constexpr std::uint32_t hash_below(std::uint64_t count, std::uint64_t value) {
  return static_cast<std::uint32_t>(((scramble(value) >> 32) * count) >> 32);
}

}  // namespace gpusim
