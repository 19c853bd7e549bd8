#include <numeric>

#include "device/reduce.cuh"
#include "harness/harness.hpp"

namespace suite {
namespace {

void run_tree(void (*kernel)(const int*, int*, int), int tiles, int blocks) {
  const int count = tiles * kLargestBlock;
  const std::vector<int> values = Random().integers(count, 1000);
  const DeviceArray in(values);
  const DeviceArray<int> sums(tiles);
  measure([&] { kernel<<<blocks, kLargestBlock>>>(in.data(), sums.data(), tiles); });

  std::vector<int> expected(tiles);
  for (int i = 0; i < count; ++i) {
    expected[i / kLargestBlock] += values[i];
  }
  expect_equal(sums.to_host(), expected);
}

void run_reduce_shuffle(int count, int blocks) {
  const std::vector<int> values = Random().integers(count, 64);
  const DeviceArray in(values);
  const DeviceArray total(std::vector<int>{0});
  measure([&] { reduce_shuffle<<<blocks, 256>>>(in.as<int4>(), total.data(), count / 4); });
  expect_equal(total.to_host(), {std::accumulate(values.begin(), values.end(), 0)});
}

}  // namespace

std::vector<Case> reduce_cases() {
  return {
      {"reduce_divergent", [] { run_tree(reduce_divergent, 144, 12); }},
      {"reduce_conflicting", [] { run_tree(reduce_conflicting, 144, 12); }},
      {"reduce_sequential", [] { run_tree(reduce_sequential, 144, 12); }},
      {"reduce_shuffle", [] { run_reduce_shuffle(24 * kMebi, 512); }},
      full_size("reduce_conflicting_full", [] { run_tree(reduce_conflicting, 2048, 2048); }),
      full_size("reduce_sequential_full", [] { run_tree(reduce_sequential, 3072, 3072); }),
      full_size("reduce_shuffle_full", [] { run_reduce_shuffle(60 * kMebi, 8192); }),
  };
}

}  // namespace suite
