// What kernels, copies and memsets do to each other when they share one device.

#include "gpusim/error.hpp"
#include "model/device/written_program.hpp"
#include "support/catch.hpp"
#include "support/table.hpp"

using namespace gpusim;
using namespace gpusim::test;

namespace {

constexpr double kMebibyte = 1 << 20;

/// A cycle is a nanosecond, and every cost of a launch is a different round figure.
Simulated run_timed(const std::string& text, const Overrides& more = {},
                    const SimulationOptions& options = {}) {
  Overrides all{{"sm.clock", "1GHz"},
                {"instruction_cache.perfect", "true"},
                {"launch.overhead", "9000"},
                {"launch.stream.gap", "4us"},
                {"launch.stream.interval", "0us"},
                {"launch.stream.trigger_gap", "2us"},
                {"launch.stream.wait_gap", "3us"},
                {"launch.event_gap", "1us"},
                {"launch.graph.gap", "1us"},
                {"launch.graph.interval", "0us"}};
  all.insert(all.end(), more.begin(), more.end());
  return run_text(text, all, options);
}

/// One warp that runs for 20 us, with `before` ahead of that.
std::string spin(const std::string& options = "", const std::string& before = "") {
  return "kernel spin " + options + "\n" + before + "compute repeat 4962 dependent\n";
}

using Times = std::vector<long>;

Times ends_of(const Simulated& run) {
  Times ends;
  for (const ProgramStep& step : run.program.steps) {
    ends.push_back(std::lround(step.start_us + step.time_us));
  }
  return ends;
}

/// Reads or writes a number of MiB, 4 KiB a block.
std::string sweep(const std::string& access, int mebibytes, const std::string& options = "") {
  return "kernel sweep grid " + std::to_string(256 * mebibytes) + " block 256 " + options + "\n" +
         access + " bytes 16\n";
}

/// An L2 of 2 MiB, and DRAM of 64 GB/s that eight SMs can saturate.
const Overrides kSmallGpu{{"sm.count", "8"},  {"crossbar.clusters", "1"}, {"l2.size", "2MiB"},
                          {"l2.slices", "8"}, {"dram.channels", "4"},     {"dram.clock", "1GHz"}};

}  // namespace

TEST_CASE("only a replayed kernel finds dirty lines in a cold L2, and it writes them back") {
  const auto written = [](const SimulationOptions& options) {
    const std::string kernel = "kernel k grid 512 block 1024\nload global 0x100000 stride 4\n";
    const Simulated run =
        run_text(kernel + kernel, {{"l2.size", "320KiB"}, {"l2.replay_dirty", "32KiB"}}, options);
    CHECK(run.kernels.at(0).metrics["dram.write.bytes"] ==
          run.kernels.at(1).metrics["dram.write.bytes"]);
    return run.kernels.at(1).metrics["dram.write.bytes"];
  };
  CHECK(written({.caches = Caches::Cold}) == 0);
  CHECK(written({.caches = Caches::Carried, .replayed = true}) == 0);
  CHECK(written({.caches = Caches::Cold, .replayed = true}) == 32 * 1024);
}

TEST_CASE("the L2 keeps its share of dirty lines, even between whole ways") {
  const int sixty_fourths = GENERATE(28, 30, 32);
  const Simulated run = run_text("kernel k grid 1024 block 1024\nstore global 0x100000 stride 4\n",
                                 {{"l2.size", "64KiB"},
                                  {"l2.slices", "2"},
                                  {"l2.partitions", "1"},
                                  {"dram.row_interleave", "128B"},
                                  {"l2.dirty_share", std::to_string(sixty_fourths / 64.0)}});
  CHECK(run.kernels.at(0).metrics["dram.write.bytes"] == (4096 - sixty_fourths) * 1024);
}

TEST_CASE("A launch costs the overhead after the host, and a gap when it is queued") {
  const auto [text, ends] = GENERATE(table<std::string, Times>({
      {spin() + spin(), {29, 53}},
      {spin() + "synchronize\n" + spin(), {29, 58}},
      {spin("stream 1") + "record 1 stream 1\nawait 1 stream 2\n" + spin("stream 2"), {29, 54}},
      {"graph\n" + spin() + spin() + "endgraph\n" + spin(), {29, 50, 74}},
      {"graph\n" + spin() + "endgraph\ngraph\n" + spin() + "endgraph\n", {29, 53}},
      {spin() + "memset 0 0\n" + spin(), {29, 34, 58}},
  }));
  INFO(text);
  const Simulated run = run_timed(text, {{"copy.memset.queued_latency", "1us"}});
  CHECK(ends_of(run) == ends);
  CHECK(run.program.kernel_time_us + run.program.copy_time_us == Approx(run.program.time_us));
  const ProgramStep& last = run.program.steps.back();
  CHECK(run.kernels.back().metrics["time_us"] == Approx(last.time_us));
  CHECK(last.time_us - last.launch_us == Approx(20).epsilon(0.001));
}

