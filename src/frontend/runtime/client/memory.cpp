// Allocation, pinned and managed memory, and what a pointer is.
#include "client.hpp"

namespace {

#if CUDART_VERSION >= 12020 || defined(GPUSIM_STAND_INS)
int device_at(cudaMemLocation location) {
  return location.type == cudaMemLocationTypeDevice ? location.id : cudaCpuDeviceId;
}
#endif

/// Fails unless the pointer is to pinned memory.
cudaError_t pinned_facts(const char* api, const void* result, const void* pointer,
                         PointerFacts& facts) {
  if (const cudaError_t error = call(api, "pointer facts", out(&facts), pointer)) {
    return error;
  }
  return result != nullptr && facts.type == MemoryType::Host ? cudaSuccess
                                                             : fail(api, cudaErrorInvalidValue);
}

}  // namespace

extern "C" {

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return call(__func__, "allocate", out(pointer), bytes);
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return call(__func__, "allocate pitched", out(pointer), out(pitch), Extent{width, height});
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pitched, cudaExtent extent) {
  if (pitched == nullptr) {
    return fail(__func__, cudaErrorInvalidValue);
  }
  *pitched = {nullptr, 0, extent.width, extent.height};
  return call(__func__, "allocate pitched", out(&pitched->ptr), out(&pitched->pitch),
              Extent{extent.width, extent.height, extent.depth});
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  return call(__func__, "allocate managed", out(pointer), bytes, flags);
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return call(__func__, "allocate pinned", out(pointer), bytes, 0);
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return call(__func__, "allocate pinned", out(pointer), bytes, flags);
}

cudaError_t cudaFree(void* pointer) {
  return call(__func__, "free", pointer);
}

cudaError_t cudaFreeHost(void* pointer) {
  return call(__func__, "free pinned", pointer);
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return call(__func__, "register host", pointer, bytes, flags);
}

cudaError_t cudaHostUnregister(void* pointer) {
  return call(__func__, "unregister host", pointer);
}

cudaError_t cudaHostGetDevicePointer(void** device_pointer, void* pointer, unsigned flags) {
  PointerFacts facts{};
  const cudaError_t error =
      pinned_facts(__func__, flags == 0 ? device_pointer : nullptr, pointer, facts);
  if (error == cudaSuccess) {
    *device_pointer = reinterpret_cast<void*>(facts.device_pointer);
  }
  return error;
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
  PointerFacts facts{};
  const cudaError_t error = pinned_facts(__func__, flags, pointer, facts);
  if (error == cudaSuccess) {
    *flags = facts.flags | cudaHostAllocMapped;
  }
  return error;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  PointerFacts facts{};
  const cudaError_t error = attributes == nullptr
                                ? fail(__func__, cudaErrorInvalidValue)
                                : call(__func__, "pointer facts", out(&facts), pointer);
  if (error == cudaSuccess) {
    *attributes = {};
    attributes->type = static_cast<cudaMemoryType>(facts.type);
    attributes->device = facts.type == MemoryType::Unregistered ? cudaInvalidDeviceId : 0;
    attributes->devicePointer = reinterpret_cast<void*>(facts.device_pointer);
    attributes->hostPointer = reinterpret_cast<void*>(facts.host_pointer);
  }
  return error;
}

cudaError_t cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  return call(__func__, "memory info", out(free_bytes), out(total_bytes));
}

#if CUDART_VERSION >= 13000
cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, cudaMemLocation location,
                                 unsigned /*flags*/, cudaStream_t stream) {
  return call(__func__, "prefetch", pointer, bytes, device_at(location), stream);
}

cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice,
                          cudaMemLocation location) {
  return call(__func__, "advise", pointer, bytes, advice, device_at(location));
}
#else
cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, int device,
                                 cudaStream_t stream) {
  return call(__func__, "prefetch", pointer, bytes, device, stream);
}

cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice, int device) {
  return call(__func__, "advise", pointer, bytes, advice, device);
}

#if CUDART_VERSION >= 12020 || defined(GPUSIM_STAND_INS)
cudaError_t cudaMemPrefetchAsync_v2(const void* pointer, size_t bytes, cudaMemLocation location,
                                    unsigned /*flags*/, cudaStream_t stream) {
  return cudaMemPrefetchAsync(pointer, bytes, device_at(location), stream);
}

cudaError_t cudaMemAdvise_v2(const void* pointer, size_t bytes, cudaMemoryAdvise advice,
                             cudaMemLocation location) {
  return cudaMemAdvise(pointer, bytes, advice, device_at(location));
}
#endif
#endif

cudaError_t cudaMemRangeGetAttribute(void* data, size_t data_bytes, cudaMemRangeAttribute attribute,
                                     const void* pointer, size_t bytes) {
  return call(__func__, "range attribute", data, data_bytes, attribute, pointer, bytes);
}

cudaError_t cudaMemRangeGetAttributes(void** data, size_t* data_bytes,
                                      cudaMemRangeAttribute* attributes, size_t count,
                                      const void* pointer, size_t bytes) {
  cudaError_t error = cudaSuccess;
  for (size_t each = 0; each < count && error == cudaSuccess; ++each) {
    error = call(__func__, "range attribute", data[each], data_bytes[each], attributes[each],
                 pointer, bytes);
  }
  return error;
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t bytes,
                                     unsigned flags) {
  return call(__func__, "attach", stream, pointer, bytes, flags);
}
}

GPUSIM_PER_THREAD(cudaMemPrefetchAsync, _ptsz)
GPUSIM_PER_THREAD(cudaStreamAttachMemAsync, _ptsz)
