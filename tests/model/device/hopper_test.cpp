// Hopper's asynchronous units, in kernels that are written in the text format.
#include <fmt/core.h>

#include <set>

#include "gpusim/error.hpp"
#include "model/device/written_program.hpp"
#include "support/catch.hpp"

using namespace gpusim;
using namespace gpusim::test;

namespace {

/// At one clock, so that cycles can be worked out from the keys.
Metrics hopper_metrics(const std::string& text, Overrides overrides = {}) {
  overrides.insert(overrides.begin(),
                   {{"sm.tensor_clock.drop", "0"}, {"sm.tensor_clock.load_drop", "0"}});
  return run_text(text, overrides).kernels.at(0).metrics;
}

double hopper_cycles(const std::string& text, const Overrides& overrides = {}) {
  return hopper_metrics(text, overrides)["active_cycles"];
}

/// What each further repeat of the lines adds.
double cycles_a_repeat(const std::string& head, const std::string& lines,
                       const Overrides& overrides = {}) {
  const auto run = [&](int repeats) {
    return hopper_cycles(fmt::format("{}\nrepeat {}\n{}\nend\n", head, repeats, lines), overrides);
  };
  return (run(300) - run(100)) / 200;
}

std::string error_of(const std::string& text, const Overrides& overrides = {}) {
  try {
    run_text(text, overrides);
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

std::string one_load(const std::string& map, const std::string& load, unsigned bytes) {
  return fmt::format(
      "kernel k grid 1 block 32\nmap a 0x100000 {}\nmbarrier.init 0 count 1\n"
      "mbarrier.arrive 0 expect {}\ntma.load {} to 1024 mbarrier 0\nmbarrier.wait 0 phase 0\n",
      map, bytes, load);
}

constexpr std::string_view kWholeTile = "tma.load 0x100000 bytes 8KiB to 1024 mbarrier 0";
constexpr std::string_view kHalfTileToBoth =
    "tma.load 0x100000 + 4KiB*rank bytes 4KiB to 1024 + 4KiB*rank mbarrier 0 multicast 3";

/// Every block, in clusters of two, gets the same tile of 8 KiB.
std::string shared_tile(unsigned blocks, std::string_view load) {
  return fmt::format(R"(kernel k grid {} cluster 2 block 32
mbarrier.init 0 count 1
mbarrier.arrive 0 expect 8KiB
cluster.sync
{}
mbarrier.wait 0 phase 0
cluster.sync
)",
                     blocks, load);
}

/// Each block streams 32 tiles of 16 KiB from DRAM, and spends 256 cycles on each.
std::string streaming_pipeline(unsigned stages, unsigned blocks) {
  return fmt::format(R"(
kernel stream grid {1} block 256
warp 0
repeat {0}
  mbarrier.init 8*i count 1
  mbarrier.init 64 + 8*i count 4
end
warp all
barrier
warp 0
repeat 32 as k
  mbarrier.wait 64 + 8*(k%{0}) phase k/{0} - 1
  mbarrier.arrive 8*(k%{0}) expect 16KiB
  tma.load 0x10000000 + 16KiB*(32*block + k) bytes 16KiB to 1024 mbarrier 8*(k%{0})
end
warp 4-7
repeat 32 as k
  mbarrier.wait 8*(k%{0}) phase k/{0}
  wgmma m64n256k16 b 1024 repeat 2
  wgmma.commit
  wgmma.wait 0
  mbarrier.arrive 64 + 8*(k%{0})
end
)",
                     stages, blocks);
}

}  // namespace

TEST_CASE("a wait at an mbarrier ends when the simulated data comes") {
  const std::string load = one_load("sizes 32,8 box 32,1", "a at 0,0", 128);
  const double usual = hopper_cycles(load, {{"dram.latency", "100"}, {"dram.refresh", "off"}});
  const double l2_cycle = 1980.0 / 1710;
  CHECK(hopper_cycles(load, {{"dram.latency", "1100"}, {"dram.refresh", "off"}}) - usual ==
        Approx(2000 * l2_cycle).epsilon(0.02));
  CHECK(hopper_cycles(load, {{"tma.latency", "500"}}) -
            hopper_cycles(load, {{"tma.latency", "100"}}) ==
        Approx(400).margin(1));
  CHECK(hopper_metrics(load)["mbarrier.blocked_waits"] == 1);
  CHECK(hopper_metrics(load)["stall.mbarrier"] > 50);
}

