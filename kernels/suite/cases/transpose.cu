#include "device/transpose.cuh"
#include "harness/harness.hpp"

namespace suite {
namespace {

void run_transpose(void (*kernel)(const float*, float*, int), int size) {
  const std::vector<float> values = Random().floats(size * size);
  const DeviceArray in(values);
  const DeviceArray<float> out(values.size());
  const dim3 grid(size / kTransposeTile, size / kTransposeTile);
  const dim3 block(kTransposeTile, kTransposeRows);
  measure([&] { kernel<<<grid, block>>>(in.data(), out.data(), size); });

  std::vector<float> expected(values.size());
  for (int y = 0; y < size; ++y) {
    for (int x = 0; x < size; ++x) {
      expected[x * size + y] = values[y * size + x];
    }
  }
  expect_equal(out.to_host(), expected);
}

}  // namespace

// All three have one size, so that their times can be compared.
std::vector<Case> transpose_cases() {
  constexpr int kSize = 2560;
  constexpr int kFullSize = 4096;
  return {
      {"transpose_naive", [] { run_transpose(transpose_naive, kSize); }},
      {"transpose_tiled", [] { run_transpose(transpose_tiled, kSize); }},
      {"transpose_padded", [] { run_transpose(transpose_padded, kSize); }},
      full_size("transpose_naive_full", [] { run_transpose(transpose_naive, kFullSize); }),
      full_size("transpose_tiled_full", [] { run_transpose(transpose_tiled, kFullSize); }),
      full_size("transpose_padded_full", [] { run_transpose(transpose_padded, kFullSize); }),
  };
}

}  // namespace suite
