#include <set>

#include "model/dram/channel_rig.hpp"
#include "support/catch.hpp"

using namespace gpusim;
using namespace gpusim::test;

namespace {

// From its arrival to its data, for a read of a closed bank and of the open row.
constexpr Cycle kClosedBank = 13 + 16;
constexpr Cycle kOpenRow = 16;
/// From opening one row of a bank to opening the next.
constexpr Cycle kRowCycle = 34 + 11;

/// The slices of 8, or the channels, to which 64 pieces of 512 bytes go, `stride` pieces apart.
std::set<std::uint32_t> places_of(const Overrides& policies, Line stride, bool channels) {
  GpuConfig gpu = plain_gpu();
  gpu.l2.slices = gpu.dram.channels = 8;
  gpu.l2.pair_interleave = gpu.l2.interleave;
  choose(gpu, policies);
  const AddressMap map(gpu);
  std::set<std::uint32_t> places;
  for (Line piece = 0; piece < 64; ++piece) {
    const AddressMap::Location home = map.home(piece * stride * 4);
    places.insert(channels ? map.channel(home).place : map.slice(home, 0).place);
  }
  return places;
}

}  // namespace

TEST_CASE_METHOD(ChannelRig, "first come, first served") {
  const std::vector<DramAsk> asks{{100, 0, 0}, {101, 0, 1}, {102, 0, 0}, {103, 1, 0}};
  SECTION("under bank_fcfs no row hit overtakes, but another bank does") {
    choose(gpu, {{"dram.scheduler", "bank_fcfs"}});
    CHECK(serve(asks) == Cycles{129, 129 + kRowCycle, 129 + 2 * kRowCycle, 132});
  }
  SECTION("under fcfs that bank only opens its row, and its data waits") {
    choose(gpu, {{"dram.scheduler", "fcfs"}});
    CHECK(serve(asks) == Cycles{129, 129 + kRowCycle, 129 + 2 * kRowCycle, 131 + 2 * kRowCycle});
  }
}

TEST_CASE_METHOD(ChannelRig, "under demand_first a prefetch waits for later reads") {
  choose(gpu, {{"dram.scheduler", "demand_first"}});
  SECTION("of its bank, where row hits still go first") {
    CHECK(serve({{100, 0, 0},
                 {.arrival = 101, .row = 1, .prefetch = true},
                 {102, 0, 2},
                 {103, 0, 0}}) == Cycles{129, 129 + 2 * kRowCycle, 129 + kRowCycle, 133});
  }
  SECTION("of other banks") {
    CHECK(serve({{.arrival = 100, .prefetch = true}, {100, 1, 0}}) == Cycles{132, 129});
  }
  SECTION("but not once a row has been opened for it") {
    CHECK(serve({{.arrival = 100, .prefetch = true}, {101, 0, 1}}) == Cycles{129, 129 + kRowCycle});
  }
}

TEST_CASE_METHOD(ChannelRig, "under least_served an SM that has had less goes first") {
  choose(gpu, {{"dram.scheduler", "least_served"}, {"dram.least_served.quantum", "1"}});
  // The second of SM 0's reads was ahead until the first was served, in another bank.
  CHECK(serve({{100, 1, 0},
               {.arrival = 100, .sm = 2},
               {101, 0, 1},
               {.arrival = 102, .row = 2, .sm = 1}}) ==
        Cycles{129, 132, 132 + 2 * kRowCycle, 132 + kRowCycle});
}

TEST_CASE_METHOD(ChannelRig, "a closed page makes a hit slower and a conflict quicker") {
  const std::vector<DramAsk> asks{{100, 0, 0}, {100, 0, 0}, {300, 0, 0}, {400, 0, 1}};
  SECTION("open") {
    CHECK(serve(asks) == Cycles{129, 133, 300 + kOpenRow, 400 + 11 + kClosedBank});
  }
  SECTION("closed") {
    choose(gpu, {{"dram.page_policy", "closed"}});
    CHECK(serve(asks) == Cycles{129, 129 + kRowCycle, 300 + kClosedBank, 400 + kClosedBank});
    CHECK(counters().machine[MachineCount::DramRowHits] == 0);
  }
  SECTION("adaptive") {
    choose(gpu, {{"dram.page_policy", "adaptive"}});
    CHECK(serve(asks) == Cycles{129, 133, 300 + kClosedBank, 400 + kClosedBank});
  }
}

TEST_CASE_METHOD(ChannelRig, "perfect DRAM answers as it is asked, and still counts the bytes") {
  gpu.dram.perfect = true;
  CHECK(serve({{100, 0, 0}, {100, 0, 1}, {101, 0, 2, RequestKind::Write}}) ==
        Cycles{100, 100, 101});
  CHECK(counters().machine[MachineCount::DramReadBytes] == 64);
  CHECK(counters().machine[MachineCount::DramWriteBytes] == 32);
}

TEST_CASE("a stride camps on one place under a linear mapping, and a rarer one under xor") {
  const bool channels = GENERATE(false, true);
  const std::string key = channels ? "dram.address_mapping" : "l2.address_mapping";
  CHECK(places_of({{key, "linear"}}, 1, channels).size() == 8);
  CHECK(places_of({{key, "linear"}}, 8, channels).size() == 1);
  CHECK(places_of({{key, "linear"}}, 8, !channels).size() == 8);
  CHECK(places_of({{key, "xor"}}, 8, channels).size() == 8);
  CHECK(places_of({{key, "xor"}}, 1 + 512, channels).size() == 1);
  CHECK(places_of({{key, "hashed"}}, 1 + 512, channels).size() == 8);
}

TEST_CASE("under every mapping, lines fill the slices with no gap and no overlap") {
  GpuConfig gpu = plain_gpu();
  gpu.l2.slices = GENERATE(1, 8, 14);
  for (const policy::Option& option : policy::catalogue().roles[policy::Role::L2Mapping].options) {
    choose(gpu, {{"l2.address_mapping", std::string(option.row->name)}});
    const AddressMap map(gpu);
    std::set<std::uint64_t> taken;
    const Line lines = 400 * gpu.l2.slices;
    for (Line line = 0; line < lines; ++line) {
      const AddressMap::Location spot = map.slice(map.home(line), 0);
      taken.insert(spot.index * gpu.l2.slices + spot.place);
    }
    CHECK(taken.size() == lines);
    CHECK(*taken.rbegin() == lines - 1);
  }
}
