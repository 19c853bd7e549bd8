// Tables that name each access's thread.

#include <fmt/core.h>
#include <rapidcheck.h>

#include "base/bits.hpp"
#include "opening.hpp"
#include "support/catch.hpp"

namespace gpusim {
namespace {

/// Each thread's operations, one letter for each, in a table that is sorted by thread.
std::vector<LaneMask> masks_for(const std::vector<std::string>& threads) {
  std::string table = "thread,op,address\n";
  for (std::size_t thread = 0; thread < threads.size(); ++thread) {
    for (const char operation : threads[thread]) {
      table += fmt::format("{},{},0x100\n", thread, operation);
    }
  }
  std::vector<LaneMask> masks;
  for (const Listed& execution : list_content(table).executions) {
    masks.push_back(execution.mask);
  }
  return masks;
}

TEST_CASE("lanes that diverge reconverge") {
  using Masks = std::vector<LaneMask>;
  Masks after_stores(100, 1);
  after_stores.push_back(7);
  CHECK(masks_for({std::string(100, 'W') + "R", "R", "R"}) == after_stores);
  CHECK(masks_for({"R", "WWR"}) == Masks{2, 2, 3});
  CHECK(masks_for({"WR", "RAAA"}) == Masks{1, 3, 2, 2, 2});
  CHECK(masks_for({"RW", "RRRW", "RRW"}) == Masks{7, 6, 2, 7});
  CHECK(masks_for({"RRR", "RWRRW"}) == Masks{3, 2, 3, 3, 2});
  CHECK(masks_for({"RW", "WR"}).size() == 3);
}

TEST_CASE("a long table that is sorted by lane keeps its coalescing") {
  const auto [warps, rows] = GENERATE(table<unsigned, unsigned>({{70000, 1}, {1, 70000}}));
  std::string table = "warp,lane,address\n";
  for (unsigned lane = 0; lane < 2; ++lane) {
    for (unsigned row = 0; row < warps * rows; ++row) {
      table += fmt::format("{},{},{}\n", row / rows, lane, row * 128 + lane * 4);
    }
  }
  const Listing listing = list_content(table);
  REQUIRE(listing.executions.size() == 70000);
  CHECK(listing.executions.back().sets[0] == strided_set(3, 69999 * 128, 4));
}

TEST_CASE("CUDA's names for a thread's place are read, in up to three dimensions") {
  const Listing flat = list_content("blockIdx.x,threadIdx.x,address\n2,33,68\n2,32,64\n");
  CHECK(flat.executions == std::vector<Listed>{{{2, 1}, 0, 3, {strided_set(3, 64, 4)}}});

  std::string table = "blockIdx.x,blockIdx.y,threadIdx.x,threadIdx.y,address\n";
  for (unsigned x = 0; x < 16; ++x) {
    for (unsigned y = 0; y < 4; ++y) {
      table += fmt::format("2,1,{},{},{}\n", x, y, (y * 16 + x) * 4);
    }
  }
  const Listing tile = list_content(table);
  CHECK(tile.executions ==
        std::vector<Listed>{{{5, 0}, 0, kAllLanes, {strided_set(kAllLanes, 0, 4)}},
                            {{5, 1}, 0, kAllLanes, {strided_set(kAllLanes, 128, 4)}}});
  CHECK_THAT(text_of(tile.info.notes), contains("a block is 16 x 4 x 1 threads"));

  CHECK(list_content("tx,ty,blockDim.x,addr\n0,1,8,64\n").executions.at(0).mask == 1U << 8);
  CHECK(list_content("block,gid,addr\n1,257,64\n").executions.at(0).mask == 2);
  check_errors(
      {{"block,tx,ty,addr\n0,63,0,4\n0,0,16,4\n", "input:3: the rows so far need 64 x 17"}});
}

TEST_CASE("a warp's instructions are rebuilt from its threads' rows in any order") {
  REQUIRE(rc::check([](std::uint64_t seed) {
    std::mt19937_64 dice(seed);
    std::vector<std::vector<std::string>> threads(2 * kWarpSize);
    std::vector<ListedSet> expected;
    for (unsigned warp = 0; warp < 2; ++warp) {
      for (std::uint64_t pc = 0, count = 1 + dice() % 6; pc < count; ++pc) {
        // Lane 0 takes every path, so that the instructions have only one order.
        const auto mask = static_cast<LaneMask>(dice() & dice()) | 1;
        const ListedSet& set = expected.emplace_back(strided_set(mask, dice() % 4096 * 4, 4));
        for (const unsigned lane : SetBits(mask)) {
          const unsigned thread = warp * kWarpSize + lane;
          threads[thread].push_back(fmt::format("{},{},{}\n", thread, pc, set.addresses[lane]));
        }
      }
    }
    const std::string heading = "thread,pc,address\n";
    std::vector<ListedSet> found;
    for (const Listed& each :
         list_content(heading + shuffled_together(threads, dice())).executions) {
      found.push_back(each.sets.at(0));
    }
    RC_ASSERT(bool(found == expected));
    RC_ASSERT(as_text(heading + shuffled_together(threads, dice())) ==
              as_text(heading + shuffled_together(threads, dice())));
  }));
}

}  // namespace
}  // namespace gpusim
