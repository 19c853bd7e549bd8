// Skipping waves and loops within one launch.
#include "model/device/invariants.hpp"
#include "model/sampling/both_ways.hpp"

using namespace gpusim;
using namespace gpusim::test;

namespace {

const char* const kTriad = R"(
allocate 0x10000000 16MiB
allocate 0x30000000 16MiB
kernel triad grid 16384 block 256
load 0x10000000 + 4*gid
load 0x20000000 + 4*gid
compute
store 0x30000000 + 4*gid
)";

const char* const kTiles = R"(
kernel tiles grid 8 block 256 shared 4KiB
repeat 600 as tile
  load 0x10000000 + 4KiB*tile + 16*thread bytes 16
  store shared 16*thread bytes 16
  barrier
  repeat 8
    load shared 16*i stride 0 bytes 16
    compute 4
  end
  barrier
end
store 0x30000000 + 4*gid
)";

}  // namespace

TEST_CASE("regular kernels are cut short, and their time stays close") {
  const std::string script = GENERATE(as<std::string>(), kTriad, kTiles, R"(
kernel grid_stride grid 32 block 256
repeat 1000
  load 0x10000000 + 4*(gid + 8192*i)
  compute 2
end
)",
                                      R"(
kernel tensor grid 8 block 128
repeat 12000
  compute 8 tensor
end
)");
  CAPTURE(script);
  const BothWays runs(script);
  runs.check(0.03);
  CHECK(runs.sampling().method == Sampling::Method::Part);
  CHECK(runs.simulated_share() < 0.4);
}

TEST_CASE("a pipeline of mbarriers is cut short by whole rounds") {
  const unsigned stages = GENERATE(1, 3, 4);
  const unsigned cluster = GENERATE(1, 2);
  CAPTURE(stages, cluster);
  const BothWays runs(fmt::format(R"(
let stages = {}
kernel gemm grid 4 cluster {} block 256 shared stages*8KiB + 64
map a 0x10000000 bytes 2 sizes 65536,256 box 64,64 swizzle 128
let full = stages*8KiB
let empty = full + 8*stages
warp 0
repeat stages
  mbarrier.init full + 8*i count 1
  mbarrier.init empty + 8*i count 4
end
warp all
barrier
warp 0
repeat 1000 as k
  mbarrier.wait empty + 8*(k % stages) phase k/stages - 1
  mbarrier.arrive full + 8*(k % stages) expect 8KiB
  tma.load a at 64*k, 64*block to 8KiB*(k % stages) mbarrier full + 8*(k % stages)
end
warp 4-7
repeat 1000 as k
  mbarrier.wait full + 8*(k % stages) phase k/stages
  wgmma m64n8k16 bf16 a 8KiB*(k % stages) + 32*i b 32*i repeat 4
  wgmma.commit
  wgmma.wait 0
  mbarrier.arrive empty + 8*(k % stages)
end
)",
                                  stages, cluster));
  runs.check(0.03);
  CHECK(runs.simulated_share() < 0.4);
}

TEST_CASE("counts that need no timing have no interval, and the others do") {
  const BothWays runs(kTriad);
  const KernelResult& kernel = runs.sampled.kernels[0];
  for (const char* key :
       {"instructions", "blocks", "global.load.sectors", "occupancy.theoretical"}) {
    CHECK_FALSE(kernel.metrics.interval(key));
  }
  for (const char* key :
       {"cycles", "dram.read.bytes", "dram.write.bytes", "l1.miss_latency", "use.dram"}) {
    CAPTURE(key);
    const Interval interval = kernel.metrics.interval(key).value();
    CHECK(interval.low <= runs.exact.kernels[0].metrics[key]);
    CHECK(interval.high >= runs.exact.kernels[0].metrics[key]);
    CHECK(interval.high < 1.2 * interval.low);
  }
  CHECK(kernel.allocations.at(0).metrics["read.sectors"] == 512 * 1024);
  CHECK(kernel.allocations.at(0).metrics.interval("dram.read.bytes"));
  CHECK(kernel.instructions.at(0).metrics.interval("warp_cycles"));
}

