#include "analysis/calibrate/calibrating.hpp"
#include "base/read_text.hpp"
#include "base/text.hpp"
#include "gpusim/simulate.hpp"
#include "support/catch.hpp"
#include "support/run_gpusim.hpp"

namespace gpusim {
namespace {

using enum Setting::Source;

/// Another architecture, with GDDR and an L2 in one piece. Only the driver's figures.
const std::string kOtherGpu = R"(probe,parameters,value,unit
device.memory,name=Some_Other_GPU,25000000000,bytes
device.compute_major,,8,version
device.compute_minor,,6,version
device.sms,,82,count
device.sm_clock,,1700000,kHz
device.memory_clock,,9751000,kHz
device.memory_bus,,384,bits
device.l2_size,,6291456,bytes
device.threads_per_sm,,1536,count
device.blocks_per_sm,,16,count
device.registers_per_sm,,65536,count
device.shared_per_sm,,102400,bytes
device.shared_reserved_per_block,,1024,bytes
l2.partitions,,1,count
)";

double cycles_per_load(const Config& config, const std::string& address) {
  const ScratchFolder folder;
  const auto cycles = [&](int loads) {
    const std::string chase =
        "load " + address + " lanes 0 cache bypass dependent repeat " + std::to_string(loads);
    return simulate(Trace::open(folder.write("chase.txt", chase)), config)[0].metrics["cycles"];
  };
  return (cycles(1500) - cycles(500)) / 1000;
}

/// Stand-ins for the programs that calibrating runs. They are found before any real ones.
class StandIns {
 public:
  StandIns() {
    folder_.write("rows", kOtherGpu + "empty_kernel.queued,,3000,cycles\n");
    add("probes", "cat rows");
    add("ncu", "echo '==ERROR== ERR_NVGPUCTRPERM - no permission'; exit 1");
  }

  void add(const std::string& name, const std::string& script) const {
    namespace fs = std::filesystem;
    fs::permissions(folder_.write("bin/" + name, "#!/bin/bash\n" + script + "\n"),
                    fs::perms::owner_all);
  }
  Outcome run(const std::string& command) const {
    return run_in(folder_, "unset GPUSIM_PROBES; PATH=$PWD/bin:$PATH\n" + command);
  }
  const ScratchFolder& folder() const { return folder_; }

