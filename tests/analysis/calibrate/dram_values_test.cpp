#include <fmt/core.h>

#include "analysis/calibrate/calibrating.hpp"
#include "calibrate/draft.hpp"
#include "calibrate/fitting.hpp"
#include "config/key.hpp"

namespace gpusim {
namespace {

const std::string kSmallHopper = R"(probe,parameters,value,unit
device.memory,name=Small,25000000000,bytes
device.compute_major,,9,version
device.compute_minor,,0,version
device.sms,,14,count
device.sm_clock,,2000000,kHz
device.memory_clock,,2400000,kHz
device.l2_size,,2097152,bytes
)";

TEST_CASE("DRAM's rows give its organisation and timings") {
  const Calibration calibration = calibrate_from(kSmallHopper + R"(device.memory_bus,,2048,bits
dram.banks,,2010,banks
dram.row,,2048,bytes
dram.run_in_row,,512,bytes
dram.conflict_delay,,100,cycles
dram.refresh_period,,7800,cycles
dram.refresh_delay,,400,cycles
)");
  CHECK(labelled(calibration, "dram.pseudo_channels") == "2 published");
  CHECK(labelled(calibration, "dram.banks") == "64 measured");
  CHECK(labelled(calibration, "dram.bank_groups") == "16 estimated");
  CHECK(labelled(calibration, "dram.row_size") == "2KiB measured");
  CHECK(labelled(calibration, "dram.row_interleave") == "512B measured");
  CHECK(labelled(calibration, "dram.timing.activate_to_precharge") == "34ns measured");
  CHECK(labelled(calibration, "dram.timing.refresh_interval") == "3900ns measured");
  CHECK(labelled(calibration, "dram.timing.refresh") == "200ns measured");
}

TEST_CASE("The rates of a simulated GPU's DRAM give back its limits") {
  Config base = Config::load("h100");
  base.set("sm.count", "14");
  base.set("l2.size", "2MiB");
  base.set("l2.slices", "8");
  base.set("dram.channels", "8");
  Config gpu = base;
  gpu.set("dram.timing.refresh_stall", "12ns");
  gpu.set("dram.timing.four_activates", "11ns");
  gpu.set("dram.write_rows", "20");

  // The accesses that end in a cycle. A block makes 1,024.
  const auto rate = [&](const std::string& access) {
    return 1024 / each_step("kernel k grid {0} block 1024\nlet n = gid/2*0x2c1b3d % 4MiB\n" +
                                access + " bytes 16 cache bypass",
                            256)(gpu);
  };
  const std::string random = " 256*((n ^ n >> 11)*0x3779b1 % 4MiB) + gid%2*16";
  const ScratchFolder folder;
  const ProbeRows rows(
      folder.write("rows.csv", fmt::format("{}\ndram.read,,{},bytes/cycle\n"
                                           "dram.random_read,run=32,{},runs/cycle\n"
                                           "dram.random_write,run=32,{},runs/cycle\n",
                                           ProbeRows::kHeader, 16 * rate("load 16*gid"),
                                           rate("load" + random) / 2, rate("store" + random) / 2)));
  Draft draft(rows, base);
  derive_dram_values(draft);
  CHECK(draft["dram.timing.refresh_stall"] == Approx(12 * kNanosecond).epsilon(0.1));
  CHECK(draft["dram.timing.four_activates"] == Approx(11 * kNanosecond).epsilon(0.05));
  CHECK(draft["dram.write_rows"] == Approx(20).margin(2));
}

}  // namespace
}  // namespace gpusim
