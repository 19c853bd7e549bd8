// Runs programs that are written in the text format.
#pragma once

#include <algorithm>
#include <cmath>

#include "gpusim/simulate.hpp"
#include "support/configs.hpp"
#include "support/scratch_folder.hpp"

namespace gpusim::test {

/// To the GPU 90,000 pinned bytes take 100 us, and to the host 180,000 do.
inline Config round_config(const Overrides& overrides) {
  Overrides all = {{"sm.count", "2"},
                   {"copy.hand_over_latency", "0us"},
                   {"copy.to_device.latency", "10us"},
                   {"copy.to_device.queued_latency", "10us"},
                   {"copy.to_device.bandwidth", "1GB/s"},
                   {"copy.to_device.pageable_latency", "20us"},
                   {"copy.to_device.pageable_bandwidth", "0.5GB/s"},
                   {"copy.to_host.latency", "10us"},
                   {"copy.to_host.queued_latency", "10us"},
                   {"copy.to_host.bandwidth", "2GB/s"},
                   {"copy.to_host.pageable_latency", "30us"},
                   {"copy.to_host.pageable_bandwidth", "0.25GB/s"},
                   {"copy.duplex_bandwidth", "3GB/s"},
                   {"unified.page_size", "64KiB"},
                   {"unified.fault_latency", "40us"},
                   {"unified.fault_batch", "4"}};
  all.insert(all.end(), overrides.begin(), overrides.end());
  return h100_with(all);
}

struct Simulated {
  std::vector<KernelResult> kernels;
  ProgramResult program;

  std::vector<long> starts() const {
    std::vector<long> rounded;
    for (const ProgramStep& step : program.steps) {
      rounded.push_back(std::lround(step.start_us));
    }
    return rounded;
  }

  std::string notes() const {
    std::string text;
    for (const Note& note : program.notes) {
      text += note.text + "\n";
    }
    return text;
  }
};

inline Simulated run_text(const std::string& text, const Overrides& overrides = {},
                          SimulationOptions options = {}) {
  const ScratchFolder folder;
  Simulated run;
  options.threads = std::max(options.threads, 1U);
  run.program =
      simulate(Trace::open(folder.write("program.txt", text)), round_config(overrides), options,
               [&](KernelResult each) { run.kernels.push_back(std::move(each)); });
  return run;
}

}  // namespace gpusim::test
