#include "sim/worker_pool.hpp"

#include <algorithm>
#include <array>

#include "support/catch.hpp"

using namespace gpusim;

TEST_CASE("each job of a round runs once, after every job of the stage before it") {
  constexpr std::uint32_t kGroups = 7;
  constexpr std::uint32_t kStages = 3;
  constexpr unsigned kRounds = 200;
  std::array<std::array<unsigned, kGroups>, kStages> runs{};
  std::array<unsigned, kGroups> early{};
  WorkerPool pool(kGroups, kStages, [&](std::uint32_t group, std::uint32_t stage) {
    const unsigned round = ++runs[stage][group];
    if (stage > 0 && std::ranges::count(runs[stage - 1], round) != kGroups) {
      ++early[group];
    }
  });
  for (unsigned round = 1; round <= kRounds; ++round) {
    pool.run_round(round / 4 * 3 % kGroups + 1);
    for (const auto& stage : runs) {
      REQUIRE(std::ranges::count(stage, round) == kGroups);
    }
  }
  CHECK(early == std::array<unsigned, kGroups>{});
}
