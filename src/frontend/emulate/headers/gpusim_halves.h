// What cuda_fp16.h and cuda_bf16.h have alike. T is stored in 16 bits, and converts to and from the
// float in which it is computed on. The names say `word` where CUDA's say "half" or "bfloat16".
#pragma once

// clang-format off
#define GPUSIM_HALF_ARITHMETIC(T, name, sign)                                                \
  GPUSIM_ANYWHERE T name(T a, T b) { return float(a) sign float(b); }                        \
  GPUSIM_ANYWHERE T##2 name##2(T##2 a, T##2 b) { return {name(a.x, b.x), name(a.y, b.y)}; }  \
  GPUSIM_ANYWHERE T operator sign(const T& a, const T& b) { return name(a, b); }             \
  GPUSIM_ANYWHERE T##2 operator sign(const T##2& a, const T##2& b) { return name##2(a, b); } \
  GPUSIM_ANYWHERE T& operator sign##=(T& a, const T& b) { return a = name(a, b); }           \
  GPUSIM_ANYWHERE T##2& operator sign##=(T##2& a, const T##2& b) { return a = name##2(a, b); }

#define GPUSIM_HALF_COMPARISON(T, name, sign)                            \
  GPUSIM_ANYWHERE bool name(T a, T b) { return float(a) sign float(b); } \
  GPUSIM_ANYWHERE T##2 name##2(T##2 a, T##2 b) { return {name(a.x, b.x), name(a.y, b.y)}; }

#define GPUSIM_HALF_EXTREME(T, name, function)                            \
  GPUSIM_DEVICE T name(T a, T b) { return function(float(a), float(b)); } \
  GPUSIM_DEVICE T##2 name##2(T##2 a, T##2 b) { return {name(a.x, b.x), name(a.y, b.y)}; }

#define GPUSIM_HALF_FUNCTION(T, name, pair_name, function) \
  GPUSIM_DEVICE T name(T a) { return function(float(a)); } \
  GPUSIM_DEVICE T##2 pair_name(T##2 a) { return {name(a.x), name(a.y)}; }
#define GPUSIM_HALF_MATH(T, name, function) GPUSIM_HALF_FUNCTION(T, h##name, h2##name, function)

#define GPUSIM_HALF_ATOMIC(T, Bits, code, type)                                               \
  GPUSIM_DEVICE T atomicAdd(T* place, T value) {                                              \
    Bits bits = __gpusim_same_bits<Bits>(value);                                              \
    asm volatile("atom.add.noftz." type " %0, [%1], %0;" : "+" code(bits) : "l"(place) : "memory"); \
    return __gpusim_same_bits<T>(bits);                                                       \
  }