TEST_CASE("halving a pipeline's stages halves its rate, until the tensor cores limit it") {
  const double one = hopper_cycles(streaming_pipeline(1, 1));
  const double two = hopper_cycles(streaming_pipeline(2, 1));
  CHECK(one / two == Approx(2).epsilon(0.1));
  CHECK(hopper_cycles(streaming_pipeline(8, 1)) == Approx(32 * 330).epsilon(0.2));
  CHECK(two > 1.5 * hopper_cycles(streaming_pipeline(8, 1)));
}

TEST_CASE("halving DRAM's bandwidth doubles the time of a pipeline that it limits") {
  const std::string pipeline = streaming_pipeline(4, 8);
  const KernelResult narrow =
      run_text(pipeline, {{"sm.count", "8"}, {"dram.channels", "2"}}).kernels.at(0);
  const KernelResult wide =
      run_text(pipeline, {{"sm.count", "8"}, {"dram.channels", "4"}}).kernels.at(0);
  CHECK(narrow.metrics["time_us"] / wide.metrics["time_us"] == Approx(2).epsilon(0.08));
  CHECK(narrow.bottleneck.value().name == "DRAM bandwidth");
  CHECK(narrow.metrics["use.dram"] == Approx(92).margin(7));
}

TEST_CASE("the TMA makes a request for each row's part in a line") {
  const auto requests = [](const std::string& map, const std::string& at, unsigned bytes) {
    return hopper_metrics(one_load(map, at, bytes))["tma.requests"];
  };
  CHECK(requests("sizes 64,64 box 32,8", "a at 0,0", 1024) == 8);
  CHECK(requests("sizes 64,64 box 32,8", "a at 8,0", 1024) == 16);
  CHECK(requests("sizes 4,64 box 4,64", "a at 0,0", 1024) == 64);
  CHECK(requests("sizes 4,64 box 4,64", "0x200040 bytes 1024", 1024) == 9);
}

TEST_CASE("what is out of bounds counts at the mbarrier, and is not the tensor's traffic") {
  const Metrics metrics = hopper_metrics(one_load("sizes 32,6 box 32,8", "a at 16,-1", 1024));
  CHECK(metrics["tma.load.bytes"] == 6 * 64);
  CHECK(metrics["tma.out_of_bounds.bytes"] == 1024 - 6 * 64);
  CHECK(metrics["crossbar.reply.bytes"] == 1024);

  const Metrics stored = hopper_metrics(
      "kernel k block 32\nmap a 0x100000 sizes 32,6 box 32,8\ntma.store a at 16,0 from 0\n");
  CHECK(stored["tma.store.bytes"] == 6 * 64);
  CHECK(stored["l2.write.sectors"] == 6 * 2);
}

TEST_CASE("an L2 promotion widens what a miss fetches") {
  const auto fetched = [](const std::string& promotion) {
    return hopper_metrics(
        one_load("sizes 256,8 box 8,8 " + promotion, "a at 0,0", 256))["dram.read.bytes"];
  };
  CHECK(fetched("") == 8 * 64);
  CHECK(fetched("promotion 128") == 8 * 128);
  CHECK(fetched("promotion 256") == 8 * 256);
}

TEST_CASE("a bulk prefetch makes a later load hit, and a reduction is done in the L2") {
  const Metrics metrics = hopper_metrics(R"(kernel k block 32
tma.prefetch 0x100000 bytes 4096
mbarrier.init 0 count 1
mbarrier.arrive 0 expect 4096
compute 2000
tma.load 0x100000 bytes 4096 to 1024 mbarrier 0
mbarrier.wait 0 phase 0
tma.reduce 0x100000 bytes 1024 from 1024
)");
  CHECK(metrics["l2.read.hit_sectors"] == 128);
  CHECK(metrics["dram.read.bytes"] == 4096);
  CHECK(metrics["l2.atomic.sectors"] == 32);
}

TEST_CASE("a load marked evict_first is the first to leave the L2") {
  const auto fetched = [](const std::string& hint) {
    return hopper_metrics(fmt::format(R"(kernel k block 32
mbarrier.init 0 count 1
repeat 4 as k
  mbarrier.arrive 0 expect 8KiB + 64KiB
  tma.load 0x100000 bytes 8KiB to 1024 mbarrier 0
  tma.load 0x200000 + 64KiB*k bytes 64KiB to 1024 mbarrier 0 hint {}
  mbarrier.wait 0 phase k
end
)",
                                      hint),
                          {{"l2.partitions", "1"},
                           {"l2.slices", "2"},
                           {"l2.size", "32KiB"},
                           {"tma.in_flight", "16"}})["dram.read.bytes"];
  };
  CHECK(fetched("evict_normal") == 4 * 72 * 1024);
  CHECK(fetched("evict_first") == (8 + 4 * 64) * 1024);
}

