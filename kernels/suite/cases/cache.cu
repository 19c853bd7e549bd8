#include <algorithm>
#include <numeric>

#include "device/cache.cuh"
#include "harness/harness.hpp"

namespace suite {
namespace {

constexpr int kKibi = 1024;
constexpr int kThreads = 512;

using Sweep = void (*)(const uint4*, unsigned*, int, int);

/// `readers` is how many times the grid reads each element in one pass. Sums wrap round.
void run_sweep(Sweep kernel, int blocks, int readers, int bytes, int passes) {
  const auto values = Random().integers<unsigned>(bytes / sizeof(unsigned), kMebi);
  const DeviceArray in(values);
  const DeviceArray<unsigned> sums(blocks * kThreads);
  const int count = bytes / sizeof(uint4);
  measure([&] { kernel<<<blocks, kThreads>>>(in.as<uint4>(), sums.data(), count, passes); });

  const std::vector<unsigned> parts = sums.to_host();
  const unsigned weight = readers * passes * (passes + 1) / 2;
  expect_equal<unsigned>({std::accumulate(parts.begin(), parts.end(), 0U)},
                         {weight * std::accumulate(values.begin(), values.end(), 0U)});
}

void run_l1_sweep(int bytes, int passes) {
  constexpr int kBlocks = 16;
  run_sweep(sweep_by_block, kBlocks, kBlocks, bytes, passes);
}

void run_l2_sweep(int bytes, int passes) {
  run_sweep(sweep_by_grid, 256, 1, bytes, passes);
}

void run_sweep_in_waves(int bytes, int passes) {
  const auto values = Random().integers<unsigned>(bytes / sizeof(unsigned), kMebi);
  const int tiles = bytes / sizeof(uint4) / (kThreads * kLoadsPerThread);
  const DeviceArray in(values);
  const DeviceArray sums{std::vector<unsigned>(tiles)};
  measure([&] { sweep_in_waves<<<dim3(tiles, passes), kThreads>>>(in.as<uint4>(), sums.data()); });

  std::vector<unsigned> expected(tiles);
  for (std::size_t i = 0; i < values.size(); ++i) {
    expected[i / (values.size() / tiles)] += passes * values[i];
  }
  expect_equal(sums.to_host(), expected);
}

/// The nodes of the list lie `spacing` bytes apart, in random order.
void run_chase(int nodes, int spacing, int hops) {
  const int stride = spacing / sizeof(int);
  const std::vector<int> order = Random().cycle(nodes);
  std::vector<int> links(nodes * stride);
  for (int node = 0; node < nodes; ++node) {
    links[node * stride] = order[node] * stride;
  }
  const DeviceArray next(links);
  const DeviceArray<int> last(1);
  measure([&] { chase_pointers<<<1, 1>>>(next.data(), last.data(), hops); });

  int node = 0;
  for (int hop = 0; hop < hops; ++hop) {
    node = links[node];
  }
  expect_equal(last.to_host(), {node});
}

void run_low_occupancy() {
  constexpr int kCount = 2 * kMebi;
  constexpr int kBlock = 128;
  constexpr int kSharedBytes = 48 * kKibi;
  std::vector<float> values = Random().floats(kCount);
  const DeviceArray in(values);
  const DeviceArray<float> out(kCount);
  measure(
      [&] { reverse_blocks<<<kCount / kBlock, kBlock, kSharedBytes>>>(in.data(), out.data()); });

  for (auto block = values.begin(); block != values.end(); block += kBlock) {
    std::reverse(block, block + kBlock);
  }
  expect_equal(out.to_host(), values);
}

}  // namespace

std::vector<Case> cache_cases() {
  return {
      {"l1_fits", [] { run_l1_sweep(128 * kKibi, 24); }},
      {"l1_overflows", [] { run_l1_sweep(384 * kKibi, 6); }},
      {"l2_fits", [] { run_l2_sweep(16 * kMebi, 8); }},
      {"l2_nearly_fits", [] { run_l2_sweep(34 * kMebi, 3); }},
      {"l2_overflows", [] { run_l2_sweep(72 * kMebi, 2); }},
      {"latency_l1", [] { run_chase(16, 128, 1001); }},
      {"latency_dram", [] { run_chase(4096, 4 * kKibi, 100); }},
      {"low_occupancy", run_low_occupancy},
      full_size("sweep_5_mib", [] { run_sweep_in_waves(5 * kMebi, 40); }),
      full_size("sweep_20_mib", [] { run_sweep_in_waves(20 * kMebi, 10); }),
      full_size("sweep_28_mib", [] { run_sweep_in_waves(28 * kMebi, 7); }),
      full_size("sweep_36_mib", [] { run_sweep_in_waves(36 * kMebi, 6); }),
      full_size("sweep_48_mib", [] { run_sweep_in_waves(48 * kMebi, 4); }),
      full_size("sweep_64_mib", [] { run_sweep_in_waves(64 * kMebi, 3); }),
  };
}

}  // namespace suite