 private:
  ScratchFolder folder_;
};

TEST_CASE("Another GPU gets the driver's figures, and estimates for what was not probed") {
  const Calibration calibration = calibrate_from(kOtherGpu);
  CHECK(calibration.gpu == "Some Other GPU");
  CHECK(labelled(calibration, "sm.architecture") == "86 published");
  CHECK(labelled(calibration, "sm.count") == "82 published");
  CHECK(labelled(calibration, "sm.max_warps") == "48 published");
  CHECK(labelled(calibration, "dram.channels") == "24 published");
  CHECK(labelled(calibration, "dram.bus_bandwidth") == "4B/cycle published");
  CHECK(labelled(calibration, "l2.partitions") == "1 measured");
  CHECK(labelled(calibration, "sm.tensor_clock.drop") == "0 estimated");
  CHECK(labelled(calibration, "sm.schedulers") == "4 estimated");
  CHECK(setting_of(calibration.config, "crossbar.multicast").source == Estimated);
  CHECK_THAT(join(calibration.warnings, "\n"),
             contains("l1.latency stays " + setting_of(Config::load("h100"), "l1.latency").value +
                      ", as an estimate: there is no row latency.l1"));
}

TEST_CASE("A clock that is off its nominal value is taken as measured") {
  const auto clock = [](const std::string& megahertz) {
    return labelled(calibrate_from(kOtherGpu + "device.measured_sm_clock,," + megahertz + ",MHz"),
                    "sm.clock");
  };
  CHECK(clock("1702.5") == "1700MHz published");
  CHECK(clock("1935.1") == "1935MHz measured");
}

TEST_CASE("Fitted latencies make the simulator repeat the probe") {
  const Calibration calibration = calibrate_from(kOtherGpu + R"(
latency.l1,stride=8 lanes=1,33.1,cycles
l2.timed_l1_hit,,38,cycles
l2.hit_latency_over_sms,percentile=50,205,cycles
l2.latency_mean,state=read_here home=near,215,cycles
l2.latency_mean,state=cold home=near,495,cycles
)");
  CHECK(labelled(calibration, "l1.latency") == "33 measured");
  CHECK(setting_of(calibration.config, "crossbar.latency").source == Fitted);
  CHECK(setting_of(calibration.config, "dram.latency").source == Fitted);
  CHECK(cycles_per_load(calibration.config, "0x100000 + 4224*(i % 256)") == Approx(200).margin(3));
  CHECK(cycles_per_load(calibration.config, "0x100000 + 4224*i") == Approx(480).margin(8));
}

/// Made-up rows of copies that take `microseconds` and then go at `rate` GB/s.
std::string copy_rows(const std::string& parameters, double microseconds, double rate) {
  std::string rows;
  for (const int bytes : {1 << 16, 1 << 22, 1 << 28}) {
    rows += "copies.time," + parameters + " bytes=" + std::to_string(bytes) + "," +
            std::to_string(microseconds + bytes / rate / 1e3) + ",us\n";
  }
  return rows;
}

TEST_CASE("The link's values are fitted to the times of copies, which the simulator then repeats") {
  // The DRAM's peak is 936 GB/s.
  const Calibration calibration = calibrate_from(
      kOtherGpu + "copies.engines,,5,count\n" + copy_rows("kind=to_device memory=pinned", 3, 25) +
      copy_rows("kind=to_host memory=pinned", 2.5, 26.3) +
      copy_rows("kind=to_device memory=pageable", 9, 11) +
      "copies.time,kind=to_host memory=pageable bytes=64,12,us\n" +
      copy_rows("kind=both_ways memory=pinned", 3, 20) + copy_rows("kind=on_device", 4, 421) +
      copy_rows("kind=memset", 5, 702) +
      "copies.round,steps=to_device bytes=50000,3.5,us\n"
      "copies.round,steps=to_device+kernel+to_host bytes=263000,40,us\n");
  CHECK(labelled(calibration, "copy.engines") == "2 published");
  CHECK(labelled(calibration, "copy.to_device.latency") == "3us measured");
  CHECK(labelled(calibration, "copy.to_device.bandwidth") == "25GB/s measured");
  CHECK(labelled(calibration, "copy.to_device.queued_latency") == "1500ns measured");
  CHECK(labelled(calibration, "copy.to_host.latency") == "2500ns measured");
  CHECK(labelled(calibration, "copy.to_host.bandwidth") == "26.3GB/s measured");
  CHECK(labelled(calibration, "copy.to_device.pageable_latency") == "9us measured");
  CHECK(labelled(calibration, "copy.to_device.pageable_bandwidth") == "11GB/s measured");
  CHECK(labelled(calibration, "copy.duplex_bandwidth") == "40.6GB/s measured");
  CHECK(labelled(calibration, "copy.on_device.latency") == "4us measured");
  CHECK(labelled(calibration, "copy.on_device.dram_share") == "0.9 measured");
  CHECK(labelled(calibration, "copy.memset.dram_share") == "0.75 measured");
  CHECK(setting_of(calibration.config, "copy.to_host.pageable_bandwidth").source == Estimated);
  CHECK_THAT(join(calibration.warnings, "\n"), contains("kind=to_host of a second size"));

  const ScratchFolder folder;
  const Trace both = Trace::open(folder.write(
      "both.txt", "copy h2d 0 256MiB pinned stream 1\ncopy d2h 0 256MiB pinned stream 2"));
  CHECK(simulate(both, calibration.config, {}, {}).time_us ==
        Approx(3 + (1 << 28) / 20e3).epsilon(0.002));

  const Trace round = Trace::open(folder.write(
      "round.txt",
      "copy h2d 0 263000 pinned\nkernel k\nexit\ncopy d2h 0 263000 pinned\ncopy h2d 0 4"));
  CHECK(simulate(round, calibration.config, {}, {}).steps.back().start_us ==
        Approx(40).margin(0.5));
}

TEST_CASE("A row that gives no usable value leaves an estimate and a warning") {
  const auto [row, key, cause] = GENERATE(table<std::string, std::string, std::string>({
      {"latency.shared,ways=1,-5,cycles", "shared.latency", "cannot be '-5'"},
      {"latency.shared,ways=1,nan,cycles", "shared.latency", "there is no row"},
      {"atomics.by_lines,lines=1,0,lanes/cycle", "l2.clock", "cannot be '0'"},
      {"l1.store_interval,distinct_lines=1,2,cycles\nl1.store_interval,distinct_lines=256,2,cycles",
       "l1.request_queue", "did not reach the limit"},
      {"arithmetic.ffma_interval,source_banks=2,1.02,cycles", "registers.read_ports",
       "the FP32 pipe hides them"},
      {"launch.interval,threads=1024,1e9,cycles", "launch.latency", "no value makes its probe"},
  }));
  const Calibration calibration = calibrate_from(kOtherGpu + row);
  const std::string kept = setting_of(Config::load("h100"), key).value;
  CHECK(labelled(calibration, key) == kept + " estimated");
  const std::string warnings = join(calibration.warnings, "\n") + "\n";
  const std::size_t start = warnings.find(key + " stays " + kept);
  REQUIRE(start != std::string::npos);
  CHECK_THAT(warnings.substr(start, warnings.find('\n', start) - start), contains(cause));
}

TEST_CASE("Rows that cannot be read are refused") {
  CHECK_THROWS_WITH(calibrate_from(""), contains("does not say which GPU was probed"));
  CHECK_THROWS_WITH(calibrate_from("probe,parameters,value,unit\ndevice.memory,,1,bytes"),
                    contains("there is no row device.memory name=NAME"));
  CHECK_THROWS_WITH(calibrate_from("ID,Name\n"), contains(":1: the probes' rows start with"));
  CHECK_THROWS_WITH(calibrate_from(kOtherGpu + "latency.l1,,3"), contains(":16: 'latency.l1,,3'"));
  CHECK_THROWS_WITH(calibrate_from(kOtherGpu + "latency.l1,,3l,cycles"),
                    contains(":16: the value '3l' is not a number"));
}

TEST_CASE("calibrate writes a config that runs, and rows that give it again") {
  const StandIns machine;
  const Outcome outcome =
      machine.run("GPUSIM_PROBES=bin/probes gpusim calibrate -o gpu.toml --keep-rows gpu.csv");
  REQUIRE(outcome.status == 0);
  CHECK_THAT(outcome.err, contains("may not read the GPU's counters"));
  CHECK_THAT(outcome.err, contains("launch.overhead is estimated"));
  const std::string config = machine.folder().read("gpu.toml");
  CHECK_THAT(config, contains("overhead = { estimated = "));
  CHECK(machine.run("gpusim calibrate --from gpu.csv -o -").out == config);
  CHECK(machine.run("echo load 0x1000 | gpusim run - --config gpu.toml").status == 0);
}

TEST_CASE("calibrate fits the launch overhead to Nsight Compute's median") {
  const StandIns machine;
  machine.add("ncu", R"(echo '"ID","Kernel Name","gpc__cycles_elapsed.max"'
echo '"","","cycle"'
for cycles in 9,000 5,200 5,100; do echo "\"$((id++))\",\"empty()\",\"$cycles\""; done)");
  REQUIRE(machine.run("GPUSIM_PROBES=bin/probes gpusim calibrate -o gpu.toml").status == 0);
  const Config config = Config::load(machine.folder().path() / "gpu.toml");
  CHECK(setting_of(config, "launch.overhead").source == Fitted);
  const Trace empty = Trace::open(
      machine.folder().write("empty.txt", "kernel k grid 82 block 128\nload constant 0x28\nexit"));
  CHECK(simulate(empty, config)[0].metrics["cycles"] == Approx(5200).margin(5));
}

TEST_CASE("calibrate measures the dirty lines that Nsight Compute's replays leave") {
  const StandIns machine;
  machine.add("ncu", R"([[ $* =~ replayed_by_profiler.*dram__bytes_write.sum ]] || exit 1
echo '"ID","Kernel Name","dram__bytes_write.sum"'
echo '"","","byte"'
for bytes in 900,000 1,230,000 5,000,000; do echo "\"$((id++))\",\"read()\",\"$bytes\""; done)");
  const Outcome outcome = machine.run("GPUSIM_PROBES=bin/probes gpusim calibrate -o -");
  CHECK_THAT(outcome.out, contains(R"(replay_dirty = { measured = "1200KiB" })"));
  CHECK_THAT(outcome.err, contains("did not measure empty_kernel.profiled"));
}

TEST_CASE("calibrate compiles the probes that suit the GPU, as they are in the repository") {
  const std::string capability = GENERATE("9.0", "8.9");
  const StandIns machine;
  machine.add("nvidia-smi", "echo compute_cap; echo " + capability);
  machine.add("nvcc", R"(words=$*
while (($#)); do
  case $1 in
    -o) cp bin/probes "$2" ;;
    -c) cp "$2" compiled/; echo "$words" >"compiled/${2##*/}.words" ;;
  esac
  shift
done)");
  REQUIRE(machine.run("mkdir compiled; gpusim calibrate -o gpu.toml").status == 0);
  const bool is_hopper = capability == "9.0";
  for (const auto& entry : std::filesystem::recursive_directory_iterator("kernels/probes")) {
    const std::string copy = "compiled" / entry.path().filename();
    const bool needs_hopper = entry.path().parent_path().filename() == "hopper";
    if (entry.path().extension() != ".cu" || (needs_hopper && !is_hopper)) {
      CHECK_FALSE(std::filesystem::exists(machine.folder().path() / copy));
    } else {
      CHECK(machine.folder().read(copy) == read_text(entry.path()));
      CHECK_THAT(machine.folder().read(copy + ".words"),
                 contains(needs_hopper ? "code=sm_90a" : "-arch=native"));
    }
  }
  CHECK(contains_ignoring_case(machine.folder().read("compiled/main.cu.words"),
                               "-DPROBES_HOPPER") == is_hopper);
}

TEST_CASE("calibrate goes on without Hopper's probes if the toolkit is too old for them") {
  const StandIns machine;
  machine.add("nvidia-smi", "echo 9.0");
  machine.add("nvcc",
              R"(if [[ $* =~ sm_90a|PROBES_HOPPER ]]; then echo 'error: no sm_90a'; exit 1; fi
while [[ $1 != -o ]]; do shift; done; cp bin/probes "$2")");
  const Outcome outcome = machine.run("gpusim calibrate -o gpu.toml");
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, contains("need CUDA 12.5, are left out"));
  CHECK_THAT(outcome.err, contains("error: no sm_90a"));
}

