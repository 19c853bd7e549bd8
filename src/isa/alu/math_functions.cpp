#include "isa/alu/math_functions.hpp"

#include <array>
#include <cmath>
#include <numbers>

namespace gpusim::alu {
namespace {

using std::numbers::pi;

constexpr auto kFunctions = std::to_array<MathFunction>({
    {"exp", 1, [](double x, double) { return std::exp(x); }, 8, 24},
    {"exp2", 1, [](double x, double) { return std::exp2(x); }, 4, 24},
    {"exp10", 1, [](double x, double) { return std::pow(10.0, x); }, 10, 26},
    {"expm1", 1, [](double x, double) { return std::expm1(x); }, 24, 32},
    {"log", 1, [](double x, double) { return std::log(x); }, 24, 44},
    {"log2", 1, [](double x, double) { return std::log2(x); }, 26, 46},
    {"log10", 1, [](double x, double) { return std::log10(x); }, 26, 46},
    {"log1p", 1, [](double x, double) { return std::log1p(x); }, 28, 48},
    {"sin", 1, [](double x, double) { return std::sin(x); }, 24, 30},
    {"cos", 1, [](double x, double) { return std::cos(x); }, 24, 30},
    {"tan", 1, [](double x, double) { return std::tan(x); }, 24, 44},
    {"sinpi", 1, [](double x, double) { return std::sin(pi * std::remainder(x, 2)); }, 22, 28},
    {"cospi", 1, [](double x, double) { return std::cos(pi * std::remainder(x, 2)); }, 22, 28},
    {"asin", 1, [](double x, double) { return std::asin(x); }, 24, 36},
    {"acos", 1, [](double x, double) { return std::acos(x); }, 26, 36},
    {"atan", 1, [](double x, double) { return std::atan(x); }, 20, 36},
    {"sinh", 1, [](double x, double) { return std::sinh(x); }, 22, 44},
    {"cosh", 1, [](double x, double) { return std::cosh(x); }, 16, 34},
    {"tanh", 1, [](double x, double) { return std::tanh(x); }, 16, 36},
    {"asinh", 1, [](double x, double) { return std::asinh(x); }, 40, 80},
    {"acosh", 1, [](double x, double) { return std::acosh(x); }, 40, 80},
    {"atanh", 1, [](double x, double) { return std::atanh(x); }, 36, 70},
    {"erf", 1, [](double x, double) { return std::erf(x); }, 24, 56},
    {"erfc", 1, [](double x, double) { return std::erfc(x); }, 48, 80},
    {"cbrt", 1, [](double x, double) { return std::cbrt(x); }, 16, 30},
    {"tgamma", 1, [](double x, double) { return std::tgamma(x); }, 70, 120},
    {"lgamma", 1, [](double x, double) { return std::lgamma(x); }, 60, 100},
    {"pow", 2, [](double x, double y) { return std::pow(x, y); }, 60, 110},
    {"atan2", 2, [](double x, double y) { return std::atan2(x, y); }, 44, 60},
    {"hypot", 2, [](double x, double y) { return std::hypot(x, y); }, 22, 28},
    {"fmod", 2, [](double x, double y) { return std::fmod(x, y); }, 30, 40},
    {"remainder", 2, [](double x, double y) { return std::remainder(x, y); }, 40, 50},
});

}  // namespace

std::span<const MathFunction> math_functions() {
  return kFunctions;
}

}  // namespace gpusim::alu
