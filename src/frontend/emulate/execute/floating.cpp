// Floating-point arithmetic. The approximate instructions give the host's more exact results.

#include <cmath>

#include "emulate/execute/semantics.hpp"
#include "isa/alu/math_functions.hpp"

namespace gpusim::ptx {
namespace {

template <typename Function, typename... Operands>
Word on_halves(Type type, Operands... operands) {
  const Type half = type.element();
  const Word low = to_float(half, Function{}(to_double(half, operands)...));
  return type.paired ? low | to_float(half, Function{}(to_double(half, operands >> 16)...)) << 16
                     : low;
}

/// Binds a generic lambda for whichever type the instruction has. `Operands` grows by a Word until
/// there is one for each of the lambda's parameters.
template <typename Function, typename... Operands>
bool bind_real(Op& op) {
  if constexpr (!std::is_invocable_v<Function, decltype(as_real<double>(Operands{}))...>) {
    return bind_real<Function, Operands..., Word>(op);
  } else if (op.type.is_half()) {
    return lanewise([](Type type, Operands... x) { return on_halves<Function>(type, x...); })(op);
  } else if (op.type.bits == 32) {
    return lanewise([](Operands... x) { return as_word(Function{}(as_real<float>(x)...)); })(op);
  } else {
    return lanewise([](Operands... x) { return as_word(Function{}(as_real<double>(x)...)); })(op);
  }
}

template <typename Function>
constexpr Binder real(Function /*function*/) {
  return bind_real<Function>;
}

constexpr auto kFloating = std::to_array<Semantics>({
    {"add", real([](auto a, auto b) { return a + b; })},
    {"sub", real([](auto a, auto b) { return a - b; })},
    {"mul", real([](auto a, auto b) { return a * b; })},
    {"fma", real([](auto a, auto b, auto c) { return std::fma(a, b, c); })},
    {"mad", real([](auto a, auto b, auto c) { return std::fma(a, b, c); })},
    {"div", real([](auto a, auto b) { return a / b; })},
    {"min.NaN", real([](auto a, auto b) { return std::isnan(a) || a < b ? a : b; })},
    {"max.NaN", real([](auto a, auto b) { return std::isnan(a) || a > b ? a : b; })},
    {"min", real([](auto a, auto b) { return std::fmin(a, b); })},
    {"max", real([](auto a, auto b) { return std::fmax(a, b); })},
    {"abs", real([](auto a) { return std::abs(a); })},
    {"neg", real([](auto a) { return -a; })},
    {"copysign", real([](auto sign, auto a) { return std::copysign(a, sign); })},
    {"rcp", real([](auto a) { return 1 / a; })},
    {"sqrt", real([](auto a) { return std::sqrt(a); })},
    {"rsqrt", real([](auto a) { return 1 / std::sqrt(a); })},
    {"sin", real([](auto a) { return std::sin(a); })},
    {"cos", real([](auto a) { return std::cos(a); })},
    {"lg2", real([](auto a) { return std::log2(a); })},
    {"ex2", real([](auto a) { return std::exp2(a); })},
    {"tanh", real([](auto a) { return std::tanh(a); })},
});

void run_with_modifiers(const Op& op, Context& context) {
  std::fesetround(op.rounding);
  op.plain(op, context);
  std::fesetround(FE_TONEAREST);
  if (op.saturates || op.flushes) {
    const Lanes& raw = context.read(op.results[0]);
    context.write(op.results[0], [&](unsigned lane) {
      return saturate_or_flush(op.type, raw[lane], op.saturates, op.flushes);
    });
  }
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

}  // namespace

void take_float_modifiers(Op& op, Opcode& opcode) {
  constexpr std::array kRoundings{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  const std::optional<unsigned> to_integer = opcode.take_one_of("rni rzi rmi rpi");
  op.rounding = kRoundings[opcode.take_one_of("rn rz rm rp").value_or(to_integer.value_or(0))];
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
  if (op.is("math")) {
    const std::optional<unsigned> place = opcode.take_one_of(math_functions(), &MathFunction::name);
    op.mode = place.value_or(0);
    return place && use(op, call_math_function, 1, math_functions()[op.mode].operands);
  }
  if (!bind_from(kFloating, op, opcode)) {
    return false;
  }
  opcode.ignore("approx full");
  take_float_modifiers(op, opcode);
  return true;
}

}  // namespace gpusim::ptx