TEST_CASE("lines marked evict_last outlast a stream, up to their share of the L2") {
  const auto fetched_again = [](const std::string& hint, int kibibytes) {
    const std::string text = fmt::format(R"(kernel k block 32
mbarrier.init 0 count 1
mbarrier.arrive 0 expect {1}KiB + 64KiB
tma.load 0x100000 bytes {1}KiB to 1024 mbarrier 0 hint {0}
tma.load 0x200000 bytes 64KiB to 1024 mbarrier 0
mbarrier.wait 0 phase 0
mbarrier.arrive 0 expect {1}KiB
tma.load 0x100000 bytes {1}KiB to 1024 mbarrier 0
mbarrier.wait 0 phase 1
)",
                                         hint, kibibytes);
    const Overrides small{{"l2.partitions", "1"},
                          {"l2.slices", "2"},
                          {"l2.size", "32KiB"},
                          {"l2.persisting_share", "0.25"},
                          {"tma.in_flight", "16"}};
    return hopper_metrics(text, small)["dram.read.bytes"] / 1024 - kibibytes - 64;
  };
  CHECK(fetched_again("evict_normal", 8) == 8);
  CHECK(fetched_again("evict_last", 8) == 0);
  CHECK(fetched_again("evict_last", 12) == 4);
}

TEST_CASE("a wait for a store's group ends when its data has left the SM") {
  CHECK(cycles_a_repeat("kernel k block 32", "tma.store 0x100000 bytes 4096 from 0\ncommit\nwait 0",
                        {{"tma.latency", "20"}, {"tma.store_latency", "30"}}) ==
        Approx(4096 / 32 + 50).margin(4));
}

TEST_CASE("a wgmma takes as long as its arithmetic or its operands in shared memory") {
  const std::string head = "kernel k block 128";
  CHECK(cycles_a_repeat(head, "wgmma m64n256k16 a 0 b 8192") == 128);
  CHECK(cycles_a_repeat(head, "wgmma m64n256k32 e4m3 a 0 b 8192") == 128);
  CHECK(cycles_a_repeat(head, "wgmma m64n32k16 a 0 b 8192") == 24);
  CHECK(cycles_a_repeat(head, "wgmma m64n32k16 b 8192") == 16);
  CHECK(cycles_a_repeat("kernel k block 256", "wgmma m64n128k16 a 0 b 8192") == 128);
  CHECK(hopper_metrics(head + "\nwgmma m64n128k16 a 0 b 8192")["wgmma.operand.bytes"] ==
        2048 + 4096);
}

TEST_CASE("a group of wgmma that is left pending hides the tensor core's latency") {
  const auto leaving = [](int groups) {
    return cycles_a_repeat("kernel k block 128",
                           fmt::format("wgmma m64n256k16 b 0 commit\nwgmma.wait {}", groups),
                           {{"wgmma.latency", "60"}});
  };
  CHECK(leaving(0) == Approx(128 + 60).margin(2));
  CHECK(leaving(1) == 128);
}

TEST_CASE("shared accesses have the wavefronts that wgmma leaves") {
  const auto beside = [](const std::string& products) {
    return hopper_metrics("kernel k block 384\nwarp 0-3\n" + products +
                          "\nwarp 4-11\nstore shared 16*lane bytes 16 repeat 400")["warp_cycles"];
  };
  // With N = 128 the products take three cycles in four, and with A in registers two.
  const double alone = beside("compute");
  const double products = 4 * 1000 * 64;
  CHECK((beside("wgmma m64n128k16 a 0 b 0 repeat 1000") - products) / alone ==
        Approx(4).epsilon(0.15));
  CHECK((beside("wgmma m64n128k16 b 0 repeat 1000") - products) / alone == Approx(2).epsilon(0.15));
}

TEST_CASE("shared accesses that queue behind products are slowed only until those end") {
  const auto cycles = [](const std::string& products) {
    return hopper_cycles("kernel k block 384\nwarp 0-3\n" + products +
                         "\nwarp 4-11\ncompute\nstore shared 16*lane bytes 16 repeat 16");
  };
  // With N = 64 each product takes all of the data path for 32 cycles.
  CHECK(cycles("wgmma m64n64k16 a 0 b 0 repeat 4") <= cycles("compute") + 4 * 32);
}

