// What must hold for every program on every GPU.
#include "device/simulate.hpp"
#include "model/device/invariants.hpp"
#include "support/random_cases.hpp"
#include "trace/trace_file.hpp"

using namespace gpusim;
using namespace gpusim::test;

namespace {

struct Run {
  std::vector<KernelResult> kernels;
  ProgramResult program;
};

Run run_program(const Trace& trace, const Config& config, const HostOptions& host = {}) {
  Run run;
  run.program = simulate(trace, config.gpu(), {.timeline = true}, host,
                         [&](KernelResult result) { run.kernels.push_back(std::move(result)); });
  return run;
}

std::vector<std::tuple<double, double, std::uint64_t, std::uint64_t>> figures_of(const Run& run) {
  std::vector<std::tuple<double, double, std::uint64_t, std::uint64_t>> figures;
  for (const ProgramStep& step : run.program.steps) {
    figures.emplace_back(step.start_us, step.time_us, step.dram_read_bytes, step.dram_write_bytes);
  }
  return figures;
}

/// From the trace and the SMs' side of the L2, and so apart from the L2's own account.
double bytes_written_by(const Trace& trace, const Run& run) {
  double sectors =
      sum_of(run.kernels, "l2.write.sectors") + sum_of(run.kernels, "l2.atomic.sectors");
  for (const Event& event : trace.file().events()) {
    if (is_transfer(event) && event.direction != CopyDirection::DeviceToHost && event.bytes > 0) {
      const std::uint64_t touched = (event.address + event.bytes - 1) / 32 - event.address / 32 + 1;
      sectors += static_cast<double>(touched);
    }
  }
  return 32 * sectors;
}

}  // namespace

TEST_CASE("a program gives the same results ticked, in short windows and on several threads") {
  const std::uint32_t seed = GENERATE(range(0U, seed_count() / 3));
  CAPTURE(seed);
  const Trace trace = random_program(seed);
  const Config config = random_config(seed);
  const Run ticked = run_program(trace, config, {.stepping = Stepping::EveryCycle});
  for (const HostOptions& host :
       {HostOptions{}, {.threads = 3 + seed % 2 * 4, .longest_window = 2500}}) {
    const Run run = run_program(trace, config, host);
    CHECK(differences(run.kernels, ticked.kernels).empty());
    CHECK(figures_of(run) == figures_of(ticked));
  }
}

TEST_CASE("every count of a program stays with its launch, and every byte written is somewhere") {
  const std::uint32_t seed = GENERATE(range(0U, seed_count()));
  CAPTURE(seed);
  const Trace trace = random_program(seed);
  const Config config = random_config(seed);
  const Run run = run_program(trace, config);
  REQUIRE(run.kernels.size() == trace.kernels().size());
  for (std::size_t index = 0; index < run.kernels.size(); ++index) {
    CHECK(run.kernels[index].kernel.number == trace.kernels()[index].number);
    check_conservation(run.kernels[index]);
  }
  check_prefetches(run.kernels);
  // A write-back counts for the kernel that evicts the line, which may not be the one that wrote
  // it.
  CHECK(sum_of(run.kernels, "l1.write_back.sectors") <=
        sum_of(run.kernels, "l1.kept_store.sectors"));

  const WrittenBytes written = run.program.written.value();
  CHECK(written.total == written.to_dram + written.overwritten + written.still_dirty);
  CHECK(written.still_dirty <= config.gpu().l2.size);
  if (!config.gpu().l2.perfect) {
    CHECK(static_cast<double>(written.total) == bytes_written_by(trace, run));
  }
}

TEST_CASE("no program moves data faster than DRAM or the host's link can") {
  const std::uint32_t seed = 2 * GENERATE(range(0U, seed_count() / 2));
  CAPTURE(seed);
  const GpuConfig gpu = random_config(seed).gpu();
  const ProgramResult program = run_program(random_program(seed), random_config(seed)).program;
  double dram_bytes = 0;
  for (const ProgramStep& step : program.steps) {
    dram_bytes += static_cast<double>(step.dram_read_bytes + step.dram_write_bytes);
  }
  CHECK(dram_bytes / program.time_us * 1e6 <= static_cast<double>(peak_bytes_per_second(gpu.dram)));

  const auto within = [](double rate, std::uint64_t peak) {
    return rate <= static_cast<double>(peak) * (1 + 1e-9);
  };
  for (const LinkSample& sample : program.link) {
    CHECK(within(sample.to_device, gpu.copy.to_device.bandwidth));
    CHECK(within(sample.to_host, gpu.copy.to_host.bandwidth));
    CHECK((sample.to_device == 0 || sample.to_host == 0 ||
           within(sample.to_device + sample.to_host, gpu.copy.duplex_bandwidth)));
  }
}
