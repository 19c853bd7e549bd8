// float4 and its kin, with CUDA's alignments.
#pragma once

// clang-format off
// clang copies a plain structure 8 bytes at a time. Given its fields, it uses one wide access, as
// nvcc does.
#define GPUSIM_WIDE(Vector, copy) \
  GPUSIM_ANYWHERE constexpr Vector& operator=(Vector from) { copy; return *this; }
#define GPUSIM_PLAIN(Vector, copy)

#define GPUSIM_VECTORS(name, T, assign_2, assign_4)                                   \
  struct name##1 { T x; };                                                            \
  struct __align__(2 * sizeof(T)) name##2 {                                           \
    T x, y;                                                                           \
    assign_2(name##2, x = from.x; y = from.y)                                         \
  };                                                                                  \
  struct name##3 { T x, y, z; };                                                      \
  struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 {                      \
    T x, y, z, w;                                                                     \
    assign_4(name##4, x = from.x; y = from.y; z = from.z; w = from.w)                 \
  };                                                                                  \
  GPUSIM_ANYWHERE name##1 make_##name##1(T x) { return {x}; }                         \
  GPUSIM_ANYWHERE name##2 make_##name##2(T x, T y) { return {x, y}; }                 \
  GPUSIM_ANYWHERE name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }         \
  GPUSIM_ANYWHERE name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

GPUSIM_VECTORS(char,      signed char,        GPUSIM_PLAIN, GPUSIM_PLAIN)
GPUSIM_VECTORS(uchar,     unsigned char,      GPUSIM_PLAIN, GPUSIM_PLAIN)
GPUSIM_VECTORS(short,     short,              GPUSIM_PLAIN, GPUSIM_PLAIN)
GPUSIM_VECTORS(ushort,    unsigned short,     GPUSIM_PLAIN, GPUSIM_PLAIN)
GPUSIM_VECTORS(int,       int,                GPUSIM_PLAIN, GPUSIM_WIDE)
GPUSIM_VECTORS(uint,      unsigned,           GPUSIM_PLAIN, GPUSIM_WIDE)
GPUSIM_VECTORS(float,     float,              GPUSIM_PLAIN, GPUSIM_WIDE)
GPUSIM_VECTORS(long,      long,               GPUSIM_WIDE,  GPUSIM_WIDE)
GPUSIM_VECTORS(ulong,     unsigned long,      GPUSIM_WIDE,  GPUSIM_WIDE)
GPUSIM_VECTORS(longlong,  long long,          GPUSIM_WIDE,  GPUSIM_WIDE)
GPUSIM_VECTORS(ulonglong, unsigned long long, GPUSIM_WIDE,  GPUSIM_WIDE)
GPUSIM_VECTORS(double,    double,             GPUSIM_WIDE,  GPUSIM_WIDE)
// clang-format on

struct dim3 {
  unsigned x, y, z;

  GPUSIM_ANYWHERE constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1)
      : x(x), y(y), z(z) {}
  GPUSIM_ANYWHERE constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
  GPUSIM_ANYWHERE constexpr operator uint3() const { return {x, y, z}; }
};
