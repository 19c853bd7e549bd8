// Fetches from texture objects.
#pragma once

#include "gpusim_host_api.h"

namespace __gpusim {

template <typename Texel, typename = void>
struct channel_of {
  using type = Texel;
};

template <typename Texel>
struct channel_of<Texel, decltype(void(Texel::x))> {
  using type = decltype(Texel::x);
};

/// A fetch always gives four channels of 32 bits.
template <typename Texel, typename Word>
GPUSIM_DEVICE Texel texel_from(const Word (&words)[4]) {
  typename channel_of<Texel>::type channels[4];
  for (int channel = 0; channel < 4; ++channel) {
    channels[channel] = words[channel];
  }
  Texel texel;
  __builtin_memcpy(&texel, channels, sizeof texel);
  return texel;
}

}  // namespace __gpusim

#define GPUSIM_FETCH_AS(Word, code, instruction, place, ...)                           \
  Word words[4];                                                                       \
  asm(instruction " {%0, %1, %2, %3}, [%4, " place "];"                                \
      : "=" code(words[0]), "=" code(words[1]), "=" code(words[2]), "=" code(words[3]) \
      : "l"(texture), __VA_ARGS__);                                                    \
  return __gpusim::texel_from<Texel>(words);

#define GPUSIM_FETCH(rank, coordinates, ...)                                     \
  if constexpr (__is_same(typename __gpusim::channel_of<Texel>::type, float)) {  \
    GPUSIM_FETCH_AS(float, "f", "tex." rank ".v4.f32." coordinates, __VA_ARGS__) \
  } else {                                                                       \
    GPUSIM_FETCH_AS(int, "r", "tex." rank ".v4.s32." coordinates, __VA_ARGS__)   \
  }

template <typename Texel>
GPUSIM_DEVICE Texel tex1Dfetch(cudaTextureObject_t texture, int x) {
  GPUSIM_FETCH("1d", "s32", "{%5}", "r"(x));
}

template <typename Texel>
GPUSIM_DEVICE Texel tex1D(cudaTextureObject_t texture, float x) {
  GPUSIM_FETCH("1d", "f32", "{%5}", "f"(x));
}

template <typename Texel>
GPUSIM_DEVICE Texel tex2D(cudaTextureObject_t texture, float x, float y) {
  GPUSIM_FETCH("2d", "f32", "{%5, %6}", "f"(x), "f"(y));
}
