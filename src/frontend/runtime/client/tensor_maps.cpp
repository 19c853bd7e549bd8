// The driver API's tensor maps. The server checks and encodes them.
#include "driver.hpp"

#if GPUSIM_API_VERSION >= 12000
namespace {

/// A null array, or a rank that the server will refuse, leaves the field as it is.
template <typename To, size_t kSize, typename From>
bool take_array(To (&to)[kSize], const From* from, uint32_t count) {
  for (uint32_t each = 0; from != nullptr && count <= kSize && each < count; ++each) {
    to[each] = from[each];
  }
  return from != nullptr;
}

cudaError_t encode(const char* api, CUtensorMap* map, TensorMapRequest request,
                   const cuuint64_t* sizes, const cuuint64_t* strides,
                   const cuuint32_t* element_strides) {
  const bool is_whole = take_array(request.sizes, sizes, request.rank) &&
                        take_array(request.strides, strides, request.rank - 1) &&
                        take_array(request.element_strides, element_strides, request.rank);
  return is_whole ? call(api, "encode tensor map", out(map), request)
                  : fail(api, cudaErrorInvalidValue);
}

cudaError_t encode_tiled(const char* api, CUtensorMap* map, TensorMapRequest request,
                         const cuuint64_t* sizes, const cuuint64_t* strides, const cuuint32_t* box,
                         const cuuint32_t* element_strides) {
  return take_array(request.box, box, request.rank)
             ? encode(api, map, request, sizes, strides, element_strides)
             : fail(api, cudaErrorInvalidValue);
}

cudaError_t encode_im2col(const char* api, CUtensorMap* map, TensorMapRequest request,
                          const cuuint64_t* sizes, const cuuint64_t* strides, const int* lower,
                          const int* upper, const cuuint32_t* element_strides) {
  request.is_im2col = true;
  return take_array(request.lower_corner, lower, request.rank - 2) &&
                 take_array(request.upper_corner, upper, request.rank - 2)
             ? encode(api, map, request, sizes, strides, element_strides)
             : fail(api, cudaErrorInvalidValue);
}

/// The address is a map's first eight bytes.
CUresult replace_address(CUtensorMap* map, void* address) {
  if (map == nullptr || address == nullptr || address_of(address) % 16 != 0) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  memcpy(static_cast<void*>(map), static_cast<void*>(&address), sizeof address);
  return CUDA_SUCCESS;
}

}  // namespace

#define GPUSIM_TENSOR                                                         \
  CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank, void *address, \
      const cuuint64_t *sizes, const cuuint64_t *strides
#define GPUSIM_TILE                                                                                \
  const cuuint32_t *element_strides, CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle, \
      CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill

GPUSIM_DRIVER(Init, cuTensorMapEncodeTiled, (GPUSIM_TENSOR, const cuuint32_t* box, GPUSIM_TILE),
              encode_tiled(api, map,
                           {address_of(address), rank, type, interleave, swizzle, promotion, fill},
                           sizes, strides, box, element_strides))
GPUSIM_DRIVER(
    Init, cuTensorMapEncodeIm2col,
    (GPUSIM_TENSOR, const int* lower, const int* upper, cuuint32_t channels, cuuint32_t pixels,
     GPUSIM_TILE),
    encode_im2col(
        api, map,
        {address_of(address), rank, type, interleave, swizzle, promotion, fill, {channels, pixels}},
        sizes, strides, lower, upper, element_strides))
GPUSIM_DRIVER(Init, cuTensorMapReplaceAddress, (CUtensorMap * map, void* address),
              replace_address(map, address))
#endif
