// The driver API's allocations, copies and memsets, and virtual memory management.
#include "driver.hpp"

namespace {

cudaError_t copy_linear(const char* api, const void* to, const void* from, size_t bytes,
                        cudaMemcpyKind kind, const CUstream* stream = nullptr) {
  const CopyRequest request =
      copy_request(pointer_operand(to), pointer_operand(from), {bytes}, kind);
  return stream != nullptr ? copy_async(api, request, *stream) : copy(api, request);
}

Operand copy_end(CUmemorytype type, const void* host, CUdeviceptr device, CUarray array,
                 size_t pitch, size_t x, size_t y) {
  if (type == CU_MEMORYTYPE_ARRAY) {
    return {Operand::Kind::Array, address_of(array), x, y};
  }
  return {Operand::Kind::Pointer,
          type == CU_MEMORYTYPE_HOST ? address_of(host) : device,
          x,
          y,
          0,
          pitch};
}

/// CUDA_MEMCPY3D has the members of CUDA_MEMCPY2D, and more.
template <typename Copy>
cudaError_t copy_shaped(const char* api, const Copy* given, const CUstream* stream = nullptr) {
  if (given == nullptr) {
    return fail(api, cudaErrorInvalidValue);
  }
  const Copy& c = *given;
  CopyRequest request = copy_request(copy_end(c.dstMemoryType, c.dstHost, c.dstDevice, c.dstArray,
                                              c.dstPitch, c.dstXInBytes, c.dstY),
                                     copy_end(c.srcMemoryType, c.srcHost, c.srcDevice, c.srcArray,
                                              c.srcPitch, c.srcXInBytes, c.srcY),
                                     {c.WidthInBytes, c.Height}, cudaMemcpyDefault);
  if constexpr (__is_same(Copy, CUDA_MEMCPY3D)) {
    request.to.z = c.dstZ;
    request.to.rows = c.dstHeight;
    request.from.z = c.srcZ;
    request.from.rows = c.srcHeight;
    request.extent.depth = c.Depth;
  }
  return stream != nullptr ? copy_async(api, request, *stream) : copy(api, request);
}

template <typename Element>
cudaError_t set_elements(const char* api, CUdeviceptr to, size_t pitch, Element value, size_t width,
                         size_t height, CUstream stream) {
  if ((to | pitch) % sizeof value != 0) {
    return fail(api, cudaErrorInvalidValue);
  }
  return call(
      api, "memset",
      MemsetRequest{pointer_operand(pointer_to(to), pitch), {width, height}, value, sizeof value},
      stream);
}

CUresult find_pointer(const char* api, CUdeviceptr pointer, PointerFacts& facts) {
  const CUresult result = driver_result(call(api, "pointer facts", out(&facts), pointer));
  return result == CUDA_SUCCESS && facts.type == MemoryType::Unregistered ? CUDA_ERROR_INVALID_VALUE
                                                                          : result;
}

CUresult address_range(const char* api, CUdeviceptr* start, size_t* bytes, CUdeviceptr pointer) {
  PointerFacts facts{};
  const CUresult result = find_pointer(api, pointer, facts);
  if (result == CUDA_SUCCESS) {
    give_result(start, facts.allocation.address);
    give_result(bytes, facts.allocation.bytes);
  }
  return result == CUDA_ERROR_INVALID_VALUE ? CUDA_ERROR_NOT_FOUND : result;
}

CUresult give_pointer_fact(void* value, CUpointer_attribute attribute, const PointerFacts& facts) {
  const bool is_known = facts.type != MemoryType::Unregistered;
  auto* const word = static_cast<uint64_t*>(value);
  auto* const number = static_cast<int*>(value);
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
      return is_known ? cuCtxGetCurrent(static_cast<CUcontext*>(value)) : give_result(word, 0);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      return give_result(number,
                         facts.type == MemoryType::Managed ? MemoryType::Device : facts.type);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
      return give_result(word, facts.device_pointer);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
      return give_result(word, facts.host_pointer);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
      return give_result(number, facts.type == MemoryType::Managed);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return give_result(number, is_known ? 0 : cudaInvalidDeviceId);
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:  // No address is used twice.
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      return give_result(word, facts.allocation.address);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
      return give_result(word, facts.allocation.bytes);
    case CU_POINTER_ATTRIBUTE_MAPPED:
      return give_result(number, is_known);
    default:
      return CUDA_ERROR_NOT_SUPPORTED;
  }
}

