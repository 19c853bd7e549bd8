#pragma once

// The host's side of tensor maps and clusters.

#include <cuda.h>
#include <cudaTypedefs.h>

#include <array>
#include <numeric>

#include "device/hopper/pipeline.cuh"
#include "harness/harness.hpp"

namespace suite {

struct Extent {
  int rows;
  int columns;
};

/// Describes a row-major matrix of ints or of bf16, which TMA moves a box at a time.
template <typename T>
CUtensorMap tensor_map(const DeviceArray<T>& array, int columns, Extent box,
                       CUtensorMapSwizzle swizzle = CU_TENSOR_MAP_SWIZZLE_NONE) {
  // Linking the driver would keep the program from listing its cases on a machine without one.
  void* encode = nullptr;
  check(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000,
                                         cudaEnableDefault));
  const cuuint64_t pitch = columns * sizeof(T);
  const std::array<cuuint64_t, 2> size = {static_cast<cuuint64_t>(columns), array.bytes() / pitch};
  const std::array<cuuint32_t, 2> box_size = {static_cast<cuuint32_t>(box.columns),
                                              static_cast<cuuint32_t>(box.rows)};
  const std::array<cuuint32_t, 2> steps = {1, 1};
  CUtensorMap map{};
  const CUresult status = reinterpret_cast<PFN_cuTensorMapEncodeTiled_v12000>(encode)(
      &map, sizeof(T) == 2 ? CU_TENSOR_MAP_DATA_TYPE_BFLOAT16 : CU_TENSOR_MAP_DATA_TYPE_INT32, 2,
      array.data(), size.data(), &pitch, box_size.data(), steps.data(),
      CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle, CU_TENSOR_MAP_L2_PROMOTION_NONE,
      CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  if (status != CUDA_SUCCESS) {
    throw std::runtime_error("cuTensorMapEncodeTiled gave error " + std::to_string(status));
  }
  return map;
}

struct Shape {
  dim3 grid;
  int threads;
  unsigned cluster = 1;  ///< Blocks along x.
  std::size_t shared_bytes = 0;
};

template <typename... Parameters, typename... Arguments>
void measure_clusters(void (*kernel)(Parameters...), Shape shape, Arguments... arguments) {
  if (shape.shared_bytes > 0) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(shape.shared_bytes)));
  }
  cudaLaunchAttribute attribute{cudaLaunchAttributeClusterDimension};
  attribute.val.clusterDim = {shape.cluster, 1, 1};
  const cudaLaunchConfig_t config{.gridDim = shape.grid,
                                  .blockDim = dim3(shape.threads),
                                  .dynamicSmemBytes = shape.shared_bytes,
                                  .attrs = &attribute,
                                  .numAttrs = shape.cluster > 1 ? 1U : 0U};
  measure([&] { check(cudaLaunchKernelEx(&config, kernel, arguments...)); });
}

template <int kStages, int kCluster, int kBands, int kTiles>
void run_sum_bands() {
  constexpr int kBandSize = kTileRows * kTileColumns * kTiles;
  const std::vector<int> values = Random().integers(kBands * kBandSize, 1000);
  std::vector<int> expected(kBands * kCluster);
  const DeviceArray matrix(values);
  const DeviceArray sums(expected);
  measure_clusters(sum_bands<kStages, kCluster>, {kBands * kCluster, kPipelineThreads, kCluster},
                   tensor_map(matrix, kTiles * kTileColumns, {kTileRows / kCluster, kTileColumns}),
                   sums.data(), kTiles);
  for (int block = 0; block < kBands * kCluster; ++block) {
    const auto band = values.begin() + block / kCluster * kBandSize;
    expected[block] = std::accumulate(band, band + kBandSize, 0);
  }
  expect_equal(sums.to_host(), expected);
}

}  // namespace suite
