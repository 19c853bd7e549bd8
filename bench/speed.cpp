#include <fmt/core.h>

#include "benchmarks.hpp"
#include "cost.hpp"
#include "gpusim/simulate.hpp"
#include "sm/pattern_cache.hpp"
#include "support/kernel_builder.hpp"
#include "trace/kernel_walk.hpp"
#include "trace/trace_file.hpp"

namespace gpusim::bench {
namespace {

/// What any simulator must do at the least: read each instruction and apply the access rules.
void decode_and_coalesce(const KernelReader& kernel) {
  PatternCache patterns(Banks{kWarpSize});
  for (ExecutionCursor execution(kernel); !execution.done(); execution.advance()) {
    const Instruction& instruction = kernel.code().instructions[execution->instruction];
    for (const LaneAddresses& addresses : execution->address_sets) {
      if (instruction.space == Space::Shared) {
        patterns.shared(addresses, instruction.bytes, BankAccess::Load);
      } else {
        patterns.global(addresses, instruction.bytes);
      }
    }
  }
}

/// Prints a row, and returns the warp instructions simulated in a CPU second.
double measure(const std::string& name, const Trace& trace, unsigned threads) {
  const Config config = Config::load("h100");
  double instructions = 0;
  double sectors = 0;
  const Cost cost = cost_of([&] {
    simulate(trace, config, {.caches = Caches::Cold, .threads = threads},
             [&](const KernelResult& result) {
               instructions += result.metrics["instructions"];
               for (const InstructionResult& instruction : result.instructions) {
                 sectors += instruction.metrics["sectors"];
               }
             });
  });
  const Cost floor = cost_of([&trace] {
    for (std::size_t kernel = 0; kernel < trace.kernels().size(); ++kernel) {
      decode_and_coalesce(trace.file().open_kernel(kernel));
    }
  });
  fmt::print("{:<26}{:>13.0f}{:>8.2f}{:>8.2f}{:>9.3f}{:>12.2f}{:>13.2f}{:>10.0f}\n", name,
             instructions, cost.cpu_seconds, cost.wall_seconds, floor.cpu_seconds,
             instructions / cost.cpu_seconds / 1e6, sectors / cost.cpu_seconds / 1e6,
             cost.peak_mebibytes);
  return instructions / cost.cpu_seconds;
}

}  // namespace

void measure_speed(const Paths& traces, unsigned threads) {
  fmt::print("{:<26}{:>13}{:>8}{:>8}{:>9}{:>12}{:>13}{:>10}\n", "Trace", "Instructions", "CPU s",
             "Wall s", "Floor s", "M instr./s", "M sectors/s", "Peak MiB");
  if (traces.empty()) {
    measure("vector add, 64 MiB", test::make_trace(test::vector_add(64 << 20)), threads);
    return;
  }
  GeometricMean rate;
  for (const std::filesystem::path& path : traces) {
    rate.add(measure(path.stem(), Trace::open(path), threads));
  }
  fmt::print("Geometric mean: {:.2f} million warp instructions a CPU second\n", rate.value() / 1e6);
}

}  // namespace gpusim::bench
