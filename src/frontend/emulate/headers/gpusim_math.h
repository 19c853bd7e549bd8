// The math library. A function that no instruction of PTX computes calls NVIDIA's libdevice if that
// is linked. If not, it becomes an instruction of gpusim's own, such as "math.exp.f32", which only
// the PTX interpreter can run; src/isa/alu/math_functions.cpp lists them.
#pragma once

#define GPUSIM_INSTRUCTION_1(name, T, code, instruction) \
  static GPUSIM_DEVICE T name(T x) {                     \
    asm(instruction " %0, %1;" : "=" code(x) : code(x)); \
    return x;                                            \
  }

#define GPUSIM_INSTRUCTION_2(name, T, code, instruction)              \
  static GPUSIM_DEVICE T name(T x, T y) {                             \
    asm(instruction " %0, %1, %2;" : "=" code(x) : code(x), code(y)); \
    return x;                                                         \
  }

#define GPUSIM_ALSO_IN_STD(name) \
  namespace std {                \
  using ::name;                  \
  }

#define GPUSIM_LIBRARY(operands, name, instruction)                              \
  GPUSIM_INSTRUCTION_##operands(name, double, "d", instruction ".f64")           \
      GPUSIM_INSTRUCTION_##operands(name, float, "f", instruction ".f32")        \
          GPUSIM_INSTRUCTION_##operands(name##f, float, "f", instruction ".f32") \
              GPUSIM_ALSO_IN_STD(name)

// The standard library's version for integers would call the host's code. The one for two operands
// promotes them and comes back here.
#define GPUSIM_FOR_INTEGERS_1(name)                   \
  template <typename T, typename = decltype(T() % 2)> \
  static GPUSIM_DEVICE auto name(T x) {               \
    return name(double(x));                           \
  }
#define GPUSIM_FOR_INTEGERS_2(name)

// clang-format off
#define GPUSIM_X(T) (T x)
#define GPUSIM_XY(T) (T x, T y)
#define GPUSIM_XYZ(T) (T x, T y, T z)

