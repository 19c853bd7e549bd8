#include "sm/pattern_cache.hpp"

#include <algorithm>
#include <random>

#include "support/catch.hpp"
#include "support/kernel_builder.hpp"

using namespace gpusim;
using namespace gpusim::test;

TEST_CASE("remembering a pattern changes no answer") {
  std::mt19937_64 random(1);
  std::vector<LaneArray> shapes(8);
  for (LaneArray& shape : shapes) {
    const std::uint64_t span = 8ULL << random() % 10;
    std::ranges::generate(shape, [&] { return random() % span - span / 2; });
  }
  PatternCache patterns(Banks{24});
  Footprint expected;
  for (unsigned round = 0; round < 3000; ++round) {
    const auto shape = static_cast<std::uint32_t>(random() % shapes.size());
    const LaneAddresses addresses{random() % 2 == 0 ? kAllLanes : 0x0f0f0f0f, shape,
                                  (1 << 20) + random() % 4096 * 34, &shapes[shape]};
    const unsigned bytes = 1U << random() % 5;
    coalesce(addresses, bytes, expected);
    const PatternCache::Coalesced remembered = patterns.global(addresses, bytes);
    REQUIRE(remembered.footprint.sectors == expected.sectors);
    REQUIRE(remembered.footprint.lines.back().line + remembered.shift ==
            expected.lines.back().line);
    REQUIRE(patterns.shared(addresses, bytes, BankAccess::Load).wavefronts ==
            bank_cost(addresses, bytes, BankAccess::Load, {24}).wavefronts);
  }
}

TEST_CASE("under the older rules nothing beats its ideal, and remembering changes no answer") {
  std::mt19937_64 random(1);
  std::vector<LaneArray> shapes = {strided(0, 4), strided(0, 8), strided(0, 16), strided(0, 0), {}};
  std::ranges::generate(shapes.back(), [&] { return random() % 300; });
  constexpr Banks kG80Banks{16, ConflictRule::HalfWarp};
  PatternCache patterns(kG80Banks);
  Footprint expected;
  for (unsigned round = 0; round < 3000; ++round) {
    const auto shape = static_cast<std::uint32_t>(random() % shapes.size());
    const LaneAddresses addresses{random() % 2 == 0 ? kAllLanes : 0x00010f0e, shape,
                                  (1 << 20) + (random() % 64 << random() % 7), &shapes[shape]};
    const unsigned bytes = 1U << random() % 6;
    const auto rule = static_cast<Coalescing>(random() % 3);
    const bool local = random() % 4 == 0;
    (local ? coalesce_local : coalesce)(addresses, bytes, expected, rule);
    const PatternCache::Coalesced remembered =
        local ? patterns.local(addresses, bytes, rule) : patterns.global(addresses, bytes, rule);
    REQUIRE(expected.ideal_sectors <= expected.sectors);
    REQUIRE(remembered.footprint.sectors == expected.sectors);
    REQUIRE(remembered.footprint.lines.back().line + remembered.shift ==
            expected.lines.back().line);
    const BankCost cost = bank_cost(addresses, bytes, BankAccess::Load, kG80Banks);
    REQUIRE(cost.ideal_wavefronts <= cost.wavefronts);
    REQUIRE(patterns.shared(addresses, bytes, BankAccess::Load).wavefronts == cost.wavefronts);
  }
}
