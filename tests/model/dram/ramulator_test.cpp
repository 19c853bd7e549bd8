// One channel against Ramulator 2's HBM3 controller, on the same streams and timings.
// ramulator.csv holds the bandwidths that Ramulator gave, and docs/dram.md the method.

#include <fstream>
#include <sstream>

#include "model/dram/channel_rig.hpp"
#include "support/catch.hpp"

using namespace gpusim;
using namespace gpusim::test;

namespace {

constexpr std::uint32_t kRequests = 8192;
constexpr Line kRegionLines = 1 << 16;
constexpr Address kRegion = kRegionLines * kLineBytes;

struct Access {
  bool writes = false;
  Address address = 0;
};

/// Permutes the lines of a region.
Address shuffled(std::uint64_t index) {
  const Line spread = index * 0x3779b1 % kRegionLines;
  return (spread ^ spread >> 8) * 0x6659fd % kRegionLines * kLineBytes;
}

/// A stream's access number `i`, if each has so many bytes.
Access access_of(const std::string& stream, std::uint64_t i, std::uint64_t bytes) {
  const bool odd = i % 2 == 1;
  if (stream == "stream_read" || stream == "stream_write") {
    return {stream == "stream_write", i * bytes};
  }
  if (stream == "random_read" || stream == "random_write") {
    return {stream == "random_write", shuffled(i)};
  }
  if (stream == "eight_streams") {
    return {false, i / 8 * bytes + i % 8 * kRegion / 8};
  }
  if (stream == "few_rows") {
    return {false, Address{hash_below(1024, i + 1)} * kLineBytes};
  }
  if (stream == "copy") {
    return {odd, i / 2 * bytes + (odd ? kRegion : 0)};
  }
  if (stream == "random_mixed") {
    return {hash_below(3, i + 1) == 0, shuffled(i)};
  }
  if (stream != "stream_and_random") {
    FAIL("no such stream: " << stream);
  }
  return i % 4 == 0 ? Access{true, shuffled(i)} : Access{false, kRegion + (i - i / 4) * bytes};
}

struct Case {
  std::string stream;
  unsigned bytes = 0;
  std::uint32_t queue = 0;
  std::string scheduler;
  std::string page_policy;
  std::string refresh;
  double reference = 0;  ///< In GB/s.
  double simulated = 0;
};

/// Ramulator's HBM3_4Gb at 6,400 Mb/s.
GpuConfig hbm3(const Case& setup) {
  GpuConfig gpu = plain_gpu();
  gpu.sm.clock = gpu.l2.clock = gpu.dram.clock = 3'200'000'000;
  gpu.dram.bus_bandwidth = 16;
  gpu.dram.pseudo_channels = 2;
  gpu.dram.banks = 32;
  gpu.dram.bank_groups = 8;
  gpu.dram.row_size = 1024;
  gpu.dram.row_interleave = 256;
  gpu.l2.pair_interleave = gpu.l2.interleave;  // The streams are of a channel's own addresses.
  gpu.dram.read_queue = gpu.dram.write_queue = setup.queue;
  gpu.dram.write_high_watermark = 0.8;
  gpu.dram.write_low_watermark = 0.2;
  // Ramulator has none of these limits.
  gpu.dram.batch = gpu.dram.row_hit_limit = gpu.dram.read_rows = gpu.dram.write_rows = kRequests;
  gpu.dram.refresh = setup.refresh == "off" ? RefreshMode::Off : RefreshMode::AllBank;
  gpu.dram.timing = {.read = 12'500,
                     .write = 6'250,
                     .activate_to_read = 19'375,
                     .activate_to_write = 9'375,
                     .activate_to_precharge = 28'750,
                     .activate_to_activate = 1'250,
                     .four_activates = 7'500,
                     .precharge = 16'250,
                     .read_to_precharge = 5'625,
                     .write_recovery = 20'625,
                     .read_to_write = 11'250,
                     .write_to_read = 4'375,
                     .refresh = 260'000,
                     .refresh_interval = 3'900'000,
                     .same_group_bursts = 2};
  choose(gpu, {{"dram.scheduler", setup.scheduler}, {"dram.page_policy", setup.page_policy}});
  return gpu;
}

/// The whole stream is offered at once, and is timed until its last request has been served.
double gigabytes_per_second(const Case& setup) {
  constexpr Cycle kPoll = 16;
  const GpuConfig gpu = hbm3(setup);
  Rig rig;
  Crossbar crossbar(gpu);
  auto& channel = rig.add<DramChannel>(gpu, crossbar, 0U);
  crossbar.inboxes().slices = {{.dram_replies = &rig.add<Recorder<Reply>>().inbox}};
  const Counts<MachineCount>& counts = rig.counters().machine;
  auto& timer = rig.add<Recorder<Reply>>();
  timer.react = [&](GpuGroup& group, const Reply&, Cycle now) {
    if (counts[MachineCount::DramAccesses] < kRequests) {
      timer.inbox.post(group, 0, at(now + kPoll), {});
    }
  };
  rig.run([&](GpuGroup& group) {
    timer.inbox.post(group, 0, at(1), {});
    for (std::uint32_t index = 0; index < kRequests; ++index) {
      const Access access = access_of(setup.stream, index, setup.bytes);
      const auto sectors = low_bits(setup.bytes / kSectorBytes)
                           << access.address % kLineBytes / kSectorBytes;
      const Line line = access.address / kLineBytes;
      const AddressMap& map = crossbar.map();
      const auto [bank, row] = map.row(map.channel(map.home(line)));
      channel.requests().post(group, 0, at(1),
                              {.line = line,
                               .address = {bank, row},
                               .kind = access.writes ? RequestKind::Write : RequestKind::Read,
                               .sectors = static_cast<SectorMask>(sectors)});
    }
  });
  const auto bytes = counts[MachineCount::DramReadBytes] + counts[MachineCount::DramWriteBytes];
  return static_cast<double>(bytes * gpu.dram.clock) / 1e9 /
         static_cast<double>(timer.cycles.back());
}

/// The two differences that docs/dram.md explains, in which gpusim is the faster.
bool is_known_to_differ(const Case& setup) {
  const bool mixed = setup.stream == "copy" || setup.stream == "random_mixed" ||
                     setup.stream == "stream_and_random";
  return (mixed && setup.bytes > kSectorBytes) ||
         (setup.stream == "few_rows" && setup.queue > 32 && setup.bytes < kLineBytes);
}

std::vector<Case> run_cases() {
  std::ifstream file("tests/model/dram/ramulator.csv");
  std::vector<Case> cases;
  std::string line;
  std::getline(file, line);
  while (std::getline(file, line)) {
    std::ranges::replace(line, ',', ' ');
    Case& one = cases.emplace_back();
    std::istringstream(line) >> one.stream >> one.bytes >> one.queue >> one.scheduler >>
        one.page_policy >> one.refresh >> one.reference;
    one.simulated = gigabytes_per_second(one);
  }
  return cases;
}

}  // namespace

TEST_CASE("a channel's bandwidth is within 5% of Ramulator's, with policies in the same order") {
  const std::vector<Case> cases = run_cases();
  REQUIRE(!cases.empty());
  for (const Case& one : cases) {
    CAPTURE(one.stream, one.bytes, one.queue, one.scheduler, one.page_policy, one.refresh);
    CHECK(one.simulated > 0.95 * one.reference);
    CHECK(one.simulated < (is_known_to_differ(one) ? 1.15 : 1.05) * one.reference);
    for (const Case& other : cases) {
      if (other.stream == one.stream && other.bytes == one.bytes &&
          one.reference > 1.03 * other.reference) {
        CAPTURE(other.scheduler, other.page_policy, other.refresh, other.queue);
        CHECK(one.simulated > other.simulated);
      }
    }
  }
}