TEST_CASE("a launch that is too short to skip anything is exact") {
  const BothWays runs("kernel small grid 8 block 256\nload 0x1000\n");
  CHECK(runs.sampling().method == Sampling::Method::Full);
  CHECK(runs.sampling().reason == "it has few waves and no long loops");
  CHECK(runs.sampled.kernels[0].metrics == runs.exact.kernels[0].metrics);
  CHECK_FALSE(runs.sampled.program.intervals);
}

TEST_CASE("irregular kernels are not taken for regular ones") {
  const std::string stream = "kernel k grid 16384 block 256\nload 0x10000000 + 4*gid\ncompute\n";
  const std::string triangle =
      "kernel k grid 2048 block 256\n" +
      repeated(16, "let n = {0}\nblock {0}00-{0}99\nload 0x10000000 + 4*gid + 4MiB*i repeat n+1\n");
  const std::string waves = "kernel k grid 16384 block 256\n";
  const std::string loop = "kernel k grid 32 block 256\nrepeat ";
  const std::vector<std::string> scripts{
      triangle,
      // Long blocks that end the kernel, at the grid's start, in its middle and at its end.
      stream + "block 3\nload 0x20000000 + 4*thread + 1KiB*i repeat 800 dependent\n",
      stream + "block 9000\nload 0x20000000 + 4*thread + 1KiB*i repeat 400 dependent\n",
      stream + "block 16380-16383\nload 0x20000000 + 4*gid + 1KiB*i repeat 200 dependent\n",
      // The same counts throughout, but only the first half hits.
      waves + "load 0x10000000 + 4*(gid % (8192 + block/8192 * 8MiB))\ncompute\n",
      // A loop that stops missing half way.
      loop + "1500\nload 0x10000000 + 4*gid + 32KiB*i*(1 - i/750)\ncompute\nend\n",
      // A second loop with other costs.
      loop + "500\nload 0x10000000 + 4*gid + 32KiB*i\ncompute\nend\ncompute 500 double\n"};
  for (const std::string& script : scripts) {
    CAPTURE(script);
    BothWays(script).check(0.03);
  }
}

TEST_CASE("the next launch finds in the L2 what skipped work would have left") {
  const std::string writer = GENERATE(
      as<std::string>(), "kernel waves grid 16384 block 256\nload 0x10000000 + 4*gid\ncompute\n",
      "kernel loops grid 32 block 256\nrepeat 512\nload 0x10000000 + 4*gid + "
      "32KiB*i\ncompute\nend\n");
  const BothWays runs(writer + R"(
kernel last_lines grid 128 block 256
load 0x10000000 + 16MiB - 128KiB + 4*gid
kernel first_lines grid 128 block 256
load 0x10000000 + 4*gid
)");
  REQUIRE(runs.sampling().method == Sampling::Method::Part);
  CHECK(runs.exact.kernels[1].metrics["dram.read.bytes"] < 16 * 1024);
  CHECK(runs.sampled.kernels[1].metrics["dram.read.bytes"] < 48 * 1024);
  CHECK(runs.sampled.kernels[2].metrics["dram.read.bytes"] == 128 * 1024);
}

TEST_CASE("a timeline and its blocks span the estimated time") {
  const KernelResult kernel =
      simulate(trace_of(kTriad), small_gpu(), {.timeline = true, .blocks = true, .sample = true})
          .at(0);
  std::uint64_t end = 0;
  std::uint64_t instructions = 0;
  for (const TimeSlice& slice : kernel.timeline) {
    CHECK(slice.first_cycle == end);
    end += slice.cycles;
    instructions += slice.instructions;
  }
  CHECK(static_cast<double>(end) == Approx(kernel.metrics["active_cycles"]).epsilon(0.01));
  CHECK(static_cast<double>(instructions) == Approx(kernel.metrics["instructions"]).epsilon(0.001));
  const BlockSpan last = std::ranges::max(kernel.blocks, {}, &BlockSpan::first_cycle);
  CHECK(static_cast<double>(last.first_cycle) ==
        Approx(kernel.metrics["active_cycles"]).epsilon(0.02));
}

TEST_CASE("a sampled run does not depend on the threads") {
  const Trace trace = trace_of(std::string(kTriad) + kTiles +
                               repeated(12, "kernel k grid 64 block 256\nload 0x100000\n"));
  const auto on = [&](unsigned threads) {
    return simulate(trace, small_gpu(), {.threads = threads, .sample = true});
  };
  CHECK(differences(on(1), on(7)).empty());
}