CUresult pointer_attribute(const char* api, void* value, CUpointer_attribute attribute,
                           CUdeviceptr pointer) {
  PointerFacts facts{};
  const CUresult result = find_pointer(api, pointer, facts);
  if (attribute == CU_POINTER_ATTRIBUTE_HOST_POINTER && facts.type == MemoryType::Device) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  return result != CUDA_SUCCESS ? result : give_pointer_fact(value, attribute, facts);
}

/// Unlike the call for one attribute, it takes a pointer that CUDA does not know.
CUresult pointer_attributes(const char* api, unsigned count, const CUpointer_attribute* attributes,
                            void** values, CUdeviceptr pointer) {
  PointerFacts facts{};
  CUresult result = driver_result(call(api, "pointer facts", out(&facts), pointer));
  for (unsigned each = 0; each < count && result == CUDA_SUCCESS; ++each) {
    result = give_pointer_fact(values[each], attributes[each], facts);
  }
  return result;
}

bool is_on_this_device(const CUmemAllocationProp* properties) {
  return properties != nullptr && properties->location.type == CU_MEM_LOCATION_TYPE_DEVICE &&
         properties->location.id == 0;
}

}  // namespace

#define GPUSIM_DRIVER_COPY(direction, To, to, From, from, kind)                       \
  GPUSIM_DRIVER(Context, cuMemcpy##direction, (To target, From source, size_t bytes), \
                copy_linear(api, to, from, bytes, kind))                              \
  GPUSIM_DRIVER(Context, cuMemcpy##direction##Async,                                  \
                (To target, From source, size_t bytes, CUstream stream),              \
                copy_linear(api, to, from, bytes, kind, &stream))

#define GPUSIM_DRIVER_MEMSET(bits, Element)                                                        \
  GPUSIM_DRIVER(Context, cuMemsetD##bits, (CUdeviceptr to, Element value, size_t count),           \
                set_elements(api, to, 0, value, count, 1, nullptr))                                \
  GPUSIM_DRIVER(Context, cuMemsetD##bits##Async,                                                   \
                (CUdeviceptr to, Element value, size_t count, CUstream stream),                    \
                set_elements(api, to, 0, value, count, 1, stream))                                 \
  GPUSIM_DRIVER(Context, cuMemsetD2D##bits,                                                        \
                (CUdeviceptr to, size_t pitch, Element value, size_t width, size_t height),        \
                set_elements(api, to, pitch, value, width, height, nullptr))                       \
  GPUSIM_DRIVER(                                                                                   \
      Context, cuMemsetD2D##bits##Async,                                                           \
      (CUdeviceptr to, size_t pitch, Element value, size_t width, size_t height, CUstream stream), \
      set_elements(api, to, pitch, value, width, height, stream))

GPUSIM_DRIVER(Context, cuMemGetInfo, (size_t * free_bytes, size_t* total_bytes),
              cudaMemGetInfo(free_bytes, total_bytes))
GPUSIM_DRIVER(Context, cuMemAlloc, (CUdeviceptr * pointer, size_t bytes),
              bytes == 0 ? cudaErrorInvalidValue : cudaMalloc(pointer_to(pointer), bytes))
