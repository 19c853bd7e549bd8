// The functions of the C library that gpusim's stand-in headers turn into instructions of their
// own, such as "math.exp.f32": without the toolkit there is no code for them to compile to.
#pragma once

#include <span>
#include <string_view>

namespace gpusim::alu {

struct MathFunction {
  std::string_view name;
  unsigned operands;
  double (*compute)(double, double);
  /// About how many instructions a call to the toolkit's version executes.
  unsigned float_length;
  unsigned double_length;
};

std::span<const MathFunction> math_functions();

}  // namespace gpusim::alu