TEST_CASE("tensor cores slow the SMs' clock, and not the memory's") {
  const Overrides slowed{{"sm.tensor_clock.drop", "0.125"},
                         {"sm.tensor_clock.load_drop", "0.125"},
                         {"sm.tensor_clock.settling", "20000"}};
  const std::string dense = "kernel k grid 2 block 128\nwgmma m64n256k16 b 0 repeat 8000";
  const Metrics full = hopper_metrics(dense);
  const Metrics slow = hopper_metrics(dense, slowed);
  CHECK(full["clock_mhz"] == 1980);
  CHECK(slow["cycles"] == Approx(full["cycles"]).epsilon(0.001));
  CHECK(slow["time_us"] / full["time_us"] == Approx(1 / 0.75).epsilon(0.01));

  Overrides narrow = {{"dram.channels", "2"}};
  const double by_dram = hopper_metrics(streaming_pipeline(4, 2), narrow)["time_us"];
  narrow.insert(narrow.end(), slowed.begin(), slowed.end());
  const Metrics streaming = hopper_metrics(streaming_pipeline(4, 2), narrow);
  CHECK(streaming["time_us"] == Approx(by_dram).epsilon(0.02));
  CHECK(streaming["clock_mhz"] < 1800);
  CHECK(hopper_metrics("kernel k block 32\ncompute 5000", slowed)["clock_mhz"] == 1980);
}

TEST_CASE("setmaxnreg waits for the registers that another warpgroup gives up") {
  const std::string head = "kernel k block 256 registers 128\nwarp 0-3\n";
  const std::string taker = "\nwarp 4-7\nsetmaxnreg 232\ncompute 1000 dependent";
  const double early = hopper_cycles(head + "setmaxnreg 24\ncompute 500 dependent" + taker);
  const double late = hopper_cycles(head + "compute 500 dependent\nsetmaxnreg 24" + taker);
  CHECK(late - early == Approx(2000).epsilon(0.05));
}

TEST_CASE("an arrival after cp.async waits for the copies before it, and for no later one") {
  const auto waited = [](const std::string& before, const std::string& after) {
    const KernelResult result = run_text(fmt::format(R"(kernel k block 32
mbarrier.init 0 count 1
{}
mbarrier.arrive_after_copies 0
{}
mbarrier.wait 0 phase 0
)",
                                                     before, after))
                                    .kernels.at(0);
    return result.metrics["stall.mbarrier"] * result.metrics["warp_cycles"] / 100;
  };
  const std::string copy = "cp.async 0x100000 to 1024";
  CHECK(waited(copy, "") > 600);
  CHECK(waited("", copy) < 100);
}

TEST_CASE("multicast reads the L2 once for every block that gets the data") {
  const Metrics apart = hopper_metrics(shared_tile(2, kWholeTile));
  const Metrics halves = hopper_metrics(shared_tile(2, kHalfTileToBoth));
  CHECK(apart["crossbar.reply.bytes"] == 16384);
  CHECK(halves["crossbar.reply.bytes"] == 8192);
  CHECK(halves["tma.multicast.bytes"] == 8192);
}

TEST_CASE("clusters of one GPC share their plain reads of a tile, but not their multicasts") {
  const auto read_bytes = [](std::string_view load) {
    const Overrides one_gpc{{"sm.count", "4"}, {"crossbar.clusters", "1"}, {"l2.partitions", "1"}};
    return 32 * hopper_metrics(shared_tile(4, load), one_gpc)["l2.read.sectors"];
  };
  CHECK(read_bytes(kWholeTile) == 8192);
  CHECK(read_bytes(kHalfTileToBoth) == 2 * 8192);
}

TEST_CASE("another block's shared memory is a network's latency and bandwidth away") {
  const std::string both = "kernel k grid 2 cluster 2 block 32";
  const std::string each_other = "load shared 0 stride 0 peer 1-rank dependent";
  CHECK(cycles_a_repeat(both, each_other, {{"cluster.latency", "200"}}) -
            cycles_a_repeat(both, each_other, {{"cluster.latency", "100"}}) ==
        200);
  CHECK(cycles_a_repeat(both, "load shared 0 stride 0 peer rank dependent") < 40);

  const std::string flood = "store shared 16*lane bytes 16 peer 1-rank";
  CHECK(cycles_a_repeat(both, flood, {{"cluster.bandwidth", "8B/cycle"}}) ==
        Approx(512.0 / 8).epsilon(0.02));
  CHECK(run_text(both + "\n" + flood + " repeat 2000").kernels.at(0).bottleneck.value().name ==
        "network between SMs");
}

