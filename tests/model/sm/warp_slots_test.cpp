#include "sm/warp_slots.hpp"

#include "support/catch.hpp"

using namespace gpusim;

namespace {

using Slots = std::vector<std::uint16_t>;

Slots take(WarpSlots& free, unsigned count) {
  Slots slots(count);
  free.take(slots);
  return slots;
}

}  // namespace

TEST_CASE("A block's warps go to the schedulers in turn, from the emptiest, and pass full ones") {
  SmConfig sm;
  sm.schedulers = 4;
  sm.max_warps = 8;
  WarpSlots free(sm);
  CHECK(take(free, 3) == Slots{0, 1, 2});
  CHECK(take(free, 5) == Slots{3, 4, 5, 6, 7});
  for (const unsigned slot : {0, 6, 2}) {
    free.release(slot);
  }
  CHECK(take(free, 3) == Slots{2, 0, 6});
}
