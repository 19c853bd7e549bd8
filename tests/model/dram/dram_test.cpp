#include "model/dram/channel_rig.hpp"
#include "support/catch.hpp"

using namespace gpusim;
using namespace gpusim::test;

namespace {

constexpr Direction kRead = Direction::Read;
constexpr Direction kWrite = Direction::Write;

Cycle earliest_open(const DramTiming& timing, unsigned bank) {
  return std::max(timing.earliest_open(), timing.earliest_open(bank));
}

Cycle earliest_transfer(const DramTiming& timing, unsigned bank, Direction direction) {
  return std::max(timing.earliest_transfer(direction), timing.earliest_transfer(bank, direction));
}

}  // namespace

TEST_CASE("each DRAM timing rule holds at its edge") {
  const GpuConfig gpu = dram_gpu();
  DramTiming timing(gpu.dram);
  REQUIRE(timing.open(0, 7, 100) == 100);

  SECTION("activate to read and to write") {
    CHECK(earliest_transfer(timing, 0, kRead) == 113);
    CHECK(earliest_transfer(timing, 0, kWrite) == 109);
  }
  SECTION("a command's data follows it by the read or write latency, a burst for each sector") {
    CHECK(timing.transfer(0, kRead, 4, 200) == 200 + 14 + 8);
    CHECK(timing.transfer(0, kWrite, 1, 300) == 300 + 5 + 2);
  }
  SECTION("activate to precharge, and precharge to activate") {
    CHECK(earliest_open(timing, 0) == 134);
    CHECK(timing.open(0, 8, 134) == 145);
  }
  SECTION("read to precharge counts from the last burst") {
    timing.transfer(0, kRead, 2, 200);
    CHECK(earliest_open(timing, 0) == 202 + 6);
  }
  SECTION("write recovery counts from the end of the data") {
    timing.transfer(0, kWrite, 1, 200);
    CHECK(earliest_open(timing, 0) == 207 + 17);
  }
  SECTION("activations are spaced, and at most four fall in a window") {
    CHECK(timing.open(1, 0, 100) == 103);
    CHECK(timing.open(2, 0, 100) == 106);
    CHECK(timing.open(3, 0, 100) == 109);
    CHECK(timing.open(4, 0, 112) == 123);
    CHECK(timing.open(5, 0, 115) == 126);
  }
  SECTION("bursts follow back to back across bank groups, and at half that rate within one") {
    timing.open(1, 0, 110);
    timing.open(4, 0, 120);
    timing.transfer(0, kRead, 1, 200);
    CHECK(earliest_transfer(timing, 1, kRead) == 202);
    CHECK(earliest_transfer(timing, 4, kRead) == 204);
  }
  SECTION("turning the bus around") {
    timing.transfer(0, kRead, 1, 200);
    CHECK(timing.earliest_transfer(kWrite) == 202 + 8);
    timing.transfer(0, kWrite, 1, 210);
    CHECK(timing.earliest_transfer(kRead) == 217 + 7);
  }
}

TEST_CASE("a refresh closes its banks and blocks them") {
  GpuConfig gpu = dram_gpu();

  SECTION("one bank at a time") {
    gpu.dram.refresh = RefreshMode::PerBank;
    DramTiming timing(gpu.dram);
    timing.open(0, 7, 0);
    CHECK(timing.refresh_until(999) == 0);
    CHECK(timing.refresh_until(1000) == 0b1);
    CHECK(timing.open_row(0) == DramTiming::kClosed);
    CHECK(earliest_open(timing, 0) == 1000 + 11 + 100);
    CHECK(timing.refresh_until(2000) == 0b10);
    CHECK(earliest_open(timing, 1) == 2000 + 100);
  }
  SECTION("all banks together") {
    gpu.dram.refresh = RefreshMode::AllBank;
    DramTiming timing(gpu.dram);
    CHECK(timing.refresh_until(7999) == 0);
    CHECK(timing.refresh_until(8000) == 0xff);
    CHECK(earliest_open(timing, 5) == 8100);
  }
  SECTION("catching up after a long sleep") {
    gpu.dram.refresh = RefreshMode::PerBank;
    DramTiming timing(gpu.dram);
    timing.refresh_until(8'000'003'050);
    CHECK(earliest_open(timing, 2) == 8'000'003'100);
    CHECK(timing.next_refresh() == 8'000'004'000);
  }
}

TEST_CASE_METHOD(ChannelRig, "an idle channel serves a closed bank, a hit and a conflict") {
  CHECK(serve({{100, 0, 0}, {200, 0, 0}, {300, 0, 1}}) ==
        Cycles{100 + 13 + 16, 200 + 16, 300 + 11 + 13 + 16});
  CHECK(counters().machine[MachineCount::DramRowHits] == 1);
  CHECK(counters().machine[MachineCount::DramActivations] == 2);
  CHECK(counters().machine[MachineCount::DramReadBytes] == 96);
}

TEST_CASE_METHOD(ChannelRig, "a row hit overtakes an older conflict, up to a limit") {
  const std::vector<DramAsk> asks{{100, 0, 0}, {101, 0, 1}, {102, 0, 0}};
  SECTION("within it") {
    CHECK(serve(asks) == Cycles{129, 134 + 11 + 13 + 16, 133});
  }
  SECTION("at it") {
    gpu.dram.row_hit_limit = 1;
    CHECK(serve(asks) == Cycles{129, 174, 145 + 34 + 11 + 13 + 16});
  }
}

TEST_CASE_METHOD(ChannelRig, "banks work in parallel") {
  CHECK(serve({{100, 0, 0}, {100, 1, 0}, {100, 2, 0}}) == Cycles{129, 132, 135});
}

TEST_CASE_METHOD(ChannelRig, "writes wait for a batch while there is reading to do") {
  const RequestKind write = RequestKind::Write;
  const std::vector<DramAsk> asks{
      {100, 0, 0}, {100, 0, 0}, {100, 0, 0}, {101, 1, 0, write}, {101, 1, 0, write}};
  SECTION("too few of them") {
    gpu.dram.batch = 3;
    CHECK(serve(asks) == Cycles{129, 133, 137, 101, 101});
    CHECK(counters().machine[MachineCount::DramTurnarounds] == 1);
  }
  SECTION("enough") {
    gpu.dram.batch = 2;
    // The second read issues at 117 and the writes at 127 and 131; their data ends at 138.
    CHECK(serve(asks) == Cycles{129, 133, 138 + 7 + 16, 101, 101});
    CHECK(counters().machine[MachineCount::DramTurnarounds] == 2);
  }
}

TEST_CASE_METHOD(ChannelRig, "a full queue hides later requests from the scheduler") {
  gpu.dram.read_queue = 1;
  CHECK(serve({{100, 0, 0}, {100, 1, 0}}) == Cycles{129, 114 + 13 + 16});
}
