// The driver's calls for arrays, textures and surfaces, on top of the runtime's.
#include "arrays.hpp"
#include "driver.hpp"

namespace gpusim::client {
namespace {

struct DriverFormat {
  CUarray_format format;
  int bits;
  cudaChannelFormatKind kind;
};

constexpr DriverFormat kDriverFormats[] = {
    {CU_AD_FORMAT_UNSIGNED_INT8, 8, cudaChannelFormatKindUnsigned},
    {CU_AD_FORMAT_UNSIGNED_INT16, 16, cudaChannelFormatKindUnsigned},
    {CU_AD_FORMAT_UNSIGNED_INT32, 32, cudaChannelFormatKindUnsigned},
    {CU_AD_FORMAT_SIGNED_INT8, 8, cudaChannelFormatKindSigned},
    {CU_AD_FORMAT_SIGNED_INT16, 16, cudaChannelFormatKindSigned},
    {CU_AD_FORMAT_SIGNED_INT32, 32, cudaChannelFormatKindSigned},
    {CU_AD_FORMAT_HALF, 16, cudaChannelFormatKindFloat},
    {CU_AD_FORMAT_FLOAT, 32, cudaChannelFormatKindFloat},
};

cudaChannelFormatDesc runtime_format(CUarray_format format, unsigned channels) {
  for (const DriverFormat& each : kDriverFormats) {
    if (each.format == format && channels >= 1 && channels <= 4) {
      const auto bits = [&](unsigned channel) { return channel < channels ? each.bits : 0; };
      return {bits(0), bits(1), bits(2), bits(3), each.kind};
    }
  }
  return {0, 0, 0, 0, cudaChannelFormatKindNone};
}

cudaArray_t runtime_array(CUarray array) {
  return reinterpret_cast<cudaArray_t>(array);
}

cudaResourceDesc runtime_resource(const CUDA_RESOURCE_DESC& given) {
  cudaResourceDesc resource{static_cast<cudaResourceType>(given.resType)};
  const auto& linear = given.res.linear;
  const auto& pitched = given.res.pitch2D;
  void* const start = pointer_to(linear.devPtr);
  if (given.resType == CU_RESOURCE_TYPE_LINEAR) {
    resource.res.linear = {start, runtime_format(linear.format, linear.numChannels),
                           linear.sizeInBytes};
  } else if (given.resType == CU_RESOURCE_TYPE_PITCH2D) {
    resource.res.pitch2D = {start, runtime_format(pitched.format, pitched.numChannels),
                            pitched.width, pitched.height, pitched.pitchInBytes};
  } else {
    resource.res.array.array = runtime_array(given.res.array.hArray);
  }
  return resource;
}

SamplingFacts sampling_facts(const CUDA_TEXTURE_DESC& given) {
  constexpr unsigned kExactTrilinear = 0x20;
  constexpr unsigned kSeamless = 0x40;
  const auto has = [&](unsigned flag) { return (given.flags & flag) != 0; };
  const float* border = given.borderColor;
  return {{given.addressMode[0], given.addressMode[1], given.addressMode[2]},
          given.filterMode,
          has(CU_TRSF_READ_AS_INTEGER) ? kReadIntegers : kReadScaledIfNarrow,
          has(CU_TRSF_SRGB),
          {border[0], border[1], border[2], border[3]},
          has(CU_TRSF_NORMALIZED_COORDINATES),
          given.maxAnisotropy,
          given.mipmapFilterMode,
          given.mipmapLevelBias,
          given.minMipmapLevelClamp,
          given.maxMipmapLevelClamp,
          has(kExactTrilinear),
          has(kSeamless)};
}

CUDA_ARRAY3D_DESCRIPTOR with_depth(const CUDA_ARRAY_DESCRIPTOR& flat) {
  return {flat.Width, flat.Height, 0, flat.Format, flat.NumChannels, 0};
}

cudaError_t create_array(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR& asked) {
  const cudaChannelFormatDesc format = runtime_format(asked.Format, asked.NumChannels);
  return cudaMalloc3DArray(reinterpret_cast<cudaArray_t*>(array), &format,
                           {asked.Width, asked.Height, asked.Depth}, asked.Flags);
}

cudaError_t create_mipmaps(CUmipmappedArray* array, const CUDA_ARRAY3D_DESCRIPTOR& asked,
                           unsigned levels) {
  const cudaChannelFormatDesc format = runtime_format(asked.Format, asked.NumChannels);
  return cudaMallocMipmappedArray(reinterpret_cast<cudaMipmappedArray_t*>(array), &format,
                                  {asked.Width, asked.Height, asked.Depth}, levels, asked.Flags);
}

template <typename Descriptor>
cudaError_t describe_array(const char* api, Descriptor* descriptor, CUarray array) {
  ArrayFacts facts;
  const cudaError_t error =
      descriptor == nullptr ? cudaErrorInvalidValue : call(api, "array facts", out(&facts), array);
  if (error != cudaSuccess) {
    return error;
  }
  const int32_t* bits = facts.format.bits;
  *descriptor = {facts.extent.width, facts.extent.height};
  descriptor->NumChannels =
      static_cast<unsigned>((bits[0] + bits[1] + bits[2] + bits[3]) / bits[0]);
  for (const DriverFormat& each : kDriverFormats) {
    if (each.bits == bits[0] && each.kind == facts.format.kind) {
      descriptor->Format = each.format;
    }
  }
  if constexpr (__is_same(Descriptor, CUDA_ARRAY3D_DESCRIPTOR)) {
    descriptor->Depth = facts.extent.depth;
    descriptor->Flags = facts.flags;
  }
  return cudaSuccess;
}

cudaError_t copy_row(const char* api, const Operand& to, const Operand& from, size_t bytes) {
  return copy(api, copy_request(to, from, {bytes}, cudaMemcpyDefault));
}

cudaError_t create_texture(const char* api, CUtexObject* object, const CUDA_RESOURCE_DESC* resource,
                           const CUDA_TEXTURE_DESC* sampling, const CUDA_RESOURCE_VIEW_DESC* view) {
  if (resource == nullptr || sampling == nullptr) {
    return cudaErrorInvalidValue;
  }
  TextureFacts facts{resource_facts(runtime_resource(*resource)), sampling_facts(*sampling)};
  add_view(facts, view);
  return call(api, "create texture", out(object), facts);
}

}  // namespace
}  // namespace gpusim::client

