// Stream-ordered allocation, which came with CUDA 11.2.
#include "client.hpp"

#if CUDART_VERSION >= 11020
namespace {

/// The others are counts of bytes.
bool is_flag(cudaMemPoolAttr attribute) {
  return attribute < cudaMemPoolAttrReleaseThreshold;
}

}  // namespace

extern "C" {

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
  return call(__func__, "allocate async", out(pointer), bytes, 0, stream);
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return call(__func__, "allocate async", out(pointer), bytes, pool, stream);
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return call(__func__, "free async", pointer, stream);
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return call(__func__, "get pool", out(pool), device, true);
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return call(__func__, "get pool", out(pool), device, false);
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return call(__func__, "set pool", device, pool);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  if (properties == nullptr || properties->location.id != 0) {
    return fail(__func__, cudaErrorInvalidValue);
  }
  if (properties->location.type != cudaMemLocationTypeDevice ||
      properties->handleTypes != cudaMemHandleTypeNone) {
    return fail(__func__, cudaErrorNotSupported);
  }
  return call(__func__, "create pool", out(pool));
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return call(__func__, "destroy pool", pool);
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t kept_bytes) {
  return call(__func__, "trim pool", pool, kept_bytes);
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return call(__func__, "get pool attribute", pool, attribute,
              Range{address_of(value), is_flag(attribute) ? sizeof(int) : sizeof(uint64_t)});
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  if (value == nullptr) {
    return fail(__func__, cudaErrorInvalidValue);
  }
  return call(__func__, "set pool attribute", pool, attribute,
              is_flag(attribute) ? *static_cast<int*>(value) : *static_cast<uint64_t*>(value));
}

/// The only device always has access.
cudaError_t cudaMemPoolSetAccess(cudaMemPool_t /*pool*/, const cudaMemAccessDesc* accesses,
                                 size_t count) {
  for (size_t each = 0; each < count; ++each) {
    if (accesses[each].location.id != 0 ||
        accesses[each].flags != cudaMemAccessFlagsProtReadWrite) {
      return fail(__func__, cudaErrorInvalidDevice);
    }
  }
  return cudaSuccess;
}

cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags* flags, cudaMemPool_t /*pool*/,
                                 cudaMemLocation* location) {
  if (flags == nullptr || location == nullptr || location->id != 0) {
    return fail(__func__, cudaErrorInvalidValue);
  }
  *flags = location->type == cudaMemLocationTypeDevice ? cudaMemAccessFlagsProtReadWrite
                                                       : cudaMemAccessFlagsProtNone;
  return cudaSuccess;
}
}

GPUSIM_PER_THREAD(cudaMallocAsync, _ptsz)
GPUSIM_PER_THREAD(cudaMallocFromPoolAsync, _ptsz)
GPUSIM_PER_THREAD(cudaFreeAsync, _ptsz)
#endif