TEST_CASE("a cluster barrier waits for the slowest block, and not for one that has ended") {
  const std::string head = "kernel k grid 2 cluster 2 block 64\nblock 0\ncompute 1000 dependent\n";
  const std::string tail = "block 1\ncompute 1000 dependent\n";
  CHECK(hopper_cycles(head + "block all\ncluster.sync\n" + tail) - hopper_cycles(head + tail) ==
        Approx(4000).epsilon(0.05));
  CHECK(hopper_metrics(head + "block 1\ncluster.sync\ncluster.sync\n")["stall.cluster_barrier"] >
        40);
  CHECK(hopper_metrics("kernel k grid 2 cluster 2 block 32\nblock 1\ncluster.sync")["blocks"] == 1);
}

TEST_CASE("as many clusters are resident as on an H100") {
  const auto [size, resident] =
      GENERATE(table<unsigned, unsigned>({{2, 66}, {3, 39}, {4, 30}, {8, 15}, {16, 7}}));
  const KernelResult result =
      run_text(fmt::format("kernel k grid {} cluster {} block 32 shared 200KiB\ncompute 2000",
                           100 * size, size),
               {{"sm.count", "132"}}, {.blocks = true})
          .kernels.at(0);
  std::set<std::uint32_t> first_wave;
  for (const BlockSpan& block : result.blocks) {
    if (block.first_cycle < 1000) {
      first_wave.insert(block.sm);
    }
  }
  CHECK(first_wave.size() == size * resident);
  CHECK(result.metrics["clusters"] == 100);
}

TEST_CASE("a cluster that no GPC has room for is refused") {
  CHECK(error_of("kernel big grid 4 cluster 4 block 32 shared 200KiB\ncompute") ==
        "a cluster of kernel 'big' cannot fit in a GPC: it has 4 blocks, and the largest GPC has 2 "
        "SMs with room for 1 on each");
}

TEST_CASE("a wait that can never end names the barrier, the warp and what is missing") {
  CHECK(error_of(R"(kernel short grid 2 block 64
warp 0
mbarrier.init 0x40 count 1
mbarrier.arrive 0x40 expect 4096
tma.load 0x100000 bytes 1024 to 1024 mbarrier 0x40
warp all
barrier
warp 1
mbarrier.wait 0x40 phase 0
)") == "kernel 'short': every live warp of block (0,0,0) waits for something that can never happen"
       "\n  warp 1 at PC 0x0040 waits at the mbarrier at shared address 0x40: its phase 0 lacks "
       "3,072 bytes");

  const auto [lines, cause] = GENERATE(table<std::string, std::string>({
      {"mbarrier.wait 8 phase 0", "it has not been initialised"},
      {"mbarrier.init 8 count 3\nmbarrier.arrive 8\nmbarrier.wait 8 phase 0",
       "lacks 2 of 3 arrivals"},
      {"mbarrier.init 8 count 1\nmbarrier.expect 8 bytes -16\nmbarrier.arrive 8\n"
       "mbarrier.wait 8 phase 0",
       "has had 16 bytes more than it expects"},
      {"setmaxnreg 200", "waits for 200 registers a thread, and can have only 32"},
  }));
  CHECK(error_of("kernel k block 32\n" + lines).find(cause) != std::string::npos);
}

TEST_CASE("of a cluster that is stuck, the block at fault is named") {
  const std::string error = error_of(R"(kernel k grid 2 cluster 2 block 32
block 1
mbarrier.wait 8 phase 0
block all
cluster.sync
)");
  CHECK(error.find("block (1,0,0)") != std::string::npos);
}

TEST_CASE("warps that arrive at a barrier and exit do not open it early for the others") {
  const Metrics metrics = hopper_metrics(R"(kernel k block 256
warp 4-7
barrier 2 threads 256 arrive
warp 3
compute 1000 dependent
warp 0-3
barrier 2 threads 256
)");
  CHECK(metrics["stall.barrier"] * metrics["warp_cycles"] / 100 == Approx(3 * 4000).epsilon(0.05));
}

TEST_CASE("fences that come during a flush share the next one") {
  const Overrides fence{
      {"sm.fence_latency", "600"}, {"sm.fence_tail", "100"}, {"sm.fence_window", "0"}};
  CHECK(cycles_a_repeat("kernel k block 32", "fence", fence) == Approx(600).margin(3));
  CHECK(cycles_a_repeat("kernel k block 256", "barrier\ncompute 2\nfence", fence) ==
        Approx(1030).margin(20));
  CHECK(cycles_a_repeat("kernel k block 256", "barrier\ncompute 2\nfence", {fence[0], fence[1]}) ==
        Approx(630).margin(20));
}

TEST_CASE("a bulk copy faults managed pages in") {
  const Simulated run = run_text(
      "allocate 0x100000 1MiB managed\nkernel k block 32\ntma.store 0x100000 bytes 128KiB from 0");
  CHECK(run.program.time_us > 40);
}