GPUSIM_DRIVER(Context, cuMemAllocPitch,
              (CUdeviceptr * pointer, size_t* pitch, size_t width, size_t height,
               unsigned element_bytes),
              element_bytes == 4 || element_bytes == 8 || element_bytes == 16
                  ? cudaMallocPitch(pointer_to(pointer), pitch, width, height)
                  : cudaErrorInvalidValue)
GPUSIM_DRIVER(Context, cuMemAllocManaged, (CUdeviceptr * pointer, size_t bytes, unsigned flags),
              cudaMallocManaged(pointer_to(pointer), bytes, flags))
GPUSIM_DRIVER(Context, cuMemAllocHost, (void** pointer, size_t bytes),
              cudaMallocHost(pointer, bytes))
GPUSIM_DRIVER(Context, cuMemHostAlloc, (void** pointer, size_t bytes, unsigned flags),
              cudaHostAlloc(pointer, bytes, flags))
GPUSIM_DRIVER(Context, cuMemAllocAsync, (CUdeviceptr * pointer, size_t bytes, CUstream stream),
              cudaMallocAsync(pointer_to(pointer), bytes, stream))
GPUSIM_DRIVER(Init, cuMemFree, (CUdeviceptr pointer), cudaFree(pointer_to(pointer)))
GPUSIM_DRIVER(Init, cuMemFreeHost, (void* pointer), cudaFreeHost(pointer))
GPUSIM_DRIVER(Context, cuMemFreeAsync, (CUdeviceptr pointer, CUstream stream),
              cudaFreeAsync(pointer_to(pointer), stream))
GPUSIM_DRIVER(Context, cuMemHostRegister, (void* pointer, size_t bytes, unsigned flags),
              cudaHostRegister(pointer, bytes, flags))
GPUSIM_DRIVER(Context, cuMemHostUnregister, (void* pointer), cudaHostUnregister(pointer))
GPUSIM_DRIVER(Context, cuMemHostGetDevicePointer,
              (CUdeviceptr * device, void* host, unsigned flags),
              cudaHostGetDevicePointer(pointer_to(device), host, flags))
GPUSIM_DRIVER(Context, cuMemHostGetFlags, (unsigned* flags, void* host),
              cudaHostGetFlags(flags, host))
GPUSIM_DRIVER(Context, cuMemGetAddressRange,
              (CUdeviceptr * start, size_t* bytes, CUdeviceptr pointer),
              address_range(api, start, bytes, pointer))
GPUSIM_DRIVER(Init, cuPointerGetAttribute,
              (void* value, CUpointer_attribute attribute, CUdeviceptr pointer),
              pointer_attribute(api, value, attribute, pointer))
GPUSIM_DRIVER(Init, cuPointerGetAttributes,
              (unsigned count, CUpointer_attribute* attributes, void** values, CUdeviceptr pointer),
              pointer_attributes(api, count, attributes, values, pointer))
#if CUDA_VERSION >= 13000 && !defined(GPUSIM_STAND_INS)
GPUSIM_DRIVER(Context, cuMemPrefetchAsync,
              (CUdeviceptr pointer, size_t bytes, CUmemLocation to, unsigned, CUstream stream),
              call(api, "prefetch", pointer, bytes,
                   to.type == CU_MEM_LOCATION_TYPE_DEVICE ? to.id : CU_DEVICE_CPU, stream))
GPUSIM_DRIVER(Context, cuMemAdvise,
              (CUdeviceptr pointer, size_t bytes, CUmem_advise advice, CUmemLocation at),
              call(api, "advise", pointer, bytes, advice,
                   at.type == CU_MEM_LOCATION_TYPE_DEVICE ? at.id : CU_DEVICE_CPU))
#else
GPUSIM_DRIVER(Context, cuMemPrefetchAsync,
              (CUdeviceptr pointer, size_t bytes, CUdevice to, CUstream stream),
              call(api, "prefetch", pointer, bytes, to, stream))
GPUSIM_DRIVER(Context, cuMemAdvise,
              (CUdeviceptr pointer, size_t bytes, CUmem_advise advice, CUdevice at),
              call(api, "advise", pointer, bytes, advice, at))
