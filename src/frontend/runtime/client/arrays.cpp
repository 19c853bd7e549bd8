// CUDA arrays, and copies to and from them.
#include "arrays.hpp"

namespace gpusim::client {
namespace {

cudaError_t get_array_facts(const char* api, ArrayFacts& facts, cudaArray_const_t array) {
  return call(api, "array facts", out(&facts), array);
}

/// One end of a copy that runs on from the end of a row into the next.
struct RunEnd {
  Operand at;
  uint64_t row_bytes = ~uint64_t{0};  ///< A pointer's row has no end.

  bool is_array() const { return at.kind == Operand::Kind::Array; }

  cudaError_t measure(const char* api, uint64_t bytes) {
    ArrayFacts facts;
    if (!is_array()) {
      return cudaSuccess;
    }
    if (const cudaError_t error = get_array_facts(api, facts, (cudaArray_const_t)at.handle)) {
      return error;
    }
    const int32_t* bits = facts.format.bits;
    row_bytes = facts.extent.width * ((bits[0] + bits[1] + bits[2] + bits[3]) / 8);
    const uint64_t rows = facts.extent.height == 0 ? 1 : facts.extent.height;
    const bool fits = at.x < row_bytes && at.y < rows && bytes <= (rows - at.y) * row_bytes - at.x;
    return fits ? cudaSuccess : fail(api, cudaErrorInvalidValue);
  }

  void advance(uint64_t bytes) {
    at.y += (at.x + bytes) / row_bytes;
    at.x = (at.x + bytes) % row_bytes;
  }
};

uint64_t smaller(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

/// Whole rows go together, and parts of rows by themselves. With no stream, the host waits.
cudaError_t copy_run(const char* api, RunEnd to, RunEnd from, uint64_t bytes, cudaMemcpyKind kind,
                     const cudaStream_t* stream = nullptr) {
  cudaError_t error = to.measure(api, bytes);
  error = error != cudaSuccess ? error : from.measure(api, bytes);
  while (error == cudaSuccess && bytes > 0) {
    const uint64_t width =
        smaller(bytes, smaller(to.row_bytes - to.at.x, from.row_bytes - from.at.x));
    const bool is_whole =
        (!to.is_array() || to.row_bytes == width) && (!from.is_array() || from.row_bytes == width);
    const uint64_t rows = is_whole ? bytes / width : 1;
    to.at.pitch = from.at.pitch = width;
    const CopyRequest request = copy_request(to.at, from.at, {width, rows}, kind);
    error = stream == nullptr ? copy(api, request) : copy_async(api, request, *stream);
    to.advance(width * rows);
    from.advance(width * rows);
    bytes -= width * rows;
  }
  return error;
}

/// A mipmapped array if there is a number of levels.
template <typename Array>
cudaError_t allocate_array(const char* api, Array* array, const cudaChannelFormatDesc* format,
                           cudaExtent extent, unsigned flags, const unsigned* levels = nullptr) {
  if (array == nullptr || format == nullptr) {
    return fail(api, cudaErrorInvalidValue);
  }
  *array = nullptr;
  const ArrayFacts facts{
      channel_format(*format), {extent.width, extent.height, extent.depth}, flags};
  return levels == nullptr ? call(api, "allocate array", out(array), facts)
                           : call(api, "allocate mipmapped array", out(array), facts, *levels);
}

}  // namespace
}  // namespace gpusim::client

extern "C" {

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width,
                            size_t height, unsigned flags) {
  return allocate_array(__func__, array, format, {width, height, 0}, flags);
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format,
                              cudaExtent extent, unsigned flags) {
  return allocate_array(__func__, array, format, extent, flags);
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* array,
                                     const cudaChannelFormatDesc* format, cudaExtent extent,
                                     unsigned levels, unsigned flags) {
  return allocate_array(__func__, array, format, extent, flags, &levels);
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* level_array, cudaMipmappedArray_const_t array,
                                       unsigned level) {
  return call(__func__, "mipmap level", out(level_array), array, level);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return call(__func__, "free array", array, false);
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t array) {
  return call(__func__, "free array", array, true);
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags,
                             cudaArray_t array) {
  ArrayFacts facts{{}, {0, 0, 0}, 0};
  const cudaError_t error = get_array_facts(__func__, facts, array);
  if (format != nullptr) {
    *format = channel_descriptor(facts.format);
  }
  if (extent != nullptr) {
    *extent = {facts.extent.width, facts.extent.height, facts.extent.depth};
  }
  if (flags != nullptr) {
    *flags = facts.flags;
  }
  return error;
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  const CalledAs as(__func__);
  return format == nullptr
             ? fail(__func__, cudaErrorInvalidValue)
             : cudaArrayGetInfo(format, nullptr, nullptr, const_cast<cudaArray_t>(array));
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
  return copy(__func__, copy_request(array_operand(to, x, y), pointer_operand(from, pitch),
                                     {width, height}, kind));
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                     size_t pitch, size_t width, size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream) {
  return copy_async(
      __func__,
      copy_request(array_operand(to, x, y), pointer_operand(from, pitch), {width, height}, kind),
      stream);
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, cudaMemcpyKind kind) {
  return copy(__func__, copy_request(pointer_operand(to, pitch), array_operand(from, x, y),
                                     {width, height}, kind));
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height, cudaMemcpyKind kind,
                                       cudaStream_t stream) {
  return copy_async(
      __func__,
      copy_request(pointer_operand(to, pitch), array_operand(from, x, y), {width, height}, kind),
      stream);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                     cudaArray_const_t from, size_t from_x, size_t from_y,
                                     size_t width, size_t height, cudaMemcpyKind kind) {
  return copy(__func__, copy_request(array_operand(to, to_x, to_y),
                                     array_operand(from, from_x, from_y), {width, height}, kind));
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                              cudaMemcpyKind kind) {
  return copy_run(__func__, {array_operand(to, x, y)}, {pointer_operand(from)}, bytes, kind);
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                   size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_run(__func__, {array_operand(to, x, y)}, {pointer_operand(from)}, bytes, kind,
                  &stream);
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind) {
  return copy_run(__func__, {pointer_operand(to)}, {array_operand(from, x, y)}, bytes, kind);
}

cudaError_t cudaMemcpyFromArrayAsync(void* to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_run(__func__, {pointer_operand(to)}, {array_operand(from, x, y)}, bytes, kind,
                  &stream);
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
                                   size_t from_x, size_t from_y, size_t bytes,
                                   cudaMemcpyKind kind) {
  return copy_run(__func__, {array_operand(to, to_x, to_y)}, {array_operand(from, from_x, from_y)},
                  bytes, kind);
}

}  // extern "C"

GPUSIM_PER_THREAD(cudaMemcpy2DToArray, _ptds)
GPUSIM_PER_THREAD(cudaMemcpy2DFromArray, _ptds)
GPUSIM_PER_THREAD(cudaMemcpy2DArrayToArray, _ptds)
GPUSIM_PER_THREAD(cudaMemcpyToArray, _ptds)
GPUSIM_PER_THREAD(cudaMemcpyFromArray, _ptds)
GPUSIM_PER_THREAD(cudaMemcpyArrayToArray, _ptds)
GPUSIM_PER_THREAD(cudaMemcpy2DToArrayAsync, _ptsz)
GPUSIM_PER_THREAD(cudaMemcpy2DFromArrayAsync, _ptsz)
GPUSIM_PER_THREAD(cudaMemcpyToArrayAsync, _ptsz)
GPUSIM_PER_THREAD(cudaMemcpyFromArrayAsync, _ptsz)