TEST_CASE("Kernels of different streams, and a graph's branches, run at once") {
  const std::string three = spin("stream 1") + spin("stream 2") + spin("stream 3");
  CHECK(ends_of(run_timed(three)) == Times{29, 29, 29});
  CHECK(ends_of(run_timed(three, {{"launch.concurrent_kernels", "2"}})) == Times{29, 29, 49});
  CHECK(ends_of(run_timed(three, {{"launch.stream.interval", "2us"}})) == Times{29, 31, 33});
  CHECK(ends_of(run_timed(three, {}, {.caches = Caches::Cold})) == Times{29, 58, 87});
  CHECK(ends_of(run_timed(three, {}, {.serialize = true})) == Times{29, 58, 87});
  CHECK(ends_of(run_timed(spin("stream 1") + spin("stream 0"))) == Times{29, 54});

  const std::string diamond = "graph\n" + spin() + "record 1\nawait 1 stream 5\n" + spin() +
                              spin("stream 5") + "record 2 stream 5\nawait 2\n" + spin() +
                              "endgraph\n";
  CHECK(ends_of(run_timed(diamond)) == Times{29, 50, 50, 71});
}

TEST_CASE("An urgent stream's blocks take the next room, and preempt nothing") {
  const std::string waves = spin("stream 1 grid 6 shared 200KiB");
  const std::string late = spin("stream 2 shared 200KiB");
  const Overrides spaced{{"launch.stream.interval", "1us"}};
  CHECK(ends_of(run_timed(waves + late, spaced)) == Times{69, 89});
  CHECK(ends_of(run_timed(waves + "priority -1 stream 2\n" + late, spaced)) == Times{89, 49});
}

TEST_CASE("A programmatic dependent starts at the trigger, and waits for its primary's end") {
  const std::string early = spin("", "launch_dependents\n");
  const std::string waiting = spin("programmatic", "wait_for_primary\n");
  const Simulated run = run_timed(early + waiting);
  CHECK(run.starts() == Times{0, 9});
  CHECK(ends_of(run) == Times{29, 52});
  CHECK(run.program.steps[1].programmatic);
  CHECK(run.kernels[1].metrics["stall.primary_kernel"] == Approx(100 * 21.0 / 41).epsilon(0.01));

  // With no trigger it starts as its primary's blocks exit.
  CHECK(run_timed(spin() + waiting).starts() == Times{0, 29});
  // What follows one that never waits still follows its primary.
  CHECK(ends_of(run_timed(early + "kernel brief programmatic\ncompute\n" + spin())) ==
        Times{29, 11, 53});
  // A copy between them makes it an ordinary launch.
  CHECK_FALSE(run_timed(early + "memset 0 4\n" + waiting).program.steps[2].programmatic);
}

TEST_CASE("A kernel inherits what the last one wrote, and dirty data reaches DRAM in the end") {
  const Simulated run =
      run_text(sweep("store 16MiB", 1) + sweep("load 16MiB", 1) + sweep("load 32MiB", 4),
               {{"l2.size", "2560KiB"}, {"l2.partitions", "1"}, {"l2.dirty_share", "1"}});
  CHECK(run.kernels[0].metrics["dram.write.bytes"] == 0);
  CHECK(run.kernels[1].metrics["dram.read.bytes"] == 0);
  CHECK(run.kernels[1].metrics["l2.inherited.read_bytes"] == kMebibyte);
  CHECK(run.kernels[2].metrics["l2.inherited.read_bytes"] == 0);
  CHECK(run.kernels[2].metrics["l2.inherited.write_back_bytes"] == kMebibyte);
  CHECK(run.program.written.value().to_dram == 1 << 20);
}

