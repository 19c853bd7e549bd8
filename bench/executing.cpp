#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "base/text.hpp"
#include "benchmarks.hpp"
#include "cost.hpp"
#include "gpusim/emulate.hpp"

namespace gpusim::bench {
namespace {

std::vector<TraceRequest> launches() {
  const auto launch = [](const char* kernel, Dim3 grid, Dim3 block,
                         std::vector<std::string> arguments) {
    return TraceRequest{.source = GPUSIM_EXECUTED_KERNELS,
                        .kernel = kernel,
                        .grid = grid,
                        .block = block,
                        .arguments = std::move(arguments)};
  };
  const std::string vector = "float[16777216]=1";
  const std::string matrix = "float[512*512]=random";
  return {
      launch("triad", {65536}, {256}, {vector, vector, vector}),
      launch("naive_product", {16, 64}, {32, 8}, {matrix, matrix, matrix, "512"}),
      launch("tiled_product", {32, 32}, {16, 16}, {matrix, matrix, matrix, "512"}),
      launch("softmax", {32768}, {256}, {"float[8388608]=random"}),
      launch("collatz", {512}, {256}, {"unsigned[131072]"}),
      launch("histogram", {8192}, {256}, {"unsigned[256]", "uchar[33554432]=random(0,256)"}),
  };
}

/// In millions of warp instructions a CPU second, from the first block to the last. That includes
/// writing the trace, and neither compiling nor filling the buffers.
double rate_of(TraceRequest request, Code code, std::uint64_t& instructions) {
  std::clock_t first = 0;
  std::clock_t last = 0;
  request.code = code;
  request.threads = 1;
  request.on_progress = [&](std::uint64_t done, std::uint64_t blocks) {
    if (done == 1 || done == blocks) {
      (done == 1 ? first : last) = std::clock();
    }
  };
  instructions = trace_kernel(request).warp_instructions;
  const auto blocks = static_cast<double>(request.grid.volume());
  const double timed = static_cast<double>(instructions) * (blocks - 1) / blocks;
  return timed / (static_cast<double>(last - first) / CLOCKS_PER_SEC) / 1e6;
}

/// A run of a second is at the mercy of whatever else the host is doing.
double median_rate_of(const TraceRequest& request, Code code, std::uint64_t& instructions) {
  std::array<double, 3> rates{};
  std::ranges::generate(rates, [&] { return rate_of(request, code, instructions); });
  std::ranges::sort(rates);
  return rates[1];
}

}  // namespace

void measure_executing() {
  constexpr std::string_view kRow = "{:<16}{:>18}{:>12.1f}{:>12.1f}\n";
  fmt::print("{:<16}{:>18}{:>12}{:>12}\n", "kernel", "SASS instructions", "SASS, M/s", "PTX, M/s");
  GeometricMean sass_mean;
  GeometricMean ptx_mean;
  for (const TraceRequest& request : launches()) {
    std::uint64_t instructions = 0;
    const double ptx = median_rate_of(request, Code::Ptx, instructions);
    const double sass = median_rate_of(request, Code::Sass, instructions);
    fmt::print(kRow, request.kernel.value_or(""), with_thousands(instructions), sass, ptx);
    sass_mean.add(sass);
    ptx_mean.add(ptx);
  }
  fmt::print(kRow, "geometric mean", "", sass_mean.value(), ptx_mean.value());
}

}  // namespace gpusim::bench
