#include <fmt/core.h>

#include "base/temporary_folder.hpp"
#include "benchmarks.hpp"
#include "cost.hpp"
#include "gpusim/simulate.hpp"
#include "support/kernel_builder.hpp"

namespace gpusim::bench {
namespace {

constexpr std::uint32_t kLoopLength = 100;

/// Each warp goes round a loop that loads a line which nobody has read, and works on it.
test::KernelScript streaming_loop(std::uint32_t blocks, std::uint32_t threads,
                                  std::uint64_t rounds) {
  constexpr Address kArray = 0x7f0000000000;
  std::vector code{test::op("LDG.E", {2}, {0})};
  while (code.size() < kLoopLength - 1) {
    const auto sum = static_cast<Register>(4 + code.size() % 8);
    code.push_back(test::op("FFMA", {sum}, {2, 3, sum}));
  }
  code.push_back(test::op("BRA"));
  const auto each_warp = [rounds](test::WarpScript& warp) {
    for (std::uint64_t round = 0; round < rounds; ++round) {
      warp.access(0, test::strided(kArray + (warp.number() * rounds + round) * 128, 4));
      warp.run(1, kLoopLength - 1);
    }
  };
  return {test::launch(blocks, threads), code, each_warp};
}

/// From opening the file to the last result, in a process of its own.
void measure_script(std::string_view name, const test::KernelScript& kernel,
                    std::size_t launches = 1) {
  const TemporaryFolder folder;
  const std::filesystem::path path = folder.path() / "scaling.gtrace";
  cost_apart([&] { test::make_trace(std::vector(launches, kernel)).save(path); });
  const Cost cost = typical_cost_apart([&path] {
    simulate(Trace::open(path, {.threads = 1}), Config::load("h100"), {.threads = 1},
             [](const KernelResult&) {});
  });
  const std::uint64_t instructions = Trace::open(path).kernels()[0].warp_instructions * launches;
  fmt::print("{:<26}{:>13}{:>9.3f}{:>9.3f}{:>10.0f}\n", name, instructions, cost.cpu_seconds,
             cost.wall_seconds, cost.peak_mebibytes);
}

}  // namespace

void measure_scaling() {
  fmt::print("{:<26}{:>13}{:>9}{:>9}{:>10}\n", "Trace", "Instructions", "CPU s", "Wall s",
             "Peak MiB");
  measure_script("one warp", streaming_loop(1, 32, 1));
  measure_script("20,000 such kernels", streaming_loop(1, 32, 1), 20'000);
  measure_script("one long warp", streaming_loop(1, 32, 200'000));
  measure_script("ten times as long", streaming_loop(1, 32, 2'000'000));
  measure_script("a large grid", streaming_loop(12'500, 256, 10));
  measure_script("ten times as large", streaming_loop(125'000, 256, 10));
}

}  // namespace gpusim::bench