#endif

GPUSIM_DRIVER_COPY(, CUdeviceptr, pointer_to(target), CUdeviceptr, pointer_to(source),
                   cudaMemcpyDefault)
GPUSIM_DRIVER_COPY(HtoD, CUdeviceptr, pointer_to(target), const void*, source,
                   cudaMemcpyHostToDevice)
GPUSIM_DRIVER_COPY(DtoH, void*, target, CUdeviceptr, pointer_to(source), cudaMemcpyDeviceToHost)
GPUSIM_DRIVER_COPY(DtoD, CUdeviceptr, pointer_to(target), CUdeviceptr, pointer_to(source),
                   cudaMemcpyDeviceToDevice)
GPUSIM_DRIVER(Context, cuMemcpy2D, (const CUDA_MEMCPY2D* given), copy_shaped(api, given))
GPUSIM_DRIVER(Context, cuMemcpy2DUnaligned, (const CUDA_MEMCPY2D* given), copy_shaped(api, given))
GPUSIM_DRIVER(Context, cuMemcpy2DAsync, (const CUDA_MEMCPY2D* given, CUstream stream),
              copy_shaped(api, given, &stream))
GPUSIM_DRIVER(Context, cuMemcpy3D, (const CUDA_MEMCPY3D* given), copy_shaped(api, given))
GPUSIM_DRIVER(Context, cuMemcpy3DAsync, (const CUDA_MEMCPY3D* given, CUstream stream),
              copy_shaped(api, given, &stream))
GPUSIM_DRIVER_MEMSET(8, unsigned char)
GPUSIM_DRIVER_MEMSET(16, unsigned short)
GPUSIM_DRIVER_MEMSET(32, unsigned)

GPUSIM_DRIVER(Init, cuMemGetAllocationGranularity,
              (size_t * bytes, const CUmemAllocationProp* properties,
               CUmemAllocationGranularity_flags),
              properties != nullptr ? call(api, "mapping granularity", out(bytes))
                                    : cudaErrorInvalidValue)
GPUSIM_DRIVER(Init, cuMemAddressReserve,
              (CUdeviceptr * pointer, size_t bytes, size_t alignment, CUdeviceptr /*hint*/,
               unsigned long long),
              call(api, "reserve range", out(pointer), bytes, alignment))
GPUSIM_DRIVER(Init, cuMemAddressFree, (CUdeviceptr pointer, size_t bytes),
              call(api, "free range", pointer, bytes))
GPUSIM_DRIVER(Init, cuMemCreate,
              (CUmemGenericAllocationHandle * handle, size_t bytes,
               const CUmemAllocationProp* properties, unsigned long long),
              is_on_this_device(properties)
                  ? call(api, "create physical", out(handle), bytes, items(properties, 1))
                  : cudaErrorInvalidValue)
GPUSIM_DRIVER(Init, cuMemRelease, (CUmemGenericAllocationHandle handle),
              call(api, "release physical", handle))
GPUSIM_DRIVER(Init, cuMemGetAllocationPropertiesFromHandle,
              (CUmemAllocationProp * properties, CUmemGenericAllocationHandle handle),
              call(api, "physical properties", properties, handle))
GPUSIM_DRIVER(Init, cuMemMap,
              (CUdeviceptr pointer, size_t bytes, size_t offset,
               CUmemGenericAllocationHandle handle, unsigned long long),
              call(api, "map physical", pointer, bytes, offset, handle))
GPUSIM_DRIVER(Init, cuMemUnmap, (CUdeviceptr pointer, size_t bytes),
              call(api, "unmap physical", pointer, bytes))
GPUSIM_DRIVER(Init, cuMemSetAccess,
              (CUdeviceptr pointer, size_t bytes, const CUmemAccessDesc*, size_t),
              call(api, "check mapped", pointer, bytes))
