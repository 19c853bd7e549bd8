#include <map>
#include <tuple>

#include "model/dram/channel_rig.hpp"
#include "support/catch.hpp"

using namespace gpusim;
using namespace gpusim::test;

namespace {

constexpr Direction kRead = Direction::Read;
constexpr Direction kWrite = Direction::Write;

Cycle earliest_activation(const DramTiming& timing, unsigned bank) {
  return std::max(timing.bus_can_activate(timing.pseudo_channel_of(bank)),
                  timing.bank_can_activate(bank));
}

Cycle earliest_transfer(const DramTiming& timing, unsigned bank, Direction direction) {
  return std::max(timing.bus_can_transfer(timing.pseudo_channel_of(bank), direction),
                  timing.bank_can_transfer(bank, direction));
}

}  // namespace

TEST_CASE("each DRAM timing rule holds at its edge") {
  const GpuConfig gpu = dram_gpu();
  DramTiming timing(gpu.dram);
  timing.activate(0, 7, 100);

  SECTION("activate to read and to write") {
    CHECK(earliest_transfer(timing, 0, kRead) == 113);
    CHECK(earliest_transfer(timing, 0, kWrite) == 109);
  }
  SECTION("a command's data follows it by the read or write latency, a burst for each sector") {
    CHECK(timing.transfer(0, kRead, 4, 200) == 200 + 3 * 4 + 14 + 2);
    CHECK(timing.transfer(0, kWrite, 1, 300) == 300 + 5 + 2);
  }
  SECTION("activate to precharge, and precharge to activate") {
    CHECK(earliest_activation(timing, 0) == 134 + 11);
  }
  SECTION("a planned precharge leaves the row open until it issues") {
    timing.plan_precharge(0, 110);
    timing.settle_precharge(0, 134);
    CHECK(timing.open_row(0) == 7);
    timing.settle_precharge(0, 135);
    CHECK(timing.open_row(0) == DramTiming::kClosed);
    CHECK(earliest_activation(timing, 0) == 134 + 11);
  }
  SECTION("read to precharge counts from the last burst") {
    timing.transfer(0, kRead, 2, 200);
    CHECK(earliest_activation(timing, 0) == 204 + 6 + 11);
  }
  SECTION("write recovery counts from the end of the data") {
    timing.transfer(0, kWrite, 1, 200);
    CHECK(earliest_activation(timing, 0) == 207 + 17 + 11);
  }
  SECTION("activations are spaced, and at most four fall in a window") {
    Cycles times;
    for (unsigned bank = 1; bank <= 5; ++bank) {
      times.push_back(earliest_activation(timing, bank));
      timing.activate(bank, 0, times.back());
    }
    CHECK(times == Cycles{103, 106, 109, 123, 126});
  }
  SECTION("two groups interleave their bursts, and a third waits for one of them") {
    timing.transfer(0, kRead, 4, 200);
    CHECK(earliest_transfer(timing, 1, kRead) == 202);
    timing.transfer(1, kRead, 2, 202);
    CHECK(earliest_transfer(timing, 2, kRead) == 210);
    CHECK(earliest_transfer(timing, 4, kRead) == 216);
  }
  SECTION("bursts follow back to back across bank groups, and at half that rate within one") {
    timing.activate(1, 0, 110);
    timing.activate(4, 0, 120);
    timing.transfer(0, kRead, 1, 200);
    CHECK(earliest_transfer(timing, 1, kRead) == 202);
    CHECK(earliest_transfer(timing, 4, kRead) == 204);
  }
  SECTION("turning the bus around") {
    timing.transfer(0, kRead, 1, 200);
    CHECK(timing.bus_can_transfer(0, kWrite) == 202 + 8);
    timing.transfer(0, kWrite, 1, 210);
    CHECK(timing.bus_can_transfer(0, kRead) == 217 + 7);
  }
}

TEST_CASE("each pseudo-channel has its own share of the bus and of the rate of activations") {
  GpuConfig gpu = dram_gpu();
  gpu.dram.pseudo_channels = 2;
  DramTiming timing(gpu.dram);
  timing.activate(0, 7, 100);
  CHECK(earliest_activation(timing, 1) == 0);
  CHECK(earliest_activation(timing, 2) == 100 + 2 * 3);
  CHECK(timing.transfer(0, kRead, 1, 200) == 200 + 14 + 4);
  CHECK(earliest_transfer(timing, 2, kRead) == 204);
  CHECK(earliest_transfer(timing, 4, kRead) == 208);
  CHECK(timing.bus_can_transfer(1, kWrite) == 0);

  gpu.dram.banks = 5;
  CHECK(DramTiming(gpu.dram).pseudo_channels() == 1);
}