// `Result` and `parameters` are macros of the floating-point type.
#define GPUSIM_LINKED_AS(Result, name, parameters, arguments)                                    \
  extern "C" __device__ Result(double) __nv_##name parameters(double);                           \
  extern "C" __device__ Result(float) __nv_##name##f parameters(float);                          \
  static GPUSIM_DEVICE Result(double) name parameters(double) { return __nv_##name arguments; }  \
  static GPUSIM_DEVICE Result(float) name parameters(float) { return __nv_##name##f arguments; } \
  static GPUSIM_DEVICE Result(float) name##f parameters(float) { return __nv_##name##f arguments; } \
  GPUSIM_ALSO_IN_STD(name)
#define GPUSIM_SAME(T) T
#define GPUSIM_LINKED(...) GPUSIM_LINKED_AS(GPUSIM_SAME, __VA_ARGS__)
#define GPUSIM_LINKED_1(name) GPUSIM_LINKED(name, GPUSIM_X, (x))
#define GPUSIM_LINKED_2(name) GPUSIM_LINKED(name, GPUSIM_XY, (x, y))

#ifdef GPUSIM_LIBDEVICE
#define GPUSIM_COMPUTED(operands, name) GPUSIM_LINKED_##operands(name)
#else
#define GPUSIM_COMPUTED(operands, name) GPUSIM_LIBRARY(operands, name, "math." #name)
#endif
#define GPUSIM_MATH(operands, name) \
  GPUSIM_COMPUTED(operands, name) GPUSIM_FOR_INTEGERS_##operands(name) GPUSIM_ALSO_IN_STD(name)

GPUSIM_MATH(1, exp)   GPUSIM_MATH(1, exp2)  GPUSIM_MATH(1, exp10)  GPUSIM_MATH(1, expm1)
GPUSIM_MATH(1, log)   GPUSIM_MATH(1, log2)  GPUSIM_MATH(1, log10)  GPUSIM_MATH(1, log1p)
GPUSIM_MATH(1, sin)   GPUSIM_MATH(1, cos)   GPUSIM_MATH(1, tan)    GPUSIM_MATH(1, cbrt)
GPUSIM_MATH(1, asin)  GPUSIM_MATH(1, acos)  GPUSIM_MATH(1, atan)   GPUSIM_MATH(2, atan2)
GPUSIM_MATH(1, sinh)  GPUSIM_MATH(1, cosh)  GPUSIM_MATH(1, tanh)   GPUSIM_MATH(2, hypot)
GPUSIM_MATH(1, asinh) GPUSIM_MATH(1, acosh) GPUSIM_MATH(1, atanh)  GPUSIM_MATH(2, pow)
GPUSIM_MATH(1, erf)   GPUSIM_MATH(1, erfc)  GPUSIM_MATH(1, tgamma) GPUSIM_MATH(1, lgamma)
GPUSIM_MATH(1, sinpi) GPUSIM_MATH(1, cospi) GPUSIM_MATH(2, fmod)   GPUSIM_MATH(2, remainder)
GPUSIM_LIBRARY(1, rsqrt, "rsqrt.approx")

// CUDA gives the host this one too.
// They are templates so as to give way to those of a C library that has them.
template <int = 0> inline double rsqrt(double x) { return 1 / __builtin_sqrt(x); }
template <int = 0> inline float rsqrtf(float x) { return 1 / __builtin_sqrtf(x); }

// The functions that clang can compile by itself.
#define GPUSIM_BUILT_IN(name, parameters, arguments)                                              \
  static GPUSIM_DEVICE double name parameters(double) { return __builtin_##name arguments; }      \
  static GPUSIM_DEVICE float name parameters(float) { return __builtin_##name##f arguments; }     \
  static GPUSIM_DEVICE float name##f parameters(float) { return __builtin_##name##f arguments; }  \
  GPUSIM_ALSO_IN_STD(name)

GPUSIM_BUILT_IN(sqrt, GPUSIM_X, (x))       GPUSIM_BUILT_IN(fabs, GPUSIM_X, (x))
GPUSIM_BUILT_IN(floor, GPUSIM_X, (x))      GPUSIM_BUILT_IN(ceil, GPUSIM_X, (x))
GPUSIM_BUILT_IN(trunc, GPUSIM_X, (x))      GPUSIM_BUILT_IN(round, GPUSIM_X, (x))
GPUSIM_BUILT_IN(rint, GPUSIM_X, (x))       GPUSIM_BUILT_IN(nearbyint, GPUSIM_X, (x))
GPUSIM_BUILT_IN(fmin, GPUSIM_XY, (x, y))   GPUSIM_BUILT_IN(fmax, GPUSIM_XY, (x, y))
GPUSIM_BUILT_IN(copysign, GPUSIM_XY, (x, y))
GPUSIM_BUILT_IN(fma, GPUSIM_XYZ, (x, y, z))

#define GPUSIM_TEST(name)                                                   \
  static GPUSIM_DEVICE bool name(float x) { return __builtin_##name(x); }   \
  static GPUSIM_DEVICE bool name(double x) { return __builtin_##name(x); }  \
  GPUSIM_ALSO_IN_STD(name)

GPUSIM_TEST(isnan) GPUSIM_TEST(isinf) GPUSIM_TEST(isfinite) GPUSIM_TEST(signbit)

static GPUSIM_DEVICE int abs(int x) { return __builtin_abs(x); }
static GPUSIM_DEVICE long abs(long x) { return __builtin_labs(x); }
static GPUSIM_DEVICE long long abs(long long x) { return __builtin_llabs(x); }
static GPUSIM_DEVICE float abs(float x) { return fabs(x); }
static GPUSIM_DEVICE double abs(double x) { return fabs(x); }
static GPUSIM_DEVICE long labs(long x) { return abs(x); }
static GPUSIM_DEVICE long long llabs(long long x) { return abs(x); }
GPUSIM_ALSO_IN_STD(abs)

// Functions that are made of the above, for a name with this suffix and for one type.
#define GPUSIM_DERIVED(f, T)                                                                     \
  static GPUSIM_DEVICE long lround##f(T x) { return round(x); }                                  \
  static GPUSIM_DEVICE long lrint##f(T x) { return rint(x); }                                    \
  static GPUSIM_DEVICE long long llround##f(T x) { return round(x); }                            \
  static GPUSIM_DEVICE long long llrint##f(T x) { return rint(x); }                              \
  static GPUSIM_DEVICE T fdim##f(T x, T y) { return x <= y ? 0 : x - y; }
GPUSIM_DERIVED(, double) GPUSIM_DERIVED(, float) GPUSIM_DERIVED(f, float)

#define GPUSIM_BOTH(name, T, sine, cosine) \
  static GPUSIM_DEVICE void name(T x, T* s, T* c) { *s = sine(x); *c = cosine(x); }

#ifdef GPUSIM_LIBDEVICE
#include "gpusim_libdevice.h"
#else
// A power of two is applied in halves, as the whole of it may not fit the type.
#define GPUSIM_COMPOSED(f, T)                                                                    \
  static GPUSIM_DEVICE T norm3d##f(T x, T y, T z) { return hypot(hypot(x, y), z); }              \
  static GPUSIM_DEVICE T rnorm3d##f(T x, T y, T z) { return 1 / norm3d##f(x, y, z); }            \
  static GPUSIM_DEVICE T ldexp##f(T x, int power) {                                              \
    return x * exp2(T(power / 2)) * exp2(T(power - power / 2));                                  \
  }                                                                                              \
  static GPUSIM_DEVICE T scalbn##f(T x, int power) { return ldexp##f(x, power); }                \
  static GPUSIM_DEVICE T modf##f(T x, T* whole) {                                                \
    *whole = trunc(x);                                                                           \
    return copysign(isinf(x) ? T(0) : x - *whole, x);                                            \
  }                                                                                              \
  static GPUSIM_DEVICE T frexp##f(T x, int* power) {                                             \
    *power = x == 0 || !isfinite(x) ? 0 : int(floor(log2(fabs(x)))) + 1;                         \
    *power -= x != 0 && fabs(ldexp##f(x, -*power)) < T(0.5); /* The logarithm was rounded up. */ \
    return ldexp##f(x, -*power);                                                                 \
  }

GPUSIM_COMPOSED(, double) GPUSIM_COMPOSED(, float) GPUSIM_COMPOSED(f, float)
GPUSIM_BOTH(sincos, double, sin, cos)       GPUSIM_BOTH(sincosf, float, sinf, cosf)
GPUSIM_BOTH(sincospi, double, sinpi, cospi) GPUSIM_BOTH(sincospif, float, sinpif, cospif)
static GPUSIM_DEVICE double normcdf(double x) { return erfc(-0.7071067811865476 * x) / 2; }
static GPUSIM_DEVICE float normcdff(float x) { return erfcf(-0.70710678F * x) / 2; }
#endif

template <typename T, typename = decltype(T() % 2)>
static GPUSIM_DEVICE double ldexp(T x, int power) { return ldexp(double(x), power); }
GPUSIM_FOR_INTEGERS_1(lround)  GPUSIM_FOR_INTEGERS_1(lrint)
GPUSIM_FOR_INTEGERS_1(llround) GPUSIM_FOR_INTEGERS_1(llrint)
GPUSIM_ALSO_IN_STD(lround) GPUSIM_ALSO_IN_STD(lrint) GPUSIM_ALSO_IN_STD(llround)
GPUSIM_ALSO_IN_STD(llrint) GPUSIM_ALSO_IN_STD(fdim)  GPUSIM_ALSO_IN_STD(ldexp)
GPUSIM_ALSO_IN_STD(scalbn) GPUSIM_ALSO_IN_STD(modf)  GPUSIM_ALSO_IN_STD(frexp)
static GPUSIM_DEVICE double nan(const char*) { return __builtin_nan(""); }
static GPUSIM_DEVICE float nanf(const char*) { return __builtin_nanf(""); }

// The fast versions.
GPUSIM_INSTRUCTION_1(__sinf, float, "f", "sin.approx.f32")
GPUSIM_INSTRUCTION_1(__cosf, float, "f", "cos.approx.f32")
GPUSIM_INSTRUCTION_1(__log2f, float, "f", "lg2.approx.f32")
GPUSIM_INSTRUCTION_1(__gpusim_exp2f, float, "f", "ex2.approx.f32")
GPUSIM_INSTRUCTION_1(__frsqrt_rn, float, "f", "rsqrt.approx.f32")
GPUSIM_INSTRUCTION_1(__saturatef, float, "f", "cvt.sat.f32.f32")
GPUSIM_INSTRUCTION_2(__fdividef, float, "f", "div.approx.f32")
static GPUSIM_DEVICE float fdividef(float x, float y) { return x / y; }
static GPUSIM_DEVICE float __tanf(float x) { return __fdividef(__sinf(x), __cosf(x)); }
static GPUSIM_DEVICE float __expf(float x) { return __gpusim_exp2f(1.44269504F * x); }
static GPUSIM_DEVICE float __exp10f(float x) { return __gpusim_exp2f(3.32192809F * x); }
static GPUSIM_DEVICE float __logf(float x) { return 0.69314718F * __log2f(x); }
static GPUSIM_DEVICE float __log10f(float x) { return 0.30103000F * __log2f(x); }
static GPUSIM_DEVICE float __powf(float x, float y) { return __gpusim_exp2f(y * __log2f(x)); }

GPUSIM_BOTH(__sincosf, float, __sinf, __cosf)

// Arithmetic in a chosen rounding mode, such as __fadd_rz, which is "add.rz.f32".
#define GPUSIM_ROUNDED(prefix, T, code, suffix, mode)               \
  GPUSIM_INSTRUCTION_2(prefix##add_##suffix, T, code, "add" mode)   \
  GPUSIM_INSTRUCTION_2(prefix##sub_##suffix, T, code, "sub" mode)   \
  GPUSIM_INSTRUCTION_2(prefix##mul_##suffix, T, code, "mul" mode)   \
  GPUSIM_INSTRUCTION_2(prefix##div_##suffix, T, code, "div" mode)   \
  GPUSIM_INSTRUCTION_1(prefix##rcp_##suffix, T, code, "rcp" mode)   \
  GPUSIM_INSTRUCTION_1(prefix##sqrt_##suffix, T, code, "sqrt" mode)

GPUSIM_ROUNDED(__f, float, "f", rn, ".rn.f32") GPUSIM_ROUNDED(__d, double, "d", rn, ".rn.f64")
GPUSIM_ROUNDED(__f, float, "f", rz, ".rz.f32") GPUSIM_ROUNDED(__d, double, "d", rz, ".rz.f64")
GPUSIM_ROUNDED(__f, float, "f", ru, ".rp.f32") GPUSIM_ROUNDED(__d, double, "d", ru, ".rp.f64")
GPUSIM_ROUNDED(__f, float, "f", rd, ".rm.f32") GPUSIM_ROUNDED(__d, double, "d", rd, ".rm.f64")

#define GPUSIM_FUSED(suffix, mode)                                                               \
  static GPUSIM_DEVICE float __fmaf_##suffix GPUSIM_XYZ(float) { return __nvvm_fma_##mode##_f(x, y, z); } \
  static GPUSIM_DEVICE double __fma_##suffix GPUSIM_XYZ(double) { return __nvvm_fma_##mode##_d(x, y, z); }

GPUSIM_FUSED(rn, rn) GPUSIM_FUSED(rz, rz) GPUSIM_FUSED(ru, rp) GPUSIM_FUSED(rd, rm)

// These take any mix of signed and unsigned, or of float and double.
#define GPUSIM_EXTREMES(T, A, B, least, most)                  \
  static GPUSIM_ANYWHERE T min(A x, B y) { return least; }     \
  static GPUSIM_ANYWHERE T max(A x, B y) { return most; }
#define GPUSIM_ORDERED(T, A, B) GPUSIM_EXTREMES(T, A, B, (T)x < (T)y ? x : y, (T)x > (T)y ? x : y)
#define GPUSIM_INTEGERS(T)                                                          \
  GPUSIM_ORDERED(T, T, T)                   GPUSIM_ORDERED(unsigned T, unsigned T, unsigned T) \
  GPUSIM_ORDERED(unsigned T, T, unsigned T) GPUSIM_ORDERED(unsigned T, unsigned T, T)

GPUSIM_INTEGERS(int) GPUSIM_INTEGERS(long) GPUSIM_INTEGERS(long long)
static GPUSIM_ANYWHERE unsigned umin(unsigned x, unsigned y) { return min(x, y); }
static GPUSIM_ANYWHERE unsigned umax(unsigned x, unsigned y) { return max(x, y); }
GPUSIM_EXTREMES(float, float, float, __builtin_fminf(x, y), __builtin_fmaxf(x, y))
GPUSIM_EXTREMES(double, double, double, __builtin_fmin(x, y), __builtin_fmax(x, y))
GPUSIM_EXTREMES(double, float, double, __builtin_fmin(x, y), __builtin_fmax(x, y))
GPUSIM_EXTREMES(double, double, float, __builtin_fmin(x, y), __builtin_fmax(x, y))
// clang-format on
