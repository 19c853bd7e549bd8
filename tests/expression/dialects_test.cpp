// The one parser, as text traces and `gpusim explain` each use it.
#include <random>

#include "explain/cuda_expression.hpp"
#include "gpusim/error.hpp"
#include "support/catch.hpp"
#include "trace/text/expression.hpp"

using namespace gpusim;

namespace {

const std::vector<std::string> kNames = {"x", "y"};

std::int64_t in_c(const std::string& code, std::int64_t x = 0, std::int64_t y = 0) {
  const AccessQuestion question;
  explain::ParsedCode parsed;
  explain::Scope scope(question, parsed);
  for (const auto& [name, value] : {std::pair("x", x), std::pair("y", y)}) {
    scope.assign({name, 0, 1}, expr::Expression{.type = {8, true}, .number = value});
  }
  expr::Tokens tokens(code);
  const expr::Expression tree = explain::take_constant(tokens, scope);
  tokens.expect_end();
  const std::vector<std::size_t> needed = parsed.needed_by({&tree});
  return explain::ThreadValues(parsed, question, needed, 0).evaluate(tree).value;
}

/// The value, where x is 5, and the text that the expression leaves.
using Taken = std::pair<std::int64_t, std::string_view>;
Taken in_trace(std::string_view text) {
  std::vector<LaneArray> values(2);
  values[0].fill(5);
  const Address value = LaneExpression::take(text, kNames).evaluate(values).front();
  return {static_cast<std::int64_t>(value), text};
}

/// Each number ends in '$', which stands for the suffix that makes it 64 bits wide.
std::string random_expression(std::mt19937& random, unsigned depth) {
  const std::array<std::string, 10> symbols = {"+", "-", "*", "/", "%", "<<", ">>", "&", "^", "|"};
  switch (random() % (depth == 0 ? 2 : 8)) {
    case 0:
      return std::string("0x") + "0123456789ab"[random() % 12] + "$";
    case 1:
      return kNames[random() % 2];
    case 2:
      return "(" + random_expression(random, depth - 1) + ")";
    case 3:
      return "- " + random_expression(random, depth - 1);
    default:
      std::string text = random_expression(random, depth - 1);
      text += " " + symbols[random() % symbols.size()] + " ";
      return text + random_expression(random, depth - 1);
  }
}

std::string nested(std::size_t depth) {
  return std::string(depth, '(') + "1" + std::string(depth, ')');
}

}  // namespace

TEST_CASE("the two evaluators agree on random expressions, wherever C defines the result") {
  std::mt19937 random(1);
  std::vector<LaneArray> values(2);
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    values[0][lane] = lane;
    values[1][lane] = Address{lane} * lane - 300;
  }
  unsigned compared = 0;
  for (unsigned round = 0; round < 3000; ++round) {
    std::string plain = random_expression(random, 4);
    std::string suffixed = plain;
    std::erase(plain, '$');
    std::ranges::replace(suffixed, '$', 'l');
    const unsigned lane = round % kWarpSize;
    std::int64_t expected = 0;
    try {
      expected = in_c(suffixed, lane, static_cast<std::int64_t>(values[1][lane]));
    } catch (const InputError&) {
      continue;
    }
    CAPTURE(plain, lane);
    std::string_view rest = plain;
    CHECK(LaneExpression::take(rest, kNames).evaluate(values, 1U << lane)[lane] ==
          static_cast<Address>(expected));
    CHECK(rest.empty());
    ++compared;
  }
  CHECK(compared > 2000);
}

TEST_CASE("both dialects have C's precedence, and associate to the left") {
  using Case = std::pair<std::string, std::int64_t>;
  for (const auto& [code, value] : std::vector<Case>{{"20 - 6 - 4", 10},
                                                     {"64 / 4 / 2", 8},
                                                     {"1 << 1 + 2 * 2", 32},
                                                     {"12 & 3 << 1", 4},
                                                     {"1 | 6 ^ 3 & 2", 5},
                                                     {"-7 / 2 + -7 % 2", -4},
                                                     {"-8 >> 1", -4}}) {
    CAPTURE(code);
    CHECK(in_c(code) == value);
    CHECK(in_trace(code) == Taken{value, ""});
  }
  CHECK(in_c("1 || 0 && 0") == 1);
  CHECK(in_c("2 & 3 == 3 < 4") == 0);
  CHECK(in_c("0 ? 1 : 0 ? 2 : 3") == 3);
}

TEST_CASE("each dialect keeps its own literals, names, overflow and depth") {
  CHECK(in_c("010") == 8);
  CHECK(in_trace("010") == Taken{10, ""});
  CHECK(in_trace("4 KiB + 1m") == Taken{4096 + (1 << 20), ""});
  CHECK_THROWS_WITH(in_c("4KiB"), contains("not a whole number"));
  CHECK(in_trace("X--3") == Taken{8, ""});
  CHECK_THROWS_WITH(in_c("X"), contains("unknown name"));
  CHECK_THROWS_WITH(in_c("x--3"), contains("not '3'"));
  CHECK(in_trace("0x7fffffffffffffff * 2 + (1 << 64)") == Taken{-2, ""});
  CHECK_THROWS_WITH(in_c("0x7fffffffffffffff * 2"), contains("overflows"));
  CHECK(in_trace(nested(32)) == Taken{1, ""});
  CHECK_THROWS_WITH(in_trace(nested(33)), "the expression is nested over 32 deep");
  CHECK(in_c(nested(64)) == 1);
  CHECK_THROWS_WITH(in_c(nested(65)), contains("nested over 64 deep"));
}

TEST_CASE("a '^' that reads as a power is refused, and any other is XOR") {
  for (const std::string power : {"2^20", "2 ^ 20", "4*2^20", "0x100 + 2^12", "1024^2", "10^6",
                                  "x*2^12", "2^x", "2^(3+4)", "(2^20)"}) {
    CHECK_THROWS_WITH(in_trace(power), contains("XOR, not a power"));
    CHECK_THROWS_WITH(in_c(power), contains("XOR, not a power"));
  }
  CHECK_THROWS_WITH(in_trace("2^20"), contains("write (1 << 20)"));
  using Case = std::pair<std::string, std::int64_t>;
  for (const auto& [code, value] : std::vector<Case>{
           {"0x2^20", 22}, {"2^0x14", 22}, {"x^2", 7}, {"x/2^3", 1}, {"x*2 ^ 4", 14}, {"2^1", 3}}) {
    CHECK(in_trace(code).first == value);
    CHECK(in_c(code, 5) == value);
  }
}

TEST_CASE("C's 64-bit arithmetic wraps if unsigned, and may not overflow if signed") {
  CHECK(in_c("~0ull * ~0ull") == 1);
  CHECK(in_c("~0ull / 2") == 0x7fffffffffffffff);
  CHECK(in_c("~0ull > 1 && -1ll < 1 && min(~0ull, 2) == 2") == 1);
  CHECK_THROWS_WITH(in_c("(-0x7fffffffffffffff - 1) / -1"), contains("overflows a signed 64-bit"));
}

TEST_CASE("an expression in a text trace ends where the line's own syntax resumes") {
  for (const std::string rest : {"== 5", "< 5", "? 1 : 2", "// 2", "k", "stride 8", "'000"}) {
    const std::string line = "4 " + rest;
    CHECK(in_trace(line) == Taken{4, rest});
  }
  CHECK_THROWS_WITH(in_trace("4 * ~1 x"), "expected a number, not '~1 x'");
  CHECK_THROWS_WITH(in_trace("(4"), "expected ')', not the end of the line");
}
