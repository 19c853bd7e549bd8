// What no PTX can show, and was measured with patched machine code. See kernels/opcodes/README.md.

#include "executor/decode.hpp"
#include "executor/warp.hpp"
#include "no_surroundings.hpp"
#include "support/catch.hpp"

namespace gpusim::sass {
namespace {

/// Executes one instruction that computes from R2 and R5.
class Arithmetic : private NoSurroundings {
 public:
  Arithmetic(const std::string& text, std::uint64_t first_word, const Row& a, const Row& b) {
    capture::Listing listing{.flow = {{}}, .first_words = {first_word}};
    listing.code.instructions.emplace_back().text = text;
    const Op op = decode(listing).front();
    REQUIRE(op.run != nullptr);
    warp.reset();
    warp.mask = kAllLanes;
    warp.write({.index = 2}, a);
    warp.write({.index = 5}, b);
    warp.execute(op, kAllLanes);
  }

  ConstantBanks banks;
  Warp warp{*this, banks};
};

/// The operands have these exponents, and any signs and fractions.
bool division_is_slow(int dividend, int divisor) {
  const auto with_exponent = [](int exponent) {
    const auto field = static_cast<std::uint32_t>(exponent + 127) << 23;
    return Warp::for_each_lane<Row>([=](auto lane) { return lane << 31 | field | lane * 0x42108; },
                                    kLaneNumbers);
  };
  const Arithmetic check("FCHK P0, R2, R5", 0, with_exponent(dividend), with_exponent(divisor));
  const LaneMask slow = check.warp.test({.kind = Value::Kind::Predicate, .index = 0});
  REQUIRE((slow == 0 || slow == kAllLanes));
  return slow != 0;
}

TEST_CASE("FCHK takes a division's slow path where the hardware does") {
  // The exponents just inside each limit, and then just outside it.
  const auto [dividend, divisor, slow_dividend, slow_divisor] = GENERATE(table<int, int, int, int>({
      {-102, 0, -103, 0},
      {127, 10, 128, 10},
      {0, -125, 0, -126},
      {10, 124, 10, 125},
      {-24, 100, -25, 100},
      {100, -26, 100, -27},
  }));
  CAPTURE(dividend, divisor);
  CHECK(!division_is_slow(dividend, divisor));
  CHECK(division_is_slow(slow_dividend, slow_divisor));
}

TEST_CASE("FSWZADD gives each lane of four its own signs") {
  const auto floats = [](float first, float step) {
    const auto value = [=](auto lane) {
      return alu::as_word(first + static_cast<float>(lane) * step);
    };
    return Warp::for_each_lane<Row>(value, kLaneNumbers);
  };
  const Arithmetic sum("FSWZADD R9, R2, R5, PPPNNPZP", 0x0000001b02097822, floats(100, 1),
                       floats(1, 0x1p-8F));
  const Row results = sum.warp.read({.index = 9});
  const std::array expected{101.0F,      99.99609375F,  -100.9921875F, 1.01171875F,
                            105.015625F, 103.98046875F, -104.9765625F, 1.02734375F};
  for (std::size_t lane = 0; lane < expected.size(); ++lane) {
    CHECK(results[lane] == alu::as_word(expected[lane]));
  }
}

}  // namespace
}  // namespace gpusim::sass
