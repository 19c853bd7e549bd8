// Texture references, which CUDA 12 removed, on top of texture objects. A reference is a
// __constant__ variable. The program sets the members of the host's copy, and binding it makes an
// object from them and writes that to the device's copy.
#pragma once

template <typename Texel, int kRank = 1, cudaTextureReadMode kMode = cudaReadModeElementType>
struct __gpusim_texture {
  cudaTextureObject_t object;
  int normalized;
  cudaTextureFilterMode filterMode;
  cudaTextureAddressMode addressMode[3];
  cudaChannelFormatDesc channelDesc;
};

/// What a fetch gives: the texel, or as many floats as it has channels.
template <typename Texel, cudaTextureReadMode kMode>
struct __gpusim_fetched {
  using type = Texel;
};

template <typename Texel>
struct __gpusim_fetched<Texel, cudaReadModeNormalizedFloat> {
  template <typename T>
  static auto floats(T* texel, int, int) -> decltype(void(texel->w), float4());
  template <typename T>
  static auto floats(T* texel, int, long) -> decltype(void(texel->y), float2());
  static float floats(...);
  using type = decltype(floats(static_cast<Texel*>(nullptr), 0, 0));
};

#define GPUSIM_OF_REFERENCE template <typename Texel, int kRank, cudaTextureReadMode kMode>
#define GPUSIM_REFERENCE __gpusim_texture<Texel, kRank, kMode>
#define GPUSIM_FETCHED typename __gpusim_fetched<Texel, kMode>::type
#define GPUSIM_REFERENCE_FETCH(name, parameters, ...)                             \
  GPUSIM_OF_REFERENCE __device__ __forceinline__ GPUSIM_FETCHED name parameters { \
    return name<GPUSIM_FETCHED>(from.object, __VA_ARGS__);                        \
  }

GPUSIM_REFERENCE_FETCH(tex1Dfetch, (const GPUSIM_REFERENCE& from, int x), x)
GPUSIM_REFERENCE_FETCH(tex1D, (const GPUSIM_REFERENCE& from, float x), x)
GPUSIM_REFERENCE_FETCH(tex2D, (const GPUSIM_REFERENCE& from, float x, float y), x, y)
GPUSIM_REFERENCE_FETCH(tex3D, (const GPUSIM_REFERENCE& from, float x, float y, float z), x, y, z)

GPUSIM_OF_REFERENCE cudaError_t cudaUnbindTexture(GPUSIM_REFERENCE& reference) {
  const cudaTextureObject_t object = reference.object;
  reference.object = 0;
  return object == 0 ? cudaSuccess : cudaDestroyTextureObject(object);
}

GPUSIM_OF_REFERENCE cudaError_t __gpusim_bind(size_t* offset, GPUSIM_REFERENCE& reference,
                                              const cudaResourceDesc& resource) {
  cudaTextureDesc sampling = {};
  sampling.readMode = kMode;
  sampling.filterMode = reference.filterMode;
  sampling.normalizedCoords = reference.normalized;
  for (int axis = 0; axis < 3; ++axis) {
    // Wrapping, which is the enumeration's zero, needs normalised coordinates.
    const bool is_unset =
        !reference.normalized && reference.addressMode[axis] == cudaAddressModeWrap;
    sampling.addressMode[axis] = is_unset ? cudaAddressModeClamp : reference.addressMode[axis];
  }
  if (offset != nullptr) {
    *offset = 0;
  }
  cudaUnbindTexture(reference);
  const cudaError_t error =
      cudaCreateTextureObject(&reference.object, &resource, &sampling, nullptr);
  return error != cudaSuccess
             ? error
             : cudaMemcpyToSymbol(reference, &reference.object, sizeof reference.object);
}

GPUSIM_OF_REFERENCE cudaError_t cudaBindTexture(size_t* offset, GPUSIM_REFERENCE& reference,
                                                const void* start,
                                                const cudaChannelFormatDesc& format, size_t bytes) {
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear.devPtr = const_cast<void*>(start);
  resource.res.linear.desc = format;
  resource.res.linear.sizeInBytes = bytes;
  return __gpusim_bind(offset, reference, resource);
}

GPUSIM_OF_REFERENCE cudaError_t cudaBindTexture(size_t* offset, GPUSIM_REFERENCE* reference,
                                                const void* start,
                                                const cudaChannelFormatDesc* format, size_t bytes) {
  return cudaBindTexture(offset, *reference, start, *format, bytes);
}

// With no size, the texture is as long as one can be.
GPUSIM_OF_REFERENCE cudaError_t cudaBindTexture(size_t* offset, GPUSIM_REFERENCE& reference,
                                                const void* start,
                                                size_t bytes = sizeof(Texel) << 27) {
  return cudaBindTexture(offset, reference, start, cudaCreateChannelDesc<Texel>(), bytes);
}

GPUSIM_OF_REFERENCE cudaError_t cudaBindTexture2D(size_t* offset, GPUSIM_REFERENCE& reference,
                                                  const void* start,
                                                  const cudaChannelFormatDesc& format, size_t width,
                                                  size_t height, size_t pitch) {
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypePitch2D;
  resource.res.pitch2D.devPtr = const_cast<void*>(start);
  resource.res.pitch2D.desc = format;
  resource.res.pitch2D.width = width;
  resource.res.pitch2D.height = height;
  resource.res.pitch2D.pitchInBytes = pitch;
  return __gpusim_bind(offset, reference, resource);
}

GPUSIM_OF_REFERENCE cudaError_t cudaBindTexture2D(size_t* offset, GPUSIM_REFERENCE& reference,
                                                  const void* start, size_t width, size_t height,
                                                  size_t pitch) {
  return cudaBindTexture2D(offset, reference, start, cudaCreateChannelDesc<Texel>(), width, height,
                           pitch);
}

GPUSIM_OF_REFERENCE cudaError_t cudaBindTextureToArray(GPUSIM_REFERENCE& reference,
                                                       const cudaArray* array,
                                                       const cudaChannelFormatDesc& = {}) {
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = const_cast<cudaArray*>(array);
  return __gpusim_bind(nullptr, reference, resource);
}

#define texture __constant__ __gpusim_texture