TEST_CASE("A memset and a copy within the GPU dirty the L2, and the host's copies do not") {
  const auto [text, dirty, overwritten, to_dram] = GENERATE(table<std::string, int, int, int>({
      {"memset 16MiB 1MiB", 1, 0, 0},
      {"copy d2d 16MiB 1MiB from 32MiB", 1, 0, 0},
      {"memset 16MiB 1MiB\nmemset 16MiB 2MiB", 2, 1, 0},
      {"copy h2d 16MiB 1MiB", 0, 0, 1},
      {"memset 16MiB 2MiB\ncopy h2d 16MiB 1MiB", 1, 1, 1},
      {"memset 16MiB 1MiB\ncopy h2d 0 1GiB", 0, 1, 1024},
      {"memset 16MiB 1MiB\ncopy h2d 1GiB 1GiB\ncopy d2h 16MiB 1GiB", 1, 0, 1024},
  }));
  INFO(text);
  const WrittenBytes written = run_text(text).program.written.value();
  CHECK(static_cast<double>(written.still_dirty) == dirty * kMebibyte);
  CHECK(static_cast<double>(written.overwritten) == overwritten * kMebibyte);
  CHECK(static_cast<double>(written.to_dram) == to_dram * kMebibyte);
}

TEST_CASE("Kernels and copies contend for DRAM") {
  // It leaves half of the SMs to the other kernel, whose younger blocks would lose to it on its
  // own.
  const std::string reader =
      "kernel reader grid 4 block 1024 stream 1\n"
      "load 16MiB + 64KiB*i + 16*gid bytes 16 repeat 64\n";
  const std::string other =
      GENERATE(sweep("load 64MiB", 4, "stream 2"), "copy d2d 64MiB 2MiB from 128MiB stream 2\n",
               "memset 64MiB 5MiB stream 2\n", "copy h2d 64MiB 4MiB pinned stream 2\n");
  INFO(other);
  Overrides gpu = kSmallGpu;
  gpu.insert(gpu.end(),
             {{"copy.to_device.bandwidth", "50GB/s"}, {"copy.to_device.latency", "1us"}});
  const Simulated alone = run_text(reader, gpu);
  const Simulated both = run_text(reader + other, gpu);
  CHECK(both.kernels[0].metrics["dram.load.bytes"] == 4 * kMebibyte);
  CHECK(both.program.steps[1].start_us < 5);
  CHECK(both.kernels[0].metrics["time_us"] > 1.15 * alone.kernels[0].metrics["time_us"]);

  double bytes = 0;
  for (const ProgramStep& step : both.program.steps) {
    bytes += static_cast<double>(step.dram_read_bytes + step.dram_write_bytes);
  }
  CHECK(bytes >= 7 * kMebibyte);
  CHECK(bytes / both.program.time_us <= 64'000);
}

TEST_CASE("A copy within the GPU needs room on an SM, and holds back the kernels behind it") {
  const std::string copy = "copy d2d 1GiB 64MiB from 2GiB stream 2\n";
  const Overrides quick{{"copy.on_device.latency", "10us"}};
  CHECK(run_timed(spin("stream 1") + "memset 0 4 stream 2", {{"copy.memset.latency", "10us"}})
            .starts() == Times{0, 0});
  const std::string full = "kernel full grid 2 block 32 stream 1\ncompute repeat 4962 dependent\n";
  CHECK(run_timed(full + copy, {quick[0], {"sm.max_blocks", "1"}}).starts() == Times{0, 20});

  const Simulated behind = run_timed(copy + spin("stream 1"), quick);
  CHECK(ends_of(behind)[1] == ends_of(behind)[0] + 20);
  CHECK(ends_of(run_timed("copy h2d 0 90000 pinned stream 2\n" + spin("stream 1"))) ==
        Times{100, 29});
}

TEST_CASE("A chosen kernel says what it starts from, if the launch before it did not run") {
  const std::string text =
      sweep("store 16MiB", 1) + sweep("load 16MiB", 1) + sweep("load 16MiB", 1);
  const Simulated run = run_text(text, {}, {.kernels = std::vector<std::size_t>{1, 2}});
  CHECK(run.kernels[0].metrics["dram.read.bytes"] == kMebibyte);
  CHECK_THAT(run.kernels[0].notes.back().text, contains("1 kernel before it did not run"));
  CHECK(run.kernels[1].metrics["dram.read.bytes"] == 0);
  CHECK(run.kernels[1].notes.size() == run.kernels[0].notes.size() - 1);
}

TEST_CASE("A kernel that is not chosen still orders the streams") {
  const std::string text = spin("stream 1") + spin() + spin("stream 2");
  CHECK(ends_of(run_timed(text, {}, {.kernels = std::vector<std::size_t>{0, 2}})) == Times{29, 54});
}

TEST_CASE("A step starts no sooner than one that it follows has ended") {
  const Simulated run =
      run_timed("memset 0 4 stream 1\n" + spin(), {{"copy.memset.latency", "2us"}});
  CHECK(run.starts() == Times{0, 2});
  CHECK(ends_of(run) == Times{2, 29});
}

TEST_CASE("An urgent kernel does not wait for another's empty blocks") {
  const Simulated run =
      run_timed("kernel sparse grid 100000 stream 1\nblock 0\ncompute\npriority -1 stream 2\n" +
                    spin("stream 2"),
                {{"launch.stream.interval", "1us"}});
  CHECK(ends_of(run)[0] > 1000);
  CHECK(ends_of(run)[1] == 30);
}

TEST_CASE("A kernel waits for managed pages that another's faults are moving") {
  const std::string first = "allocate 16MiB 1MiB managed\nkernel a stream 1\nload 16MiB\n";
  CHECK(run_timed(first + "kernel b stream 2\nload 16MiB").starts() == Times{0, 106, 106});
  CHECK(run_timed(first + "kernel b stream 2\nload 32MiB").starts() == Times{0, 106, 0});
}

TEST_CASE("A prefetch leaves the dirty data of the pages that it does not move") {
  const Simulated run =
      run_text("allocate 16MiB 2MiB managed\nmemset 16MiB 1MiB\nmigrate h2d 16MiB 2MiB");
  CHECK(run.program.written.value().still_dirty == 1 << 20);
}

TEST_CASE("A copy that the host asks for after waiting is not a queued one") {
  const std::string copy = "copy h2d 0 90000 pinned\n";
  const Overrides quicker{{"copy.to_device.queued_latency", "0us"}};
  CHECK(ends_of(run_text(copy + copy + "synchronize\n" + copy, quicker)) == Times{100, 190, 290});
}

TEST_CASE("Thousands of steps that take no time all run") {
  const std::string step = GENERATE("copy h2d 0 0 pinned\ncopy h2d 0 1 pinned\n", "memset 0 1\n");
  std::string text;
  for (int index = 0; index < 3000; ++index) {
    text += step;
  }
  const Simulated run = run_text(text, {{"copy.to_device.queued_latency", "0us"},
                                        {"copy.to_device.bandwidth", "1000GB/s"},
                                        {"copy.memset.queued_latency", "0us"},
                                        {"launch.stream.gap", "0us"},
                                        {"launch.stream.interval", "0us"},
                                        {"launch.latency", "5000"}});
  CHECK(run.program.written.value().total == 3000 * 32);
}

TEST_CASE("Launches outside a profiler range are no part of the program") {
  CHECK(run_text("outside_range 4\nkernel a number 5\ncompute").program.complete);
  CHECK_THAT(run_text("outside_range 3\nkernel a number 5\ncompute").notes(),
             contains("at least 1"));
}

TEST_CASE("Traffic goes to the allocation that was live at the launch, whatever runs first") {
  const Simulated run = run_text(
      "allocate 4KiB 4KiB name old\nallocate 8KiB 4KiB name kept\n"
      "kernel late stream 1\ncompute repeat 5000 dependent\nload 4KiB\nload 8KiB\nload 12KiB\n"
      "free 4KiB\nkernel between stream 2\nload 4KiB\n"
      "allocate 4KiB 128 name new\nkernel early stream 3\nload 4KiB\nload 5KiB\n");
  const auto reads = [&](std::size_t kernel) {
    std::string names;
    for (const AllocationResult& allocation : run.kernels[kernel].allocations) {
      names += allocation.name + "=" +
               std::to_string(std::lround(allocation.metrics["read.sectors"])) + " ";
    }
    return names;
  };
  CHECK(reads(0) == "old=4 kept=4 ");
  CHECK(reads(1).empty());
  CHECK(reads(2) == "new=4 ");
}

TEST_CASE("More launches than there are ids keep their own counts") {
  std::string text = "kernel long stream 1\ncompute repeat 1000000 dependent\nload 0\n";
  for (int index = 0; index < 2100; ++index) {
    text += "kernel brief stream 2\nstore 4KiB\n";
  }
  const Simulated run =
      run_text(text, {{"launch.stream.gap", "0us"}, {"launch.stream.interval", "0us"}});
  CHECK(ends_of(run).front() > ends_of(run).back());
  CHECK(run.kernels.front().metrics["l2.write.sectors"] == 0);
  CHECK(std::ranges::count(run.kernels, 4, [](const KernelResult& kernel) {
          return kernel.metrics["l2.write.sectors"];
        }) == 2100);
}

TEST_CASE("A program that would outlast the clock is refused") {
  CHECK_THROWS_WITH(run_text("copy h2d 0 100000GiB"), contains("2^42 SM cycles"));
}
