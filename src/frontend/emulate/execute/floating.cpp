// Floating-point arithmetic. The approximate instructions give the host's more exact results.

#include <algorithm>
#include <cmath>

#include "emulate/execute/math_functions.hpp"
#include "emulate/execute/semantics.hpp"

namespace gpusim::ptx {
namespace {

template <typename Function, typename... Operands>
Word on_halves(Type type, Operands... operands) {
  const Type half = type.element();
  const Word low = to_float(half, Function{}(to_double(half, operands)...));
  return type.paired ? low | to_float(half, Function{}(to_double(half, operands >> 16)...)) << 16
                     : low;
}

/// Binds a real function for whichever type the instruction has. It takes one operand for each
/// Word.
template <typename Function, typename... Operands>
bool realwise(Op& op, Function function, Operands... operands) {
  if constexpr (!std::is_invocable_v<Function, decltype(as_real<double>(operands))...>) {
    return realwise(op, function, operands..., Word{});
  } else if (op.type.is_half()) {
    return lanewise(op,
                    [](Form form, Operands... x) { return on_halves<Function>(form.type, x...); });
  } else if (op.type.bits == 32) {
    return lanewise(op,
                    [](Form, Operands... x) { return as_word(Function{}(as_real<float>(x)...)); });
  } else {
    return lanewise(op,
                    [](Form, Operands... x) { return as_word(Function{}(as_real<double>(x)...)); });
  }
}

Word finish(const Op& op, Word word) {
  const Type type = op.type.element();
  double value = to_double(type, word);
  if (op.saturates) {
    value = std::isnan(value) ? 0.0 : std::clamp(value, 0.0, 1.0);
  }
  const bool is_single = type.bits == 32;
  if (op.flushes && is_single && std::fpclassify(as_real<float>(word)) == FP_SUBNORMAL) {
    value = std::copysign(0.0, value);
  }
  return to_float(type, value);
}

void run_with_modifiers(const Op& op, Context& context) {
  std::fesetround(op.rounding);
  op.plain(op, context);
  std::fesetround(FE_TONEAREST);
  if (op.saturates || op.flushes) {
    const Lanes& raw = context.read(op.results[0]);
    context.write(op.results[0], [&](unsigned lane) {
      return finish(op, raw[lane]) | (op.type.paired ? finish(op, raw[lane] >> 16) << 16 : 0);
    });
  }
}

/// A NaN is passed over, unless ".NaN" makes it the result.
bool bind_extreme(Op& op, Opcode& opcode) {
  const bool least = opcode.is({"min"});
  if (!opcode.take("NaN")) {
    return least ? realwise(op, [](auto a, auto b) { return std::fmin(a, b); })
                 : realwise(op, [](auto a, auto b) { return std::fmax(a, b); });
  }
  return least ? realwise(op, [](auto a, auto b) { return std::isnan(a) || a < b ? a : b; })
               : realwise(op, [](auto a, auto b) { return std::isnan(a) || a > b ? a : b; });
}

bool bind_arithmetic(Op& op, Opcode& opcode) {
  if (opcode.is({"add"})) {
    return realwise(op, [](auto a, auto b) { return a + b; });
  }
  if (opcode.is({"sub"})) {
    return realwise(op, [](auto a, auto b) { return a - b; });
  }
  if (opcode.is({"mul"})) {
    return realwise(op, [](auto a, auto b) { return a * b; });
  }
  if (opcode.is({"fma", "mad"})) {
    return realwise(op, [](auto a, auto b, auto c) { return std::fma(a, b, c); });
  }
  if (opcode.is({"div"})) {
    return realwise(op, [](auto a, auto b) { return a / b; });
  }
  if (opcode.is({"min", "max"})) {
    return bind_extreme(op, opcode);
  }
  if (opcode.is({"abs"})) {
    return realwise(op, [](auto a) { return std::abs(a); });
  }
  if (opcode.is({"neg"})) {
    return realwise(op, [](auto a) { return -a; });
  }
  return opcode.is({"copysign"}) &&
         realwise(op, [](auto sign, auto a) { return std::copysign(a, sign); });
}

bool bind_transcendental(Op& op, Opcode& opcode) {
  if (opcode.is({"rcp"})) {
    return realwise(op, [](auto a) { return 1 / a; });
  }
  if (opcode.is({"sqrt"})) {
    return realwise(op, [](auto a) { return std::sqrt(a); });
  }
  if (opcode.is({"rsqrt"})) {
    return realwise(op, [](auto a) { return 1 / std::sqrt(a); });
  }
  if (opcode.is({"sin"})) {
    return realwise(op, [](auto a) { return std::sin(a); });
  }
  if (opcode.is({"cos"})) {
    return realwise(op, [](auto a) { return std::cos(a); });
  }
  if (opcode.is({"lg2"})) {
    return realwise(op, [](auto a) { return std::log2(a); });
  }
  if (opcode.is({"ex2"})) {
    return realwise(op, [](auto a) { return std::exp2(a); });
  }
  return opcode.is({"tanh"}) && realwise(op, [](auto a) { return std::tanh(a); });
}

void call_math_function(const Op& op, Context& context) {
  const auto compute = math_functions()[op.mode].compute;
  const Lanes& first = context.read(op.operands.front());
  const Lanes& last = context.read(op.operands.back());
  for (const unsigned lane : SetBits(context.mask)) {
    const double value = compute(to_double(op.type, first[lane]), to_double(op.type, last[lane]));
    context.registers[op.results[0]][lane] = to_float(op.type, value);
  }
}

bool bind_math_function(Op& op, Opcode& opcode) {
  for (op.mode = 0; op.mode < math_functions().size(); ++op.mode) {
    const MathFunction& function = math_functions()[op.mode];
    if (opcode.take(function.name)) {
      return use(op, call_math_function, 1, function.operands);
    }
  }
  return false;
}

}  // namespace

void take_float_modifiers(Op& op, Opcode& opcode) {
  constexpr std::array kRoundings{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  const std::optional<unsigned> to_integer = opcode.take_one_of({"rni", "rzi", "rmi", "rpi"});
  op.rounding =
      kRoundings[opcode.take_one_of({"rn", "rz", "rm", "rp"}).value_or(to_integer.value_or(0))];
  op.saturates = opcode.take("sat") && op.type.is_float();
  op.flushes = opcode.take("ftz") && op.type.is_float();
  if (op.rounding != FE_TONEAREST || op.saturates || op.flushes) {
    op.plain = op.run;
    op.run = run_with_modifiers;
  }
}

bool bind_float(Op& op, Opcode& opcode) {
  if (!op.type.is_float()) {
    return false;
  }
  if (opcode.is({"math"})) {
    return bind_math_function(op, opcode);
  }
  if (!bind_arithmetic(op, opcode) && !bind_transcendental(op, opcode)) {
    return false;
  }
  opcode.ignore({"approx", "full"});
  take_float_modifiers(op, opcode);
  return true;
}

}  // namespace gpusim::ptx
