#include "device/hopper/tma.cuh"
#include "launching.cuh"

namespace suite {
namespace {

constexpr int kBlocks = 132;
constexpr int kTiles = 32;
constexpr int kTileSize = kTileRows * kTileColumns;

void run_tma_copy() {
  constexpr int kColumns = kTiles * kTileColumns;
  constexpr Extent kBox = {kTileRows, kTileColumns};
  const std::vector<int> values = Random().integers(kBlocks * kTiles * kTileSize, kMebi);
  const DeviceArray in(values);
  const DeviceArray<int> out(values.size());
  const CUtensorMap from = tensor_map(in, kColumns, kBox);
  const CUtensorMap to = tensor_map(out, kColumns, kBox);
  measure([&] { tma_copy<<<kBlocks, 1>>>(from, to, kTiles); });
  expect_equal(out.to_host(), values);
}

void run_tma_reduce() {
  constexpr int kTotals = kBlocks / 4;
  const std::vector<int> values = Random().integers(kBlocks * kTiles * kTileSize, kMebi);
  std::vector<int> expected(kTotals * kTiles * kTileSize);
  const DeviceArray in(values);
  const DeviceArray out(expected);
  measure([&] { tma_reduce<<<kBlocks, 1>>>(in.as<Tile>(), out.as<Tile>(), kTiles, kTotals); });
  for (std::size_t i = 0; i < values.size(); ++i) {
    expected[i % expected.size()] += values[i];
  }
  expect_equal(out.to_host(), expected);
}

// Neither side is a multiple of the square.
void run_tma_transpose() {
  constexpr int kRows = 3000;
  constexpr int kColumns = 2000;
  constexpr Extent kBox = {kSquare, kSquare};
  const std::vector<int> values = Random().integers(kRows * kColumns, kMebi);
  const DeviceArray in(values);
  const DeviceArray<int> out(values.size());
  const CUtensorMap from = tensor_map(in, kColumns, kBox, CU_TENSOR_MAP_SWIZZLE_128B);
  const CUtensorMap to = tensor_map(out, kRows, kBox, CU_TENSOR_MAP_SWIZZLE_128B);
  const dim3 grid(blocks_for(kColumns, kSquare), blocks_for(kRows, kSquare));
  measure([&] { tma_transpose<<<grid, kTransposeThreads>>>(from, to); });
  std::vector<int> expected(values.size());
  for (int i = 0; i < kRows * kColumns; ++i) {
    expected[i % kColumns * kRows + i / kColumns] = values[i];
  }
  expect_equal(out.to_host(), expected);
}

}  // namespace

std::vector<Case> tma_cases() {
  return {
      {"tma_pipeline_1", run_sum_bands<1, 1, kBlocks, kTiles>},
      {"tma_pipeline_2", run_sum_bands<2, 1, kBlocks, kTiles>},
      {"tma_pipeline_4", run_sum_bands<4, 1, kBlocks, kTiles>},
      {"tma_copy", run_tma_copy},
      {"tma_reduce", run_tma_reduce},
      {"tma_transpose", run_tma_transpose},
  };
}

}  // namespace suite
