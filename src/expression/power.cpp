#include "expression/power.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim::expr {
namespace {

bool is_constant(const Expression& tree) {
  return tree.kind != Expression::Kind::Variable &&
         std::all_of(tree.operands.begin(), tree.operands.end(), is_constant);
}

/// The value of a decimal literal, which may have C's suffixes; 0 for any other word.
std::uint64_t decimal_value(std::string_view word) {
  const std::string_view digits = word.substr(0, word.find_last_not_of("uUlL") + 1);
  return digits.starts_with('0') ? 0 : parse_unsigned(digits).value_or(0);
}

std::string_view last_word(std::string_view text) {
  const auto start = std::find_if_not(text.rbegin(), text.rend(), is_word_character);
  return text.substr(static_cast<std::size_t>(text.rend() - start));
}

}  // namespace

void refuse_power(const Expression& exclusive_or, Dialect dialect) {
  constexpr std::uint64_t kLargestExponent = 64;
  const Span& mark = exclusive_or.mark;
  const std::string_view before = trim(mark.code.substr(0, mark.begin));
  const std::string_view base_word = last_word(before);
  const std::string_view exponent_word = Tokens(mark.code.substr(mark.end), dialect).peek().text();
  const std::uint64_t base = decimal_value(base_word);
  const std::uint64_t exponent = decimal_value(exponent_word);
  if (base < 2 || exponent_word.empty() ||
      (is_digit(exponent_word.front()) && (exponent < 2 || exponent > kLargestExponent))) {
    return;
  }
  // Beside a variable XOR is usual, as in "lane / 2 ^ 3", so only the very look of a power counts.
  const std::string_view lead = trim(before.substr(0, before.size() - base_word.size()));
  const bool is_divisor_or_mask = !lead.empty() && lead.find_last_of("/%>&") == lead.size() - 1;
  const bool is_tight = !is_space(mark.code[mark.begin - 1]) && !is_space(mark.code[mark.end]);
  const bool has_usual_base = base == 2 || base == 10 || base == 1000 || base == 1024;
  const bool is_power = is_constant(exclusive_or)
                            ? has_usual_base || (is_tight && exponent != 0)
                            : has_usual_base && is_tight && !is_divisor_or_mask;
  if (!is_power) {
    return;
  }
  const std::string power = exponent != 0 ? std::to_string(exponent) : "n";
  const std::string cause =
      fmt::format("'^' is XOR, not a power: for {}^{} write {}, or for XOR write {:#x} ^ {}", base,
                  power, base == 2 ? "(1 << " + power + ")" : "the product", base, power);
  if (dialect == Dialect::C) {
    mark.fail(cause);
  }
  throw InputError(cause);
}

}  // namespace gpusim::expr