TEST_CASE("calibrate says what is missing, and writes nothing") {
  const auto [program, script, message] = GENERATE(table<std::string, std::string, std::string>({
      {"nvidia-smi", "echo No devices were found; exit 6", "no NVIDIA GPU to measure"},
      {"nvcc", "echo note; echo 'error: bad host compiler'; exit 1", "error: bad host compiler"},
      {"probes", "echo 'gpusim-probes: no GPU to measure'; exit 1", "the probes did not run"},
  }));
  const StandIns machine;
  machine.add("nvidia-smi", "echo GPU 0");
  machine.add("nvcc", R"(while [[ $1 != -o ]]; do shift; done; cp bin/probes "$2")");
  machine.add(program, script);
  const Outcome outcome = machine.run("gpusim calibrate -o gpu.toml");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, contains(message));
  CHECK_FALSE(std::filesystem::exists(machine.folder().path() / "gpu.toml"));
}

TEST_CASE("calibrate needs the toolkit, and goes on after a family of probes fails") {
  const StandIns machine;
  machine.add("nvidia-smi", "echo GPU 0");
  CHECK_THAT(
      machine.run("G=$(which gpusim); PATH=bin CUDA_HOME=none HOME=none $G calibrate -o x").err,
      contains("the probes need the CUDA toolkit"));
  machine.add("probes", "cat rows; echo 'gpusim-probes: dram: out of memory' >&2; exit 1");
  const Outcome outcome = machine.run("GPUSIM_PROBES=bin/probes gpusim calibrate -o gpu.toml");
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, contains("dram: out of memory"));
}

TEST_CASE("calibrate writes over none of its files") {
  const StandIns machine;
  const std::string options = GENERATE("--from rows -o rows", "--keep-rows ./rows -o rows",
                                       "--from rows --keep-rows other -o gpu.toml");
  CHECK(machine.run("GPUSIM_PROBES=bin/probes gpusim calibrate " + options).status == 2);
  CHECK_THAT(machine.folder().read("rows"), contains(kOtherGpu));
}

}  // namespace
}  // namespace gpusim
