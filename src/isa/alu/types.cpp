#include "isa/alu/types.hpp"

#include <algorithm>
#include <cfenv>
#include <cmath>

namespace gpusim::alu {
namespace {

constexpr Word kHalfSign = 0x8000;

/// The layout of a 16-bit float.
struct HalfFormat {
  explicit HalfFormat(Type type)
      : fraction_bits(type.kind == Type::Kind::BrainFloat ? 7 : 10),
        least_exponent(type.kind == Type::Kind::BrainFloat ? -126 : -14),
        infinity((kHalfSign - 1) & ~low_bits(fraction_bits)) {}

  int fraction_bits;
  int least_exponent;
  Word infinity;
};

double from_half(const HalfFormat& format, Word word) {
  const Word magnitude = word & (kHalfSign - 1);
  if (magnitude > format.infinity) {
    return NAN;
  }
  // A subnormal has the least exponent, and no leading one.
  const Word steps = std::max<Word>(magnitude >> format.fraction_bits, 1) - 1;
  const auto significand = static_cast<double>(magnitude - (steps << format.fraction_bits));
  const int exponent = format.least_exponent + static_cast<int>(steps) - format.fraction_bits;
  const double value = magnitude == format.infinity ? HUGE_VAL : std::ldexp(significand, exponent);
  return (word & kHalfSign) != 0 ? -value : value;
}

Word to_half(const HalfFormat& format, double value) {
  if (std::isnan(value)) {
    return kHalfSign - 1;
  }
  const Word sign = std::signbit(value) ? kHalfSign : 0;
  if (std::isinf(value)) {
    return sign | format.infinity;
  }
  const int exponent = std::max(std::ilogb(value), format.least_exponent);
  const double significand = std::nearbyint(std::ldexp(value, format.fraction_bits - exponent));
  const auto steps = static_cast<Word>(exponent - format.least_exponent);
  const Word magnitude = (steps << format.fraction_bits) + static_cast<Word>(std::abs(significand));
  const int mode = std::fegetround();
  const bool overflows = mode == FE_TONEAREST || mode == (sign != 0 ? FE_DOWNWARD : FE_UPWARD);
  return sign | std::min(magnitude, overflows ? format.infinity : format.infinity - 1);
}

}  // namespace

double to_double(Type type, Word word) {
  if (type.is_signed()) {
    return static_cast<double>(static_cast<std::int64_t>(type.extend(word)));
  }
  if (!type.is_float()) {
    return static_cast<double>(type.extend(word));
  }
  if (type.is_half()) {
    return from_half(HalfFormat(type), word);
  }
  return type.bits == 32 ? as_real<float>(word) : as_real<double>(word);
}

Word to_float(Type type, double value) {
  if (type.is_half()) {
    return to_half(HalfFormat(type), value);
  }
  return type.bits == 32 ? as_word(static_cast<float>(value)) : as_word(value);
}

Word to_integer(Type type, Type source, Word word) {
  const double value = std::nearbyint(to_double(source, word));
  const double limit = std::ldexp(1.0, type.bits - (type.is_signed() ? 1 : 0));
  if (std::isnan(value)) {
    return 0;
  }
  if (value >= limit) {
    return type.largest();
  }
  return type.is_signed() ? static_cast<Word>(static_cast<std::int64_t>(std::max(value, -limit)))
                          : static_cast<Word>(std::max(value, 0.0));
}

Word saturate_or_flush(Type type, Word word, bool saturates, bool flushes) {
  if (type.paired) {
    return saturate_or_flush(type.element(), word, saturates, flushes) |
           saturate_or_flush(type.element(), word >> 16, saturates, flushes) << 16;
  }
  double value = to_double(type, word);
  if (saturates) {
    value = std::isnan(value) ? 0.0 : std::clamp(value, 0.0, 1.0);
  }
  if (flushes && type.bits == 32 && std::fpclassify(as_real<float>(word)) == FP_SUBNORMAL) {
    value = std::copysign(0.0, value);
  }
  return to_float(type, value);
}

}  // namespace gpusim::alu
