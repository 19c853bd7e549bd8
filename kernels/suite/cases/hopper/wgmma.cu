#include "device/hopper/wgmma.cuh"
#include "launching.cuh"

namespace suite {
namespace {

using Exact = std::vector<std::int64_t>;

Exact times_vector(const std::vector<float>& matrix, const Exact& vector) {
  Exact product(matrix.size() / vector.size());
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    product[i / vector.size()] += static_cast<std::int64_t>(matrix[i]) * vector[i % vector.size()];
  }
  return product;
}

// Small whole numbers are exact in bf16, and so are their sums in single precision. Freivalds'
// check, c * x = a * (b * x), takes the CPU far less time than the product would.
template <int kSide, int kStages, int kCluster, int kRows, int kColumns, int kDepth>
void run_wgmma() {
  using Block = Product<kSide, kStages, kCluster>;
  Random random;
  const std::vector<float> left = random.integers<float>(kRows * kDepth, 8);
  const std::vector<float> right = random.integers<float>(kDepth * kColumns, 8);
  std::vector<__nv_bfloat16> right_by_columns(right.size());
  for (int i = 0; i < kDepth * kColumns; ++i) {
    right_by_columns[i % kColumns * kDepth + i / kColumns] = right[i];
  }
  const DeviceArray a(std::vector<__nv_bfloat16>(left.begin(), left.end()));
  const DeviceArray b(right_by_columns);
  const DeviceArray<float> c(kRows * kColumns);
  const dim3 grid(kRows / kSide, kColumns / kSide);
  measure_clusters(
      matmul_wgmma<Block>, {grid, Block::kThreads, kCluster, sizeof(Block)},
      tensor_map(a, kDepth, {kSide, kStageDepth}, CU_TENSOR_MAP_SWIZZLE_128B),
      tensor_map(b, kDepth, {kSide / kCluster, kStageDepth}, CU_TENSOR_MAP_SWIZZLE_128B), c.data(),
      kColumns, kDepth / kStageDepth);

  const std::vector<float> product = c.to_host();
  expect_equal(product, product);  // Only NaN, an element left unwritten, fails this.
  const Exact x = random.integers<std::int64_t>(kColumns, kMebi);
  expect_equal(times_vector(product, x), times_vector(left, times_vector(right, x)));
}

}  // namespace

std::vector<Case> wgmma_cases() {
  return {
      {"wgmma_tile_128", run_wgmma<128, 4, 1, 512, 1024, 3072>},
      {"wgmma_tile_64", run_wgmma<64, 3, 1, 256, 512, 6144>},
      {"wgmma_multicast", run_wgmma<128, 3, 2, 1024, 512, 3072>},
  };
}

}  // namespace suite
