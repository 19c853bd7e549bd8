#include <numeric>

#include "device/matrix.cuh"
#include "device/matrix_mma.cuh"
#include "harness/harness.hpp"

namespace suite {
namespace {

/// The product of two row-major matrices that meet along `depth`.
std::vector<float> multiply(const std::vector<float>& a, const std::vector<float>& b, int depth) {
  const int rows = static_cast<int>(a.size()) / depth;
  const int columns = static_cast<int>(b.size()) / depth;
  std::vector<float> c(rows * columns);
  for (int row = 0; row < rows; ++row) {
    for (int k = 0; k < depth; ++k) {
      const float factor = a[row * depth + k];
      for (int column = 0; column < columns; ++column) {
        c[row * columns + column] += factor * b[k * columns + column];
      }
    }
  }
  return c;
}

using Matmul = void (*)(const float*, const float*, float*, int, int);

/// `tile` is the part of the square result that one block computes.
void run_matmul(Matmul kernel, dim3 block, dim3 tile, int size, int depth) {
  Random random;
  const std::vector<float> left = random.floats(size * depth);
  const std::vector<float> right = random.floats(depth * size);
  const DeviceArray a(left);
  const DeviceArray b(right);
  const DeviceArray<float> c(size * size);
  const dim3 grid(size / tile.x, size / tile.y);
  measure([&] { kernel<<<grid, block>>>(a.data(), b.data(), c.data(), size, depth); });
  expect_close(c.to_host(), multiply(left, right, depth));
}

void run_matmul_naive(int size, int depth) {
  const dim3 block(32, 8);
  run_matmul(matmul_naive, block, block, size, depth);
}

void run_matmul_tiled(int size, int depth) {
  const dim3 block(kMatmulTile, kMatmulTile);
  run_matmul(matmul_tiled, block, block, size, depth);
}

void run_matmul_blocked(int size, int depth) {
  run_matmul(matmul_blocked, dim3(kPatchThreads, kPatchThreads), dim3(kBlockedTile, kBlockedTile),
             size, depth);
}

// Small whole numbers are exact in half precision, and so are their sums in single.
void run_matmul_mma(int size, int depth) {
  Random random;
  const std::vector<float> left = random.integers<float>(size * depth, 8);
  const std::vector<float> right = random.integers<float>(depth * size, 8);
  std::vector<__half> right_by_columns(right.size());
  for (int i = 0; i < depth * size; ++i) {
    right_by_columns[i % size * depth + i / size] = right[i];
  }
  const DeviceArray a(std::vector<__half>(left.begin(), left.end()));
  const DeviceArray b(right_by_columns);
  const DeviceArray<float> c(size * size);
  const dim3 grid(size / kMmaTile, size / kMmaTile);
  measure([&] { matmul_mma<<<grid, kMmaThreads>>>(a.data(), b.data(), c.data(), size, depth); });
  expect_equal(c.to_host(), multiply(left, right, depth));
}

void run_matvec(int rows, int columns) {
  Random random;
  const std::vector<float> left = random.integers<float>(rows * columns, 16);
  const std::vector<float> right = random.integers<float>(columns, 16);
  const DeviceArray matrix(left);
  const DeviceArray vector(right);
  const DeviceArray<float> out(rows);
  measure([&] {
    matvec<<<rows * kWarpSize / 256, 256>>>(matrix.as<float4>(), vector.as<float4>(), out.data(),
                                            columns / 4);
  });

  std::vector<float> expected(rows);
  for (int row = 0; row < rows; ++row) {
    expected[row] = std::inner_product(right.begin(), right.end(), &left[row * columns], 0.0F);
  }
  expect_equal(out.to_host(), expected);
}

}  // namespace

std::vector<Case> matrix_cases() {
  return {
      {"matmul_naive", [] { run_matmul_naive(128, 512); }},
      {"matmul_tiled", [] { run_matmul_tiled(128, 512); }},
      {"matmul_blocked", [] { run_matmul_blocked(128, 512); }},
      {"matmul_mma", [] { run_matmul_mma(512, 1536); }},
      {"matvec", [] { run_matvec(4096, 4096); }},
      full_size("matmul_naive_full", [] { run_matmul_naive(1024, 96); }),
      full_size("matmul_tiled_full", [] { run_matmul_tiled(1024, 128); }),
      full_size("matmul_blocked_full", [] { run_matmul_blocked(3072, 32); }),
      full_size("matmul_mma_full", [] { run_matmul_mma(3584, 128); }),
      full_size("matvec_full", [] { run_matvec(32768, 1536); }),
  };
}

}  // namespace suite