GPUSIM_DRIVER(Context, cuArrayCreate, (CUarray * array, const CUDA_ARRAY_DESCRIPTOR* asked),
              asked == nullptr ? cudaErrorInvalidValue : create_array(array, with_depth(*asked)))
GPUSIM_DRIVER(Context, cuArray3DCreate, (CUarray * array, const CUDA_ARRAY3D_DESCRIPTOR* asked),
              asked == nullptr ? cudaErrorInvalidValue : create_array(array, *asked))
GPUSIM_DRIVER(Context, cuArrayGetDescriptor, (CUDA_ARRAY_DESCRIPTOR * descriptor, CUarray array),
              describe_array(api, descriptor, array))
GPUSIM_DRIVER(Context, cuArray3DGetDescriptor,
              (CUDA_ARRAY3D_DESCRIPTOR * descriptor, CUarray array),
              describe_array(api, descriptor, array))
GPUSIM_DRIVER(Context, cuArrayDestroy, (CUarray array), cudaFreeArray(runtime_array(array)))
GPUSIM_DRIVER(Context, cuMipmappedArrayCreate,
              (CUmipmappedArray * array, const CUDA_ARRAY3D_DESCRIPTOR* asked, unsigned levels),
              asked == nullptr ? cudaErrorInvalidValue : create_mipmaps(array, *asked, levels))
GPUSIM_DRIVER(Context, cuMipmappedArrayGetLevel,
              (CUarray * level_array, CUmipmappedArray array, unsigned level),
              call(api, "mipmap level", out(level_array), array, level))
GPUSIM_DRIVER(Context, cuMipmappedArrayDestroy, (CUmipmappedArray array),
              call(api, "free array", array, true))

GPUSIM_DRIVER(Context, cuMemcpyHtoA, (CUarray to, size_t offset, const void* from, size_t bytes),
              copy_row(api, array_operand(to, offset, 0), pointer_operand(from), bytes))
GPUSIM_DRIVER(Context, cuMemcpyAtoH, (void* to, CUarray from, size_t offset, size_t bytes),
              copy_row(api, pointer_operand(to), array_operand(from, offset, 0), bytes))
GPUSIM_DRIVER(Context, cuMemcpyDtoA, (CUarray to, size_t offset, CUdeviceptr from, size_t bytes),
              cuMemcpyHtoA(to, offset, pointer_to(from), bytes))
GPUSIM_DRIVER(Context, cuMemcpyAtoD, (CUdeviceptr to, CUarray from, size_t offset, size_t bytes),
              cuMemcpyAtoH(pointer_to(to), from, offset, bytes))
GPUSIM_DRIVER(Context, cuMemcpyAtoA,
              (CUarray to, size_t to_offset, CUarray from, size_t from_offset, size_t bytes),
              copy_row(api, array_operand(to, to_offset, 0), array_operand(from, from_offset, 0),
                       bytes))

GPUSIM_DRIVER(Context, cuTexObjectCreate,
              (CUtexObject * object, const CUDA_RESOURCE_DESC* resource,
               const CUDA_TEXTURE_DESC* sampling, const CUDA_RESOURCE_VIEW_DESC* view),
              create_texture(api, object, resource, sampling, view))
GPUSIM_DRIVER(Context, cuSurfObjectCreate,
              (CUsurfObject * object, const CUDA_RESOURCE_DESC* resource),
              resource == nullptr ? cudaErrorInvalidValue
                                  : call(api, "create surface", out(object),
                                         resource_facts(runtime_resource(*resource))))
GPUSIM_DRIVER(Context, cuTexObjectDestroy, (CUtexObject object), cudaDestroyTextureObject(object))
GPUSIM_DRIVER(Context, cuSurfObjectDestroy, (CUsurfObject object), cudaDestroySurfaceObject(object))
