#include "cache/tag_array.hpp"

#include <array>
#include <list>
#include <random>

#include "support/catch.hpp"

using namespace gpusim;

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
