#include "hopper/tma.cuh"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace probes {
namespace {

constexpr unsigned kMostRank = 5;
constexpr cuuint32_t kEveryElement[kMostRank] = {1, 1, 1, 1, 1};

/// Through the runtime, so that the program links and starts with no driver.
template <typename Function, typename... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  constexpr unsigned kFirstWithTensorMaps = 12000;
  void* function = nullptr;
  check(cudaGetDriverEntryPointByVersion(name, &function, kFirstWithTensorMaps, cudaEnableDefault));
  if (function == nullptr || reinterpret_cast<Function*>(function)(arguments...) != CUDA_SUCCESS) {
    throw std::runtime_error(std::string(name) + " failed");
  }
}

CUtensorMapSwizzle swizzle_mode(unsigned span) {
  return span == 128  ? CU_TENSOR_MAP_SWIZZLE_128B
         : span == 64 ? CU_TENSOR_MAP_SWIZZLE_64B
         : span == 32 ? CU_TENSOR_MAP_SWIZZLE_32B
                      : CU_TENSOR_MAP_SWIZZLE_NONE;
}

}  // namespace

Tiling packed_tiling(unsigned bytes) {
  const unsigned row_bytes = std::min(bytes, kLineBytes);
  return {row_bytes, bytes / row_bytes};
}

Tensor::Tensor(const Buffer& buffer, unsigned rank, const Tiling& tiling)
    : bytes(tiling.bytes()),
      width(tiling.row_bytes / kElementBytes),
      height(rank == 2 ? tiling.rows : 1),
      skew(tiling.skew / kElementBytes),
      first_row(tiling.rows_outside) {
  const cuuint64_t pitch = std::max(tiling.pitch, tiling.row_bytes);
  across_bits = __builtin_ctz(pitch / tiling.row_bytes);
  const cuuint64_t band = pitch * tiling.rows;
  const cuuint64_t strides[kMostRank - 1] = {pitch, band, band, band};
  const cuuint32_t box[kMostRank] = {width, tiling.rows, 1, 1, 1};
  cuuint64_t sizes[kMostRank] = {pitch / kElementBytes, tiling.rows, 1, 1, 1};
  sizes[rank - 1] = buffer.bytes() / strides[rank - 2];
  call_driver<decltype(cuTensorMapEncodeTiled)>(
      "cuTensorMapEncodeTiled", &map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, rank, buffer.data(), sizes,
      strides, box, kEveryElement, CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle_mode(tiling.swizzle),
      tiling.promotion, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
}

Im2colLoad::Im2colLoad(const Buffer& buffer, const Tiling& tiling) : bytes(tiling.bytes()) {
  constexpr unsigned kRank = 4;
  const unsigned channels = tiling.row_bytes / kElementBytes;
  const unsigned across = std::min(tiling.rows, 8U);
  const cuuint64_t sizes[kRank] = {channels, across, tiling.rows / across, buffer.bytes() / bytes};
  const cuuint64_t strides[kRank - 1] = {tiling.row_bytes, tiling.row_bytes * across, bytes};
  const int corner[kRank - 2] = {};
  call_driver<decltype(cuTensorMapEncodeIm2col)>(
      "cuTensorMapEncodeIm2col", &map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, kRank, buffer.data(),
      sizes, strides, corner, corner, channels, tiling.rows, kEveryElement,
      CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle_mode(tiling.swizzle), tiling.promotion,
      CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
}

}  // namespace probes
