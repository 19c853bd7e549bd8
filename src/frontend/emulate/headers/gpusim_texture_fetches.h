// The device's functions for texture and surface objects.
#pragma once

#include "gpusim_textures.h"

namespace __gpusim {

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

// clang-format off
#define GPUSIM_LIST(...) __VA_ARGS__

// In `operands`, %4 is the texture, and the inputs follow it.
#define GPUSIM_FETCH_AS(Word, code, instruction, operands, ...)                        \
  Word words[4];                                                                       \
  asm(instruction " {%0, %1, %2, %3}, [%4, " operands ";"                              \
      : "=" code(words[0]), "=" code(words[1]), "=" code(words[2]), "=" code(words[3]) \
      : "l"(object), __VA_ARGS__);                                                     \
  return __gpusim::texel_from<Texel>(words);

#define GPUSIM_FETCH(opcode, coordinates, ...)                                   \
  if constexpr (__is_same(typename __gpusim::channel_of<Texel>::type, float)) {  \
    GPUSIM_FETCH_AS(float, "f", opcode ".v4.f32." coordinates, __VA_ARGS__)      \
  } else {                                                                       \
    GPUSIM_FETCH_AS(int, "r", opcode ".v4.s32." coordinates, __VA_ARGS__)        \
  }

// Each function also has a form that stores its result through a pointer.
#define GPUSIM_TEXTURE_FUNCTION(name, parameters, body)                                   \
  template <typename Texel>                                                               \
  GPUSIM_DEVICE Texel name(cudaTextureObject_t object, GPUSIM_LIST parameters) { body }   \
  template <typename Texel, typename... Rest>                                             \
  GPUSIM_DEVICE void name(Texel* result, cudaTextureObject_t object, Rest... rest) {      \
    *result = name<Texel>(object, rest...);                                               \
  }

// A function, and its form with a level of detail, which is operand `level`.
#define GPUSIM_SAMPLER(name, shape, parameters, place, level, ...)                        \
  GPUSIM_TEXTURE_FUNCTION(name, parameters, GPUSIM_FETCH("tex." shape, "f32", place "]", __VA_ARGS__)) \
  GPUSIM_TEXTURE_FUNCTION(name##Lod, (GPUSIM_LIST parameters, float detail),              \
                          GPUSIM_FETCH("tex.level." shape, "f32", place "], " level, __VA_ARGS__, "f"(detail)))

GPUSIM_TEXTURE_FUNCTION(tex1Dfetch, (int x), GPUSIM_FETCH("tex.1d", "s32", "{%5}]", "r"(x)))
GPUSIM_SAMPLER(tex1D, "1d", (float x), "{%5}", "%6", "f"(x))
GPUSIM_SAMPLER(tex2D, "2d", (float x, float y), "{%5, %6}", "%7", "f"(x), "f"(y))
GPUSIM_SAMPLER(tex3D, "3d", (float x, float y, float z), "{%5, %6, %7, %7}", "%8", "f"(x), "f"(y), "f"(z))
GPUSIM_SAMPLER(tex1DLayered, "a1d", (float x, int layer), "{%5, %6}", "%7", "r"(layer), "f"(x))
GPUSIM_SAMPLER(tex2DLayered, "a2d", (float x, float y, int layer), "{%5, %6, %7, %7}", "%8", "r"(layer), "f"(x), "f"(y))
GPUSIM_SAMPLER(texCubemap, "cube", (float x, float y, float z), "{%5, %6, %7, %7}", "%8", "f"(x), "f"(y), "f"(z))
GPUSIM_SAMPLER(texCubemapLayered, "acube", (float x, float y, float z, int layer), "{%5, %6, %7, %8}", "%9",
               "r"(layer), "f"(x), "f"(y), "f"(z))

GPUSIM_TEXTURE_FUNCTION(tex1DGrad, (float x, float dx, float dy),
    GPUSIM_FETCH("tex.grad.1d", "f32", "{%5}], {%6}, {%7}", "f"(x), "f"(dx), "f"(dy)))
GPUSIM_TEXTURE_FUNCTION(tex1DLayeredGrad, (float x, int layer, float dx, float dy),
    GPUSIM_FETCH("tex.grad.a1d", "f32", "{%5, %6}], {%7}, {%8}", "r"(layer), "f"(x), "f"(dx), "f"(dy)))
GPUSIM_TEXTURE_FUNCTION(tex2DGrad, (float x, float y, float2 dx, float2 dy),
    GPUSIM_FETCH("tex.grad.2d", "f32", "{%5, %6}], {%7, %8}, {%9, %10}",
                 "f"(x), "f"(y), "f"(dx.x), "f"(dx.y), "f"(dy.x), "f"(dy.y)))
GPUSIM_TEXTURE_FUNCTION(tex2DLayeredGrad, (float x, float y, int layer, float2 dx, float2 dy),
    GPUSIM_FETCH("tex.grad.a2d", "f32", "{%5, %6, %7, %7}], {%8, %9}, {%10, %11}",
                 "r"(layer), "f"(x), "f"(y), "f"(dx.x), "f"(dx.y), "f"(dy.x), "f"(dy.y)))

#define GPUSIM_GATHER(letter) GPUSIM_FETCH("tld4." letter ".2d", "f32", "{%5, %6}]", "f"(x), "f"(y))
GPUSIM_TEXTURE_FUNCTION(tex2Dgather, (float x, float y, int channel = 0),
    if (channel == 1) { GPUSIM_GATHER("g") }
    if (channel == 2) { GPUSIM_GATHER("b") }
    if (channel == 3) { GPUSIM_GATHER("a") }
    GPUSIM_GATHER("r"))

// An element is in %0 if it is narrow, or else in %1 to %4. %5 is the surface, and %6 to %8 are
// x, y, and z or the layer.
#define GPUSIM_SURFACE_LOAD(form, values, place)                                                    \
  asm volatile("suld.b." form " " values ", [%5, " place "];"                                       \
               : "=h"(half), "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])         \
               : "l"(object), "r"(at[0]), "r"(at[1]), "r"(at[2]));
#define GPUSIM_SURFACE_STORE(form, values, place)                                                   \
  asm volatile("sust.b." form " [%5, " place "], " values ";"                                       \
               :: "h"(half), "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3]),            \
                  "l"(object), "r"(at[0]), "r"(at[1]), "r"(at[2]));

#define GPUSIM_BY_MODE(access, form, ...)                                          \
  if (mode == cudaBoundaryModeZero) { access(form ".zero", __VA_ARGS__) }          \
  else if (mode == cudaBoundaryModeClamp) { access(form ".clamp", __VA_ARGS__) }   \
  else { access(form ".trap", __VA_ARGS__) }

#define GPUSIM_BY_SIZE(access, shape, place)                                                        \
  if constexpr (sizeof(T) == 1) { GPUSIM_BY_MODE(access, shape ".b8", "{%0}", place) }              \
  else if constexpr (sizeof(T) == 2) { GPUSIM_BY_MODE(access, shape ".b16", "{%0}", place) }        \
  else if constexpr (sizeof(T) == 4) { GPUSIM_BY_MODE(access, shape ".b32", "{%1}", place) }        \
  else if constexpr (sizeof(T) == 8) { GPUSIM_BY_MODE(access, shape ".v2.b32", "{%1, %2}", place) } \
  else {                                                                                            \
    static_assert(sizeof(T) == 16, "a surface's element has 1, 2, 4, 8 or 16 bytes");               \
    GPUSIM_BY_MODE(access, shape ".v4.b32", "{%1, %2, %3, %4}", place)                              \
  }

#define GPUSIM_SURFACE(name, shape, parameters, place, ...)                                \
  template <typename T>                                                                    \
  GPUSIM_DEVICE T name##read(cudaSurfaceObject_t object, GPUSIM_LIST parameters,           \
                             cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {        \
    const int at[3] = {__VA_ARGS__};                                                       \
    unsigned short half;                                                                   \
    unsigned words[4];                                                                     \
    GPUSIM_BY_SIZE(GPUSIM_SURFACE_LOAD, shape, place)                                      \
    T value;                                                                               \
    __builtin_memcpy(&value, sizeof(T) < 4 ? (void*)&half : (void*)words, sizeof value);   \
    return value;                                                                          \
  }                                                                                        \
  template <typename T, typename... Rest>                                                  \
  GPUSIM_DEVICE void name##read(T* result, cudaSurfaceObject_t object, Rest... rest) {     \
    *result = name##read<T>(object, rest...);                                              \
  }                                                                                        \
  template <typename T>                                                                    \
  GPUSIM_DEVICE void name##write(T value, cudaSurfaceObject_t object, GPUSIM_LIST parameters, \
                                 cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {    \
    const int at[3] = {__VA_ARGS__};                                                       \
    unsigned short half = 0;                                                               \
    unsigned words[4] = {};                                                                \
    __builtin_memcpy(sizeof(T) < 4 ? (void*)&half : (void*)words, &value, sizeof value);   \
    GPUSIM_BY_SIZE(GPUSIM_SURFACE_STORE, shape, place)                                     \
  }

GPUSIM_SURFACE(surf1D, "1d", (int x), "{%6}", x)
GPUSIM_SURFACE(surf2D, "2d", (int x, int y), "{%6, %7}", x, y)
GPUSIM_SURFACE(surf3D, "3d", (int x, int y, int z), "{%6, %7, %8, %8}", x, y, z)
GPUSIM_SURFACE(surf1DLayered, "a1d", (int x, int layer), "{%8, %6}", x, 0, layer)
GPUSIM_SURFACE(surf2DLayered, "a2d", (int x, int y, int layer), "{%8, %6, %7, %7}", x, y, layer)
GPUSIM_SURFACE(surfCubemap, "a2d", (int x, int y, int face), "{%8, %6, %7, %7}", x, y, face)
GPUSIM_SURFACE(surfCubemapLayered, "a2d", (int x, int y, int face), "{%8, %6, %7, %7}", x, y, face)
// clang-format on
