// Whole programs, from written traces, on a link whose figures make the right times round.

#include <algorithm>
#include <map>

#include "device/program/page_set.hpp"
#include "model/device/written_program.hpp"
#include "support/catch.hpp"
#include "support/table.hpp"

namespace gpusim {
namespace {

using namespace test;

// Each of these takes 100 us.
std::string inwards(int stream) {
  return "copy h2d 0x1000 90000 pinned stream " + std::to_string(stream) + "\n";
}
std::string outwards(int stream) {
  return "copy d2h 0x1000 180000 pinned stream " + std::to_string(stream) + "\n";
}

TEST_CASE("A copy takes its latency and its bytes") {
  // The DRAM's peak is 1,280 GB/s.
  const Overrides device = {{"dram.clock", "1GHz"},
                            {"copy.on_device.latency", "3us"},
                            {"copy.on_device.dram_share", "0.5"},
                            {"copy.memset.latency", "2us"},
                            {"copy.memset.dram_share", "1"}};
  const auto [line, time] = GENERATE(table<std::string, double>({
      {"copy h2d 0x1000 90000 pinned", 100},
      {"copy d2h 0x1000 90000 pinned", 55},
      {"copy h2d 0x1000 90000", 200},
      {"copy d2h 0x1000 90000 pageable", 390},
      {"copy h2d 0x1000 0 pinned", 10},
      {"copy d2d 0x1000 6400000 from 0x8000000", 23},
      {"memset 0x1000 6400000", 7},
  }));
  const ProgramResult program = run_text(line, device).program;
  CHECK(program.time_us == Approx(time));
  CHECK(program.copy_time_us == Approx(time));
  CHECK(program.kernel_time_us + program.migration_time_us == 0);
}

TEST_CASE("Streams, events and synchronisation decide what overlaps") {
  const auto [text, starts] = GENERATE(table<std::string, std::vector<long>>({
      {inwards(1) + outwards(1), {0, 100}},
      {inwards(1) + outwards(2), {0, 0}},
      {inwards(1) + inwards(2), {0, 100}},
      // An engine takes what is ready, not what was asked for first.
      {inwards(1) + outwards(1) + outwards(2), {0, 100, 0}},
      {inwards(1) + outwards(0) + inwards(2), {0, 100, 200}},
      {"nonblocking stream 1\n" + inwards(1) + outwards(0), {0, 0}},
      {"nonblocking 1\n" + inwards(0) + outwards(1), {0, 0}},
      {inwards(1) + "record 7 stream 1\nawait 7 stream 2\n" + outwards(2), {0, 100}},
      {inwards(1) + "record 7 stream 1\n" + inwards(1) + "await 7 stream 2\nrecord 7 stream 1\n" +
           outwards(2),
       {0, 100, 100}},
      {inwards(1) + "await 7 stream 2\nrecord 7 stream 1\n" + outwards(2), {0, 0}},
      {inwards(1) + "record 7\n" + outwards(2), {0, 100}},
      {inwards(1) + "synchronize stream 1\n" + outwards(2), {0, 100}},
      {inwards(1) + "synchronize stream 3\n" + outwards(2), {0, 0}},
      {inwards(1) + "record 7 stream 1\n" + inwards(1) + "synchronize event 7\n" + outwards(2),
       {0, 100, 100}},
      {"nonblocking 1\n" + inwards(1) + "synchronize\n" + outwards(2), {0, 100}},
      {"nonblocking 1\n" + inwards(1) + "synchronize stream 0\n" + outwards(2), {0, 0}},
      // A pageable copy holds the host, but not what it had already asked for.
      {"copy h2d 0x1000 40000 stream 1\n" + outwards(2), {0, 100}},
      {outwards(2) + "copy h2d 0x1000 40000 stream 1\n", {0, 0}},
  }));
  INFO(text);
  CHECK(run_text(text).starts() == starts);
}

TEST_CASE("Waiting for another engine takes a hand-over, and a queued copy starts sooner") {
  const auto [text, starts, end] = GENERATE(table<std::string, std::vector<long>, double>({
      {inwards(1) + outwards(1) + inwards(1), {0, 107, 214}, 314},
      {inwards(1) + "record 7 stream 1\nawait 7 stream 2\n" + outwards(2), {0, 107}, 207},
      {inwards(1) + inwards(1) + inwards(2), {0, 194, 100}, 288},
      {outwards(1) + outwards(1), {0, 100}, 200},
      // The engine serves what is ready while the hand-over goes on.
      {inwards(1) + outwards(1) + outwards(2) + outwards(2), {0, 200, 0, 100}, 300},
      {inwards(1) + "copy h2d 0x1000 40000 stream 1", {0, 100}, 200},
      // It is the host that waits here, and not the engine.
      {inwards(1) + "synchronize\n" + outwards(1), {0, 100}, 200},
  }));
  INFO(text);
  const Simulated run = run_text(text, {{"copy.hand_over_latency", "7us"},
                                        {"copy.to_device.queued_latency", "4us"},
                                        {"copy.to_host.queued_latency", "50us"}});
  CHECK(run.starts() == starts);
  CHECK(run.program.time_us == Approx(end));
}

TEST_CASE("The two directions share the link, and one engine makes them take turns") {
  const std::string both = inwards(1) + outwards(2);
  CHECK(run_text(both).program.time_us == Approx(100));
  CHECK(run_text(both, {{"copy.engines", "1"}}).program.time_us == Approx(200));

  // At half their rates until the shorter ends, after which the longer has its own again.
  const ProgramResult halved = run_text(inwards(1) + "copy d2h 0x1000 90000 pinned stream 2",
                                        {{"copy.duplex_bandwidth", "1.5GB/s"}}, {.timeline = true})
                                   .program;
  CHECK(halved.steps[0].time_us == Approx(10 + 90 + 45));
  CHECK(halved.steps[1].time_us == Approx(10 + 90));
  REQUIRE(halved.link.size() == 3);
  CHECK(halved.link[0].start_us == Approx(10));
  CHECK(halved.link[0].to_host == Approx(1e9));
  CHECK(halved.link[1].to_device == Approx(1e9));
  CHECK(halved.link[2].to_device + halved.link[2].to_host == 0);
}

TEST_CASE("With cold caches kernels overlap copies but not each other, and the result says so") {
  const Simulated run =
      run_text(inwards(1) + "kernel a stream 2\ncompute\nkernel b stream 3\ncompute\n" +
                   "kernel c stream 1\ncompute",
               {}, {.caches = Caches::Cold});
  const double kernel = run.kernels[0].metrics["time_us"];
  CHECK(run.program.steps[1].start_us == 0);
  CHECK(run.program.steps[2].start_us == Approx(kernel));
  CHECK(run.program.steps[3].kernel == 3);
  CHECK(run.program.time_us == Approx(100 + kernel));
  CHECK(run.program.kernel_time_us == Approx(3 * kernel));
  CHECK(run.program.complete);
  CHECK_THAT(run.notes(), contains("kernels run in turn"));
  CHECK_THAT(run.notes(), contains("Time on the host is not modelled"));
}

TEST_CASE("What a program's time lacks or assumes is said") {
  const std::string kernels = "kernel a\ncompute\nkernel b\ncompute\n";
  const Simulated chosen = run_text(kernels, {}, {.kernels = std::vector<std::size_t>{1}});
  CHECK(chosen.program.steps.size() == 1);
  CHECK_FALSE(chosen.program.complete);
  CHECK_THAT(run_text("kernel a number 5\ncompute").notes(), contains("at least 4"));
  CHECK_FALSE(run_text(kernels + "note incomplete \"Lost.\"").program.complete);
  CHECK_THAT(run_text("await 1\n" + kernels).notes(), contains("has not been recorded yet"));
  CHECK_THAT(run_text("migrate h2d 0 4").notes(), contains("outside every managed allocation"));
  CHECK_THAT(run_text(inwards(0)).notes(), !contains("estimates"));

  Config estimated = round_config({});
  estimated.set("copy.to_host.bandwidth", "2GB/s", Setting::Source::Estimated);
  const ScratchFolder folder;
  const Trace copy = Trace::open(folder.write("copy.txt", outwards(0)));
  CHECK_THAT(simulate(copy, estimated, {}, {}).notes.back().text, contains("rest on estimates"));
}

TEST_CASE("Copies leave their lines in a carried L2, and change nothing with cold caches") {
  const std::string kernel = "kernel k grid 8 block 256\nload 0x100000 bytes 16\n";
  const auto dram_bytes = [&](const std::string& before, const Overrides& overrides = {}) {
    return run_text(before + "\n" + kernel, overrides, {.caches = Caches::Carried})
        .kernels.back()
        .metrics["dram.read.bytes"];
  };
  CHECK(dram_bytes("") == 32768);
  CHECK(dram_bytes("copy h2d 0x100000 32KiB") == 0);
  CHECK(dram_bytes("copy h2d 0x100000 8KiB") == 24576);
  CHECK(dram_bytes("copy d2h 0x100000 32KiB") == 0);
  CHECK(dram_bytes("memset 0x100000 32KiB") == 0);
  CHECK(dram_bytes("copy d2d 0x100000 16KiB from 0x104000") == 0);
  CHECK(dram_bytes("allocate 0x100000 32KiB managed\nmigrate h2d 0x100000 32KiB") == 0);
  CHECK(dram_bytes("copy h2d 0x100000 32KiB", {{"l2.enabled", "false"}}) == 32768);

  const Overrides small = {{"l2.size", "640KiB"}};
  CHECK(dram_bytes("copy h2d 0x100000 1024GiB", small) == 32768);
  CHECK(dram_bytes(kernel + "memset 0x8000000 4MiB", small) == 32768);
  CHECK(dram_bytes("memset 0x8000 1MiB", small) == 0);
  CHECK(dram_bytes("memset 0x8000 1MiB", {small[0], {"l2.replacement", "fifo"}}) == 0);
  // The host's copies take a sixteenth of the L2, and leave the rest as it is.
  CHECK(dram_bytes(kernel + "copy h2d 0x8000000 4MiB", small) == 0);
  CHECK(dram_bytes("copy h2d 0x100000 256KiB", small) == 32768);

  CHECK(run_text("copy h2d 0x100000 32KiB\n" + kernel, {}, {.caches = Caches::Cold})
            .kernels[0]
            .metrics == run_text(kernel).kernels[0].metrics);
}

TEST_CASE("Managed pages migrate when a kernel first touches them") {
  constexpr double kPageTime = 65.536;
  const std::string managed = "allocate 0x1000000 1MiB managed\n";
  const std::string sweep = "kernel k grid 16 block 32\nload 0x1000000 + 64KiB*block + 4*lane\n";
  const auto [text, pages, batches] = GENERATE_COPY(table<std::string, int, int>({
      {sweep, 16, 4},
      {sweep + sweep, 16, 4},
      {"load 0x1000000 stride 32KiB", 16, 4},
      {"load 0x1000000 step 64KiB repeat 6", 6, 6},
      {"store 0x10ffff0", 1, 1},
      {"load 0x2000000\nload shared 0x100\nprefetch 0x1000000", 0, 0},
      {"memset 0x1000000 512KiB\n" + sweep, 8, 2},
      {"free 0x1000000\nallocate 0x1000000 1MiB\n" + sweep, 0, 0},
  }));
  INFO(text);
  const Simulated run = run_text(managed + text);
  CHECK(run.program.migration_time_us == Approx(pages * kPageTime + batches * 40));
  CHECK((run.notes().find("not validated") != std::string::npos) == (pages > 0));
  CHECK(run_text(managed + text, {}, {.caches = Caches::Cold}).kernels.back().metrics ==
        run_text(text, {}, {.caches = Caches::Cold}).kernels.back().metrics);
}

TEST_CASE("A prefetch moves only the pages that are on the other side, without faults") {
  const std::string kernel = "kernel k\nload 0x1000000 stride 32KiB\n";
  const std::vector<ProgramStep> steps =
      run_text("allocate 0x1000000 1MiB managed\nmigrate h2d 0x1000000 768KiB\n" + kernel +
               "migrate h2d 0x1000000 1MiB\nmigrate d2h 0x10f0000 1GiB\n" + kernel)
          .program.steps;
  std::vector<std::pair<Activity, std::uint64_t>> kibibytes;
  kibibytes.reserve(steps.size());
  for (const ProgramStep& step : steps) {
    kibibytes.emplace_back(step.activity, step.bytes / 1024);
  }
  using enum Activity;
  CHECK(kibibytes == decltype(kibibytes){{PrefetchToDevice, 768},
                                         {PageFaults, 256},
                                         {Kernel, 0},
                                         {PrefetchToHost, 64},
                                         {PageFaults, 64},
                                         {Kernel, 0}});
  CHECK(steps[0].time_us == Approx(10 + 786.432));
}

TEST_CASE("Faults share the link with a copy in their direction") {
  const Simulated run = run_text(
      "allocate 0x1000000 1MiB managed\ncopy h2d 0x1000 1000000 pinned stream 1\n"
      "kernel k stream 2\nload 0x1000000");
  CHECK(run.program.steps[1].time_us == Approx(40 + 2 * 65.536));
  CHECK(run.program.steps[0].time_us == Approx(10 + 1000 + 65.536));
}

TEST_CASE("A set of pages counts what it gains and loses") {
  PageSet pages;
  CHECK(pages.insert({10, 20}) == 10);
  CHECK(pages.insert({15, 30}) == 10);
  CHECK(pages.erase({12, 12}) == 0);
  CHECK(pages.erase({14, 16}) == 2);
  CHECK(pages.insert({0, 15}) == 11);
  CHECK(pages.erase({0, 100}) == 29);
  CHECK(pages.empty());
}

TEST_CASE("Every block is in one span, and a huge grid's spans are bounded") {
  const std::uint64_t grid = GENERATE(100, 120'000);
  const std::string text = "kernel k grid " + std::to_string(grid) + " block 32\ncompute";
  const KernelResult kernel = run_text(text, {}, {.blocks = true}).kernels[0];
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint64_t> ends;
  std::uint64_t blocks = 0;
  bool in_order = true;
  for (const BlockSpan& span : kernel.blocks) {
    std::uint64_t& end = ends[{span.sm, span.place}];
    in_order = in_order && span.first_cycle >= end && span.cycles > 0;
    end = span.first_cycle + span.cycles;
    in_order = in_order && static_cast<double>(end) <= kernel.metrics["active_cycles"];
    blocks += span.blocks;
  }
  CHECK(in_order);
  CHECK(blocks == grid);
  CHECK(ends.size() <= std::size_t{2} * kernel.occupancy.blocks_per_sm);
  CHECK(kernel.blocks.size() <= std::min<std::uint64_t>(grid, 50'000));

  const KernelResult plain = run_text(text).kernels[0];
  CHECK(plain.blocks.empty());
  CHECK(plain.metrics == kernel.metrics);
}

}  // namespace
}  // namespace gpusim
