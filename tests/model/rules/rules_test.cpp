#include <list>
#include <random>
#include <set>

#include "model/fakes.hpp"
#include "rules/banks.hpp"
#include "rules/coalescing.hpp"
#include "rules/occupancy.hpp"
#include "rules/tag_array.hpp"
#include "sm/pattern_cache.hpp"
#include "support/catch.hpp"
#include "support/kernel_builder.hpp"

using namespace gpusim;
using namespace gpusim::test;

namespace {

constexpr std::uint64_t kKiB = 1024;

LaneAddresses all_of(const LaneArray& addresses) {
  return {.mask = kAllLanes, .offsets = &addresses};
}

Occupancy occupancy_of(std::uint32_t threads, std::uint32_t registers, std::uint32_t shared_bytes,
                       std::uint64_t blocks = 100'000) {
  return find_occupancy({.name = "k",
                         .block = {threads},
                         .registers_per_thread = registers,
                         .shared_bytes = shared_bytes,
                         .recorded_blocks = blocks},
                        Config::load("h100").gpu());
}

}  // namespace

TEST_CASE("a lane that straddles two sectors, or two lines, touches both") {
  const LaneArray addresses = strided(126, 0);
  Footprint footprint;
  coalesce(all_of(addresses), 4, footprint);
  REQUIRE(footprint.lines.size() == 2);
  CHECK(footprint.lines[0].bytes.sectors[3] == 0xc0000000);
  CHECK(footprint.lines[1].bytes.sectors[0] == 0x3);
  CHECK(footprint.sectors == 2);
  CHECK(footprint.ideal_sectors == 1);
}

TEST_CASE("an atomic updates each sector as often as its busiest address") {
  LaneArray addresses = strided(0, 4);
  addresses[1] = addresses[2] = 0;
  addresses[9] = 32;
  Footprint footprint;
  coalesce(all_of(addresses), 4, footprint);
  CHECK(footprint.lines.at(0).atomic_updates() == 3 + 2 + 1 + 1);
  CHECK(footprint.lines.at(0).atomic_rounds() == 3);
}

TEST_CASE("banks need not be 32, nor a power of two") {
  const LaneArray column = strided(0, 128);
  CHECK(bank_cost(all_of(column), 4, BankAccess::Load, {33}).wavefronts == 1);
  CHECK(bank_cost(all_of(column), 4, BankAccess::Load, {64}).wavefronts == 16);
  const BankCost row = bank_cost(all_of(strided(0, 4)), 4, BankAccess::Load, {16});
  CHECK(row.wavefronts == 2);
  CHECK(row.conflicts() == 0);
}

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

TEST_CASE("a set replaces its least recently used key, whatever its ways") {
  const std::uint32_t ways = GENERATE(1, 3, 8, 16, 21, 64);
  TagArray<int> tags;
  tags.reset(2, ways);
  std::array<std::list<std::uint64_t>, 2> sets;
  std::mt19937 random(ways);
  for (unsigned round = 0; round < 2000; ++round) {
    const std::uint64_t key = random() % (2 * ways);
    const auto set = static_cast<std::uint32_t>(random() % 2);
    std::list<std::uint64_t>& by_use = sets[set];
    const SetDirectory::Place place = tags.locate(set, key);
    SetDirectory::Slot slot = tags.find(place);
    REQUIRE((slot != SetDirectory::kAbsent) == (by_use.remove(key) == 1));
    if (slot == SetDirectory::kAbsent) {
      slot = tags.by_rank(place, tags.ways() - 1);
      tags.assign(place, slot);
    }
    tags.touch(slot);
    by_use.push_front(key);
    by_use.resize(std::min<std::size_t>(by_use.size(), ways));
  }
  tags.reset(1, ways);
  CHECK(tags.find(tags.locate(0, sets[0].front())) == SetDirectory::kAbsent);
}

TEST_CASE("a key marked to go first does, but only once its set is full") {
  TagArray<int> tags;
  tags.reset(1, 3);
  const auto insert = [&tags](std::uint64_t key) {
    const SetDirectory::Place place = tags.locate(0, key);
    const SetDirectory::Slot slot = tags.by_rank(place, tags.ways() - 1);
    tags.assign(place, slot);
    key == 2 ? tags.demote(slot) : tags.touch(slot);
  };
  const auto holds = [&tags](std::uint64_t key) {
    return tags.find(tags.locate(0, key)) != SetDirectory::kAbsent;
  };
  for (const std::uint64_t key : {1, 2, 3}) {
    insert(key);
  }
  CHECK(holds(2));
  insert(4);
  CHECK((holds(1) && !holds(2)));
}

TEST_CASE("interleaving gives each number a spot of its own") {
  const std::uint32_t count = GENERATE(1, 7, 40, 1024);
  const std::uint64_t first = GENERATE(0ULL, (1ULL << 62) + 12345);
  const Interleave interleave(count);
  std::set<std::pair<std::uint32_t, std::uint64_t>> spots;
  for (std::uint64_t number = first; number < first + 3000; ++number) {
    const Interleave::Spot spot = interleave(number);
    if (spot.place < count && spot.round == number / count) {
      spots.emplace(spot.place, spot.round);
    }
  }
  CHECK(spots.size() == 3000);
}

TEST_CASE("occupancy names what limits it") {
  const auto limit = [](const Occupancy& occupancy) {
    return std::to_string(occupancy.blocks_per_sm) + " " + occupancy.limit;
  };
  CHECK(limit(occupancy_of(256, 32, 0)) == "8 threads");
  CHECK(limit(occupancy_of(32, 32, 0)) == "32 block slots");
  // 33 registers are allocated as 40, of which a scheduler's share holds 12 warps.
  CHECK(limit(occupancy_of(256, 33, 0)) == "6 registers");
  // With the reserved KiB, four of these would need 232 KiB.
  CHECK(limit(occupancy_of(128, 32, 57 * kKiB)) == "3 shared memory");
  CHECK(limit(occupancy_of(256, 32, 0, 133)) == "2 grid size");
}

TEST_CASE("the carve-out is the driver's, and the L1 has the rest") {
  CHECK(occupancy_of(256, 32, 0).shared_carve_out_bytes == 32 * kKiB);
  CHECK(occupancy_of(256, 32, 0).l1_bytes == 224 * kKiB);
  CHECK(occupancy_of(1024, 32, 0).shared_carve_out_bytes == 8 * kKiB);
  CHECK(occupancy_of(256, 32, 5 * kKiB).shared_carve_out_bytes == 100 * kKiB);
  CHECK(occupancy_of(256, 32, 100 * kKiB).shared_carve_out_bytes == 228 * kKiB);
}

TEST_CASE("a block that cannot fit is refused, with the need and the limit") {
  CHECK_THROWS_WITH(occupancy_of(1024, 72, 0), contains("73728 registers") && contains("65536"));
  CHECK_THROWS_WITH(occupancy_of(32, 32, 228 * kKiB),
                    contains("234496 bytes of shared memory") && contains("233472"));
  CHECK_THROWS_WITH(occupancy_of(4096, 8, 0), contains("128 warps") && contains("64"));
  GpuConfig roomy = Config::load("h100").gpu();
  roomy.sm.max_warps = 256;
  CHECK_THROWS_WITH(find_occupancy({.block = {4096}}, roomy), contains("a block has at most 64"));
}
