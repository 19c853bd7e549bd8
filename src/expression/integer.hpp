// C's integer types, conversions and operators, so that a value comes out as in compiled code.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace gpusim::expr {

struct IntegerType {
  unsigned bytes = 4;
  bool is_signed = true;
};
constexpr IntegerType kInt{4, true};
constexpr IntegerType kUnsigned{4, false};
constexpr IntegerType kSize{8, false};

struct Integer {
  std::int64_t value = 0;  ///< For a 64-bit unsigned type, its bits.
  IntegerType type;
  bool wrapped = false;  ///< An unsigned value went below zero on the way to this one.

  /// The result of a cast, promoted to int if the type is narrower.
  Integer as(IntegerType target) const;
  /// The value without its wrap-around below zero: -1, not 4294967295, for `0u - 1`.
  std::int64_t meant() const;
};

/// Decimal, 0x, 0b or octal, with C's suffixes. Nothing if it is no integer of at most 64 bits.
std::optional<Integer> parse_literal(std::string_view text);

/// The type in which C works out an operator on these two.
IntegerType common_type(IntegerType left, IntegerType right);

/// The type of what a binary operator, "min" or "max" gives.
IntegerType result_type(std::string_view symbol, IntegerType left, IntegerType right);

/// A binary operator other than && and ||, or else "min" or "max".
/// Throws std::domain_error for what C leaves undefined.
Integer calculate(std::string_view symbol, Integer left, Integer right);

}  // namespace gpusim::expr