#define GPUSIM_HALVES(T, word, type)                                                          \
  struct __align__(4) T##2 { T x, y; };                                                       \
  GPUSIM_HALF_ARITHMETIC(T, __hadd, +)  GPUSIM_HALF_ARITHMETIC(T, __hsub, -)                  \
  GPUSIM_HALF_ARITHMETIC(T, __hmul, *)  GPUSIM_HALF_ARITHMETIC(T, __hdiv, /)                  \
  GPUSIM_HALF_COMPARISON(T, __heq, ==)  GPUSIM_HALF_COMPARISON(T, __hne, !=)                  \
  GPUSIM_HALF_COMPARISON(T, __hlt, <)   GPUSIM_HALF_COMPARISON(T, __hle, <=)                  \
  GPUSIM_HALF_COMPARISON(T, __hgt, >)   GPUSIM_HALF_COMPARISON(T, __hge, >=)                  \
  GPUSIM_HALF_EXTREME(T, __hmin, fminf) GPUSIM_HALF_EXTREME(T, __hmax, fmaxf)                 \
  GPUSIM_HALF_FUNCTION(T, __hneg, __hneg2, -) GPUSIM_HALF_FUNCTION(T, __habs, __habs2, fabsf) \
  GPUSIM_HALF_MATH(T, exp, __expf)      GPUSIM_HALF_MATH(T, log, __logf)                      \
  GPUSIM_HALF_MATH(T, exp2, exp2f)      GPUSIM_HALF_MATH(T, log2, __log2f)                    \
  GPUSIM_HALF_MATH(T, sin, sinf)        GPUSIM_HALF_MATH(T, cos, cosf)                        \
  GPUSIM_HALF_MATH(T, sqrt, sqrtf)      GPUSIM_HALF_MATH(T, rsqrt, rsqrtf)                    \
  GPUSIM_HALF_MATH(T, floor, floorf)    GPUSIM_HALF_MATH(T, ceil, ceilf)                      \
  GPUSIM_HALF_MATH(T, rcp, __frcp_rn)                                                         \
  GPUSIM_HALF_ATOMIC(T, unsigned short, "h", type) GPUSIM_HALF_ATOMIC(T##2, unsigned, "r", type "x2") \
  GPUSIM_DEVICE T operator-(const T& a) { return __hneg(a); }                                 \
  GPUSIM_DEVICE T##2 operator-(const T##2& a) { return __hneg2(a); }                          \
  GPUSIM_DEVICE T##2 __h2div(T##2 a, T##2 b) { return a / b; }                                \
  GPUSIM_DEVICE T __hfma(T a, T b, T c) { return fmaf(a, b, c); }                             \
  GPUSIM_DEVICE T##2 __hfma2(T##2 a, T##2 b, T##2 c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; } \
  GPUSIM_ANYWHERE T __float2##word(float x) { return x; }                                     \
  GPUSIM_ANYWHERE T __float2##word##_rn(float x) { return x; }                                \
  GPUSIM_ANYWHERE T __double2##word(double x) { return x; }                                   \
  GPUSIM_ANYWHERE T __int2##word##_rn(int x) { return x; }                                    \
  GPUSIM_ANYWHERE float __##word##2float(T x) { return x; }                                   \
  GPUSIM_DEVICE int __##word##2int_rn(T x) { return __float2int_rn(x); }                      \
  GPUSIM_DEVICE int __##word##2int_rz(T x) { return __float2int_rz(x); }                      \
  GPUSIM_ANYWHERE T##2 make_##word##2(T x, T y) { return {x, y}; }                            \
  GPUSIM_ANYWHERE T##2 __halves2##word##2(T x, T y) { return {x, y}; }                        \
  GPUSIM_ANYWHERE T##2 __##word##2##word##2(T x) { return {x, x}; }                           \
  GPUSIM_ANYWHERE T##2 __float2##word##2_rn(float x) { return {x, x}; }                       \
  GPUSIM_ANYWHERE T##2 __floats2##word##2_rn(float x, float y) { return {x, y}; }             \
  GPUSIM_ANYWHERE T##2 __float22##word##2_rn(float2 pair) { return {pair.x, pair.y}; }        \
  GPUSIM_ANYWHERE float2 __##word##22float2(T##2 pair) { return {pair.x, pair.y}; }           \
  GPUSIM_ANYWHERE T __low2##word(T##2 pair) { return pair.x; }                                \
  GPUSIM_ANYWHERE T __high2##word(T##2 pair) { return pair.y; }                               \
  GPUSIM_ANYWHERE T##2 __low2##word##2(T##2 pair) { return {pair.x, pair.x}; }                \
  GPUSIM_ANYWHERE T##2 __high2##word##2(T##2 pair) { return {pair.y, pair.y}; }               \
  GPUSIM_ANYWHERE float __low2float(T##2 pair) { return pair.x; }                             \
  GPUSIM_ANYWHERE float __high2float(T##2 pair) { return pair.y; }                            \
  GPUSIM_REINTERPRET(__##word##_as_ushort, unsigned short, T)                                 \
  GPUSIM_REINTERPRET(__ushort_as_##word, T, unsigned short)
// clang-format on