TEST_CASE("a refresh closes its banks and blocks them") {
  GpuConfig gpu = dram_gpu();

  SECTION("one bank at a time") {
    gpu.dram.refresh = RefreshMode::PerBank;
    DramTiming timing(gpu.dram);
    timing.activate(0, 7, 0);
    CHECK(timing.refresh_until(999) == 0);
    CHECK(timing.refresh_until(1000) == 0b1);
    CHECK(timing.open_row(0) == DramTiming::kClosed);
    CHECK(earliest_activation(timing, 0) == 1000 + 11 + 100);
    CHECK(timing.refresh_until(2000) == 0b10);
    CHECK(earliest_activation(timing, 1) == 2000 + 100);
  }
  SECTION("which holds up the rest of that bank's pseudo-channel") {
    gpu.dram.refresh = RefreshMode::PerBank;
    gpu.dram.pseudo_channels = 2;
    gpu.dram.timing.refresh_stall = 5'000;
    DramTiming timing(gpu.dram);
    timing.transfer(2, kRead, 1, 998);
    timing.refresh_until(1000);
    CHECK(timing.bus_can_activate(0) == 1005);
    CHECK(timing.bus_can_transfer(0, kRead) == 1002 + 5);
    CHECK(timing.bus_can_transfer(1, kRead) == 0);
  }
  SECTION("all banks together") {
    gpu.dram.refresh = RefreshMode::AllBank;
    DramTiming timing(gpu.dram);
    CHECK(timing.refresh_until(7999) == 0);
    CHECK(timing.refresh_until(8000) == 0xff);
    CHECK(earliest_activation(timing, 5) == 8100);
  }
  SECTION("catching up after a long sleep") {
    gpu.dram.refresh = RefreshMode::PerBank;
    DramTiming timing(gpu.dram);
    timing.refresh_until(8'000'003'050);
    CHECK(earliest_activation(timing, 2) == 8'000'003'100);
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

TEST_CASE_METHOD(ChannelRig, "writes wait while there is reading to do") {
  const RequestKind write = RequestKind::Write;
  const std::vector<DramAsk> asks{
      {100, 0, 0}, {100, 0, 0}, {100, 0, 0}, {101, 1, 0, write}, {101, 1, 0, write}};
  SECTION("until the reads end") {
    CHECK(serve(asks) == Cycles{129, 133, 137, 101, 101});
    CHECK(counters().machine[MachineCount::DramTurnarounds] == 1);
  }
  SECTION("or for a batch of reads") {
    gpu.dram.batch = 2;
    // The second read issues at 117 and the writes at 127 and 131; their data ends at 138.
    CHECK(serve(asks) == Cycles{129, 133, 138 + 7 + 16, 101, 101});
    CHECK(counters().machine[MachineCount::DramTurnarounds] == 2);
  }
  SECTION("or until the high watermark, when only a read whose row is open for it goes on") {
    gpu.dram.write_high_watermark = 2.0 / gpu.dram.write_queue;
    // The first read issues at 113 and the writes at 123 and 127; their data ends at 134.
    CHECK(serve(asks) == Cycles{129, 134 + 7 + 16, 161, 101, 101});
  }
}

TEST_CASE("writes drain between the watermarks of requests and of rows, but starve no read") {
  DramConfig config = dram_gpu().dram;
  config.write_queue = 20;
  config.write_rows = 10;
  config.write_high_watermark = 0.75;
  config.write_low_watermark = 0.25;
  config.batch = 3;
  WriteDrain drain(config);
  const QueueLevel reads{4, 4};
  CHECK_FALSE(drain.turns(kRead, reads, {14, 7}));
  CHECK(drain.turns(kRead, reads, {15, 1}));
  CHECK(drain.turns(kRead, reads, {8, 8}));
  CHECK_FALSE(drain.turns(kWrite, reads, {6, 2}));
  CHECK_FALSE(drain.turns(kWrite, reads, {3, 3}));
  CHECK(drain.turns(kWrite, reads, {5, 2}));

  const auto served_until_turn = [&](Direction direction) {
    unsigned served = 0;
    for (; !drain.turns(direction, reads, {20, 10}); ++served) {
      drain.note_served();
    }
    return served;
  };
  CHECK(served_until_turn(kWrite) == config.batch);
  CHECK(served_until_turn(kRead) == reads.requests / 2);
}

TEST_CASE_METHOD(ChannelRig, "a full queue hides later requests from the scheduler") {
  SECTION("of requests, which one burst leaves as its row opens") {
    gpu.dram.read_queue = 1;
    CHECK(serve({{100, 0, 0}, {100, 0, 0}, {100, 1, 0}}) == Cycles{129, 133, 118 + 13 + 16});
  }
  SECTION("of rows, which still admits requests for those rows") {
    gpu.dram.read_rows = 1;
    CHECK(serve({{100, 0, 0}, {100, 0, 0}, {100, 0, 0}, {100, 1, 0}}) ==
          Cycles{129, 133, 137, 122 + 13 + 16});
  }
}

TEST_CASE("the H100's rows are four runs of 256 bytes, a round of all its banks apart") {
  const GpuConfig gpu = Config::load("h100").gpu();
  const AddressMap map(gpu);
  constexpr Line kLines = (5 << 20) / kLineBytes;
  std::map<std::tuple<unsigned, unsigned, std::uint64_t>, Lines> rows;
  for (Line line = 0; line < kLines; ++line) {
    const AddressMap::Location channel = map.channel(map.home(line));
    rows[{channel.place, map.row(channel).bank, map.row(channel).row}].push_back(line);
  }
  REQUIRE(rows.size() == 2 * 2560);
  Lines spans;
  for (const auto& [place, lines] : rows) {
    const bool in_pairs = lines.size() == 8 && lines[1] == lines[0] + 1 && lines[2] > lines[1] + 1;
    spans.push_back(in_pairs ? (lines.back() + 1 - lines.front()) * kLineBytes : 0);
  }
  std::ranges::sort(spans);
  CHECK(spans.front() > 0);
  // The probe dram.row_span.
  CHECK(static_cast<double>(spans[spans.size() / 2]) == Approx(1'964'544).epsilon(0.02));
}
