#include <fmt/core.h>

#include "analysis/calibrate/calibrating.hpp"
#include "base/read_text.hpp"
#include "base/text.hpp"
#include "gpusim/simulate.hpp"

namespace gpusim {
namespace {

/// Only the driver's figures, so that the slow fits are left out.
const std::string kHopperGpu = R"(probe,parameters,value,unit
device.memory,name=Another_Hopper,85000000000,bytes
device.compute_major,,9,version
device.compute_minor,,0,version
device.sms,,114,count
device.sm_clock,,1755000,kHz
)";

/// What each of `steps` more takes. `text` has {0} for their number.
double cycles_per_step(const Config& config, const std::string& text, int steps) {
  const ScratchFolder folder;
  const auto cycles = [&](int count) {
    const Trace trace =
        Trace::open(folder.write("steps.txt", fmt::format(fmt::runtime(text), count)));
    return simulate(trace, config)[0].metrics["cycles"];
  };
  return (cycles(2 * steps) - cycles(steps)) / steps;
}

/// The value of the H100's row that starts with this probe and these parameters.
double shipped(const std::string& start) {
  static const std::string rows = read_text("kernels/probes/results/h100.csv");
  const std::size_t place = rows.find("\n" + start + ",");
  REQUIRE(place != std::string::npos);
  return std::stod(rows.substr(place + start.size() + 2));
}

TEST_CASE("Hopper's values follow from made-up rows") {
  const Calibration calibration = calibrate_from(kHopperGpu + R"(
device.gpc_sms,gpc=0,16,count
device.gpc_sms,gpc=1,2,count
device.gpc_sms,gpc=2,2,count
l2.timed_l1_hit,,35,cycles
tma.burst_issued,kind=2d bytes=8192 copies=16,400,cycles
tma.burst_issued,kind=2d bytes=8192 copies=24,1200,cycles
tma.load_by_shape,kind=2d row_bytes=32,15.9,bytes/cycle
tma.load_by_shape,kind=bulk row_bytes=128,63.2,bytes/cycle
tma.store_latency,kind=2d bytes=128,104,cycles
mbarrier.fence,fence=none after=nothing warps=1,2,cycles
mbarrier.interval,operation=wait lanes=32 warps=1,57,cycles
mbarrier.signal,to=warp,80,cycles
mbarrier.signal,to=block,180.4,cycles
wgmma.interval,input=bf16 n=256 a=shared swizzle=128 warpgroups=3,256.1,cycles
wgmma.interval,input=bf16 n=8 a=shared swizzle=128 warpgroups=3,36.2,cycles
tensor_clock.sustained,data=zeros after_us=1600,1667,MHz
clusters.resident,size=1 blocks_per_sm=16,456,clusters
dsmem.latency,size=2 rank=1,308,cycles
)");
  CHECK(labelled(calibration, "tma.queue") == "12 measured");
  CHECK(labelled(calibration, "tma.request_interval") == "2 measured");
  CHECK(labelled(calibration, "tma.bandwidth") == "64B/cycle measured");
  CHECK(labelled(calibration, "mbarrier.latency") == "50 measured");
  CHECK(labelled(calibration, "wgmma.interval") == "4 measured");
  CHECK(labelled(calibration, "wgmma.shared_bandwidth") == "64B/cycle measured");
  CHECK(labelled(calibration, "sm.tensor_clock.drop") == "0.05 measured");
  CHECK(labelled(calibration, "cluster.latency") == "100 measured");
  CHECK(labelled(calibration, "cluster.max_blocks") == "4 measured");
  CHECK(labelled(calibration, "cluster.lone_sms") == "4 measured");
  CHECK_THAT(join(calibration.warnings, "\n"), contains("there is no row wgmma.setmaxnreg"));

  // The fitted values make the simulator repeat their probes, less the timer and the addressing.
  CHECK(cycles_per_step(calibration.config,
                        "kernel k shared 1KiB\n"
                        "repeat {0}\ntma.store 0x100000 bytes 128 from 0\ncommit\nwait 0\nend",
                        32) == Approx(100).margin(2));
  CHECK(cycles_per_step(calibration.config,
                        "kernel k cluster 2 shared 1KiB\n"
                        "load shared 0 peer 1 lanes 0 repeat {0} dependent\ncluster.sync",
                        32) == Approx(300).margin(2));
}

TEST_CASE("Rows without Hopper's probes keep the H100's values, with no warning about them") {
  const Calibration calibration = calibrate_from(kHopperGpu);
  for (const std::string key : {"tma.latency", "wgmma.queue", "sm.tensor_clock.drop"}) {
    CHECK(labelled(calibration, key) == setting_of(Config::load("h100"), key).value + " estimated");
    CHECK_THAT(join(calibration.warnings, "\n"), !contains(key));
  }
}

TEST_CASE("The h100 preset repeats probes that none of its values was taken from") {
  const std::string tiles =
      "kernel k shared 64KiB\n"
      "map m 0x10000000 bytes 2 sizes 64,4096 box 64,256\n";
  const Config config = Config::load("h100");
  CHECK(cycles_per_step(config,
                        tiles + "mbarrier.init 32KiB count 1\n"
                                "repeat {0}\nmbarrier.arrive 32KiB expect 32KiB\n"
                                "tma.load m at 0, 256*(i % 8) to 0 mbarrier 32KiB\n"
                                "mbarrier.wait 32KiB phase i\nend",
                        8) ==
        Approx(shipped("tma.load_latency,kind=2d from=l2 bytes=32768")).epsilon(0.08));
  CHECK(cycles_per_step(config,
                        tiles + "repeat {0}\ntma.store m at 0,0 from 0\ncommit\nwait 0\nend", 8) ==
        Approx(shipped("tma.store_latency,kind=2d bytes=32768")).epsilon(0.02));
  for (const std::string columns : {"16", "32", "128"}) {
    CHECK(cycles_per_step(config,
                          "kernel k block 128 shared 64KiB\nwgmma m64n" + columns +
                              "k16 bf16 a 0 b 8KiB repeat {0}\nwgmma.commit\nwgmma.wait 0",
                          256) == Approx(shipped("wgmma.interval,input=bf16 n=" + columns +
                                                 " a=shared swizzle=128 warpgroups=1"))
                                      .epsilon(0.02));
  }
}

}  // namespace
}  // namespace gpusim
