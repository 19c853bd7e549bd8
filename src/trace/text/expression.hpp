#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "expression/expression.hpp"
#include "isa/lanes.hpp"

namespace gpusim {

/// Integer arithmetic in C's syntax, worked out for all of a warp's lanes at once: + - * / % << >>
/// & ^ | and parentheses, on signed 64-bit values that wrap. A number is decimal or has "0x"; a
/// decimal may end in KiB, MiB or GiB, or in a shorter spelling of those.
class LaneExpression {
 public:
  /// Takes the longest expression from the front of `text`. Variables are matched ignoring case,
  /// the last of `names` first; there are at most 64. Throws InputError.
  static LaneExpression take(std::string_view& text, std::span<const std::string> names);

  /// `values` has one entry for each name. Throws InputError if a lane of `mask` divides by zero.
  LaneArray evaluate(std::span<const LaneArray> values, LaneMask mask = kAllLanes) const;

  /// Bit i is set if it uses the variable names[i].
  std::uint64_t variables() const { return variables_; }

 private:
  /// Its spans are not used, since the line that they refer to is not kept.
  expr::Expression tree_;
  std::uint64_t variables_ = 0;
};

}  // namespace gpusim
