// The worked cases of the CUDA C Programming Guide 4.2, appendix F, for compute capability 1.0 and
// 2.x.
#include <algorithm>
#include <numeric>

#include "base/bits.hpp"
#include "rules/banks.hpp"
#include "rules/coalescing.hpp"
#include "support/catch.hpp"
#include "support/kernel_builder.hpp"

using namespace gpusim;
using namespace gpusim::test;

namespace {

using Sizes = std::vector<unsigned>;

constexpr Banks kG80Banks{16, ConflictRule::HalfWarp};

/// The bytes of each transaction.
Sizes transactions_of(Coalescing rule, const LaneArray& addresses, unsigned bytes = 4,
                      LaneMask mask = kAllLanes) {
  Footprint footprint;
  coalesce({.mask = mask, .offsets = &addresses}, bytes, footprint, rule);
  Sizes sizes;
  for (const LineAccess& line : footprint.lines) {
    sizes.push_back(static_cast<unsigned>(bytes_of(line.sectors)));
  }
  return sizes;
}

/// How many ways each of a full warp's requests conflicts on a G80.
double ways_on_g80(const LaneArray& addresses, unsigned bytes = 4,
                   BankAccess access = BankAccess::Load) {
  const BankCost cost =
      bank_cost({.mask = kAllLanes, .offsets = &addresses}, bytes, access, kG80Banks);
  CHECK(cost.ideal_wavefronts == 2 * divide_up(bytes, 4U));
  return static_cast<double>(cost.wavefronts) / cost.ideal_wavefronts;
}

}  // namespace

TEST_CASE("a half-warp in sequence moves one segment, however few of its lanes are active") {
  using enum Coalescing;
  CHECK(transactions_of(Strict, strided(128, 4)) == Sizes{64, 64});
  CHECK(transactions_of(Strict, strided(192, 4)) == Sizes{64, 64});
  CHECK(transactions_of(Strict, strided(128, 8), 8) == Sizes{128, 128});
  CHECK(transactions_of(Strict, strided(128, 16), 16) == Sizes(4, 128));
  CHECK(transactions_of(Strict, strided(128, 4), 4, 0x0000fff6) == Sizes{64});
  CHECK(transactions_of(Strict, strided(128, 16), 16, 0x00010000) == Sizes{128, 128});
}

TEST_CASE("any other half-warp moves a sector for each lane") {
  using enum Coalescing;
  LaneArray crossed = strided(128, 4);
  std::swap(crossed[3], crossed[4]);
  Sizes one_bad_half(16, 32);
  one_bad_half.push_back(64);
  CHECK(transactions_of(Strict, crossed) == one_bad_half);
  CHECK(transactions_of(Strict, strided(132, 4)) == Sizes(32, 32));
  CHECK(transactions_of(Strict, strided(160, 4)) == Sizes(32, 32));
  CHECK(transactions_of(Strict, strided(192, 8), 8) == Sizes(32, 32));
  CHECK(transactions_of(Strict, strided(128, 12)) == Sizes(32, 32));
  CHECK(transactions_of(Strict, strided(128, 0)) == Sizes(32, 32));
  CHECK(transactions_of(Strict, strided(128, 2), 2) == Sizes(32, 32));
}

TEST_CASE("a load through Fermi's L1 moves whole lines, in any order of its lanes") {
  using enum Coalescing;
  LaneArray permuted = strided(128, 4);
  std::ranges::reverse(permuted);
  CHECK(transactions_of(Lines, permuted) == Sizes{128});
  CHECK(transactions_of(Lines, strided(128, 0)) == Sizes{128});
  CHECK(transactions_of(Lines, strided(132, 4)) == Sizes{128, 128});
  CHECK(transactions_of(Lines, strided(128, 128)) == Sizes(32, 128));
  CHECK(transactions_of(Lines, strided(128, 0), 8) == Sizes(2, 128));
  CHECK(transactions_of(Lines, strided(128, 0), 16) == Sizes(4, 128));
  CHECK(rule_for(Lines, AccessWay::Other) == Sectors);
  CHECK(rule_for(Strict, AccessWay::Other) == Strict);
  CHECK(rule_for(Strict, AccessWay::Texture) == Sectors);
}

TEST_CASE("local memory coalesces under the older rules if all lanes use one index") {
  const auto sectors = [](Coalescing rule, const LaneArray& addresses, unsigned bytes) {
    Footprint footprint;
    coalesce_local({.mask = kAllLanes, .offsets = &addresses}, bytes, footprint, rule);
    return footprint.sectors;
  };
  CHECK(sectors(Coalescing::Strict, strided(16, 0), 16) == 16);
  CHECK(sectors(Coalescing::Strict, strided(0, 4), 4) == 32);
  CHECK(sectors(Coalescing::Lines, strided(16, 0), 16) == 16);
  CHECK(sectors(Coalescing::Lines, strided(0, 4), 4) == 128);
}

TEST_CASE("on 16 banks a stride conflicts by its common divisor with 16") {
  for (unsigned stride = 1; stride <= 33; ++stride) {
    CAPTURE(stride);
    CHECK(ways_on_g80(strided(0, 4ULL * stride)) == std::gcd(stride, 16U));
  }
}

TEST_CASE("a wavefront of a G80 broadcasts only one word") {
  LaneArray addresses = strided(0, 4);
  for (const unsigned lane : {3, 4, 6, 7, 9}) {
    addresses[lane] = addresses[5];
  }
  CHECK(ways_on_g80(addresses) == 1);
  CHECK(ways_on_g80(strided(48, 0)) == 1);
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    addresses[lane] = lane % 2 == 0 ? 48 : 80;
  }
  CHECK(ways_on_g80(addresses) == 2);
  CHECK(ways_on_g80(addresses, 4, BankAccess::Store) == 1);
  CHECK(ways_on_g80(strided(0, 0), 4, BankAccess::Atomic) == 16);
}

TEST_CASE("on a G80, arrays of narrow and of wide elements conflict") {
  CHECK(ways_on_g80(strided(0, 1), 1) == 4);
  CHECK(ways_on_g80(strided(0, 1), 1, BankAccess::Store) == 4);
  CHECK(ways_on_g80(strided(0, 4), 1) == 1);
  CHECK(ways_on_g80(strided(0, 2), 2) == 2);
  CHECK(ways_on_g80(strided(0, 8), 8) == 2);
  CHECK(ways_on_g80(strided(0, 16), 16) == 4);
}
