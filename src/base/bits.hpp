#pragma once

#include <bit>
#include <concepts>
#include <cstdint>

namespace gpusim {

template <std::unsigned_integral Mask>
constexpr unsigned count_bits(Mask mask) {
#if defined(__x86_64__) && !defined(__POPCNT__)
  // Plain x86-64 has no such instruction, and the library's stand-in costs a call.
  std::uint64_t sums = mask - ((mask >> 1) & 0x5555555555555555);
  sums = (sums & 0x3333333333333333) + ((sums >> 2) & 0x3333333333333333);
  return static_cast<unsigned>((((sums + (sums >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101) >>
                               56);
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

}  // namespace gpusim
