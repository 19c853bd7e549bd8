#include <thread>

#include "device/simulate.hpp"
#include "gpusim/error.hpp"
#include "invariants.hpp"
#include "support/catch.hpp"
#include "support/configs.hpp"
#include "support/kernel_builder.hpp"

using namespace gpusim;
using namespace gpusim::test;

namespace {

/// Its first warp waits at a barrier that the second, waiting at another, never reaches.
KernelScript stuck_kernel(const std::string& name, unsigned steps_before) {
  std::vector code{op("FADD", {0}, {0}), op("BAR.SYNC"), op("BAR.SYNC")};
  code[2].barrier.number = 1;
  KernelInfo info = launch(1, 64);
  info.name = name;
  return {info, code, [=](WarpScript& warp) {
            for (unsigned step = 0; step < steps_before; ++step) {
              warp.run(0);
            }
            warp.run(1 + warp.warp());
          }};
}

/// A long kernel, and then more short ones than may pass it.
std::vector<KernelScript> long_and_short_kernels() {
  std::vector kernels{vector_add(1 << 20)};
  for (std::uint64_t index = 0; index < 30; ++index) {
    kernels.push_back(vector_add(1024 * (1 + index % 7)));
  }
  return kernels;
}

std::vector<KernelResult> run_cold(const Trace& trace, SimulationOptions options) {
  options.caches = Caches::Cold;
  return simulate(trace, h100_with({{"sm.count", "8"}}), options);
}

}  // namespace

TEST_CASE("kernels with cold caches give the same results side by side as in turn") {
  const Trace trace = make_trace(long_and_short_kernels());
  const bool replayed = GENERATE(false, true);
  const std::vector<KernelResult> in_turn = run_cold(trace, {.threads = 1, .replayed = replayed});
  REQUIRE(in_turn.size() == trace.kernels().size());
  for (const unsigned threads : {2, 7}) {
    const auto together = run_cold(trace, {.threads = threads, .replayed = replayed});
    CHECK(differences(together, in_turn).empty());
  }
}

TEST_CASE("kernels side by side report their progress on the calling thread, and it only grows") {
  const Trace trace = make_trace(long_and_short_kernels());
  const std::thread::id caller = std::this_thread::get_id();
  Progress last;
  run_cold(trace, {.threads = 3, .on_progress = [&](const Progress& now) {
                     REQUIRE(std::this_thread::get_id() == caller);
                     CHECK(now.instructions_done >= last.instructions_done);
                     last = now;
                   }});
  CHECK(last.instructions_done == last.instructions_total);
}

TEST_CASE("of kernels side by side, the first to fail in the trace's order is reported") {
  const Trace trace = make_trace({vector_add(4096), stuck_kernel("slow_to_fail", 100'000),
                                  stuck_kernel("quick_to_fail", 0), vector_add(4096)});
  const unsigned threads = GENERATE(1U, 2U, 4U);
  std::size_t results = 0;
  std::string message;
  try {
    simulate(trace, Config::load("h100"), {.caches = Caches::Cold, .threads = threads},
             [&](const KernelResult&) { ++results; });
  } catch (const InputError& error) {
    message = error.what();
  }
  CHECK(results == 1);
  CHECK(message.find("slow_to_fail") != std::string::npos);
}
