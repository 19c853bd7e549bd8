#include "sim/timing_wheel.hpp"

#include "support/catch.hpp"

using namespace gpusim;

TEST_CASE("a timing wheel finds the next cycle that is due, also across its wrap") {
  TimingWheel<std::uint16_t> wheel;
  CHECK(wheel.first_after(60) == kNever);
  wheel.set(0b01, 70);
  wheel.set(0b10, 70);
  wheel.set(0b01, wheel.within_reach(1000, 60));
  CHECK(wheel.first_after(60) == 70);
  CHECK(!wheel.any_due(69));
  CHECK(wheel.take(70) == 0b11);
  CHECK(wheel.first_after(70) == 123);
}
