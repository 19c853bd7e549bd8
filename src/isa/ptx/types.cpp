#include "isa/ptx/types.hpp"

#include <algorithm>
#include <array>
#include <cfenv>
#include <cmath>
#include <limits>
#include <utility>

namespace gpusim::ptx {
namespace {

using enum Type::Kind;

constexpr auto kTypes = std::to_array<std::pair<std::string_view, Type>>({
    {"pred", {Predicate, 1}},
    {"b8", {Bits, 8}},
    {"b16", {Bits, 16}},
    {"b32", {Bits, 32}},
    {"b64", {Bits, 64}},
    {"u8", {Unsigned, 8}},
    {"u16", {Unsigned, 16}},
    {"u32", {Unsigned, 32}},
    {"u64", {Unsigned, 64}},
    {"s8", {Signed, 8}},
    {"s16", {Signed, 16}},
    {"s32", {Signed, 32}},
    {"s64", {Signed, 64}},
    {"f16", {Float, 16}},
    {"f16x2", {Float, 32, true}},
    {"bf16", {BrainFloat, 16}},
    {"bf16x2", {BrainFloat, 32, true}},
    {"f32", {Float, 32}},
    {"f64", {Float, 64}},
});

constexpr Word kHalfSign = 0x8000;

/// The layout of a 16-bit float.
struct HalfFormat {
  explicit HalfFormat(Type type)
      : fraction_bits(type.kind == BrainFloat ? 7 : 10),
        least_exponent(type.kind == BrainFloat ? -126 : -14),
        infinity((kHalfSign - 1) & ~low_bits(fraction_bits)) {}

  int fraction_bits;
  int least_exponent;
  Word infinity;
};

double from_half(const HalfFormat& format, Word word) {
  const Word magnitude = word & (kHalfSign - 1);
  if (magnitude > format.infinity) {
    return std::numeric_limits<double>::quiet_NaN();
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

std::optional<Type> parse_type(std::string_view name) {
  for (const auto& [known, type] : kTypes) {
    if (known == name) {
      return type;
    }
  }
  return std::nullopt;
}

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

}  // namespace gpusim::ptx
