// Work on sixteen bytes at once. Every x86-64 has instructions for it; elsewhere the compiler does
// what it can.
#pragma once

#include <cstdint>
#include <cstring>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace gpusim {

using SixteenBytes [[gnu::vector_size(16)]] = std::int8_t;

inline SixteenBytes load_sixteen(const void* place) {
  SixteenBytes bytes;
  std::memcpy(&bytes, place, sizeof bytes);
  return bytes;
}

inline void store_sixteen(void* place, SixteenBytes bytes) {
  std::memcpy(place, &bytes, sizeof bytes);
}

/// A bit for each of the bytes that equals `value`.
inline std::uint32_t places_of(std::uint8_t value, SixteenBytes bytes) {
  const SixteenBytes equal = bytes == static_cast<std::int8_t>(value);
#if defined(__SSE2__)
  return static_cast<std::uint32_t>(_mm_movemask_epi8(reinterpret_cast<__m128i>(equal)));
#else
  std::uint32_t places = 0;
  for (unsigned place = 0; place < sizeof equal; ++place) {
    places |= (equal[place] & 1U) << place;
  }
  return places;
#endif
}

/// The first `count` bytes of `first`, and the rest of `second`.
inline SixteenBytes splice(SixteenBytes first, unsigned count, SixteenBytes second) {
  constexpr SixteenBytes kPlaces{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const SixteenBytes from_first = kPlaces < static_cast<std::int8_t>(count);
  return (first & from_first) | (second & ~from_first);
}

}  // namespace gpusim
