// CUDA arrays, textures and surfaces: the host's types and functions.
#pragma once

#include "gpusim_host_api.h"

// clang-format off
enum cudaChannelFormatKind {
  cudaChannelFormatKindSigned, cudaChannelFormatKindUnsigned, cudaChannelFormatKindFloat,
  cudaChannelFormatKindNone, cudaChannelFormatKindNV12,
  cudaChannelFormatKindUnsignedNormalized8X1, cudaChannelFormatKindUnsignedNormalized8X2,
  cudaChannelFormatKindUnsignedNormalized8X4, cudaChannelFormatKindUnsignedNormalized16X1,
  cudaChannelFormatKindUnsignedNormalized16X2, cudaChannelFormatKindUnsignedNormalized16X4,
  cudaChannelFormatKindSignedNormalized8X1, cudaChannelFormatKindSignedNormalized8X2,
  cudaChannelFormatKindSignedNormalized8X4, cudaChannelFormatKindSignedNormalized16X1,
  cudaChannelFormatKindSignedNormalized16X2, cudaChannelFormatKindSignedNormalized16X4
};
enum cudaResourceType {
  cudaResourceTypeArray, cudaResourceTypeMipmappedArray, cudaResourceTypeLinear, cudaResourceTypePitch2D
};
#define GPUSIM_VIEW_FORMATS(name) cudaResViewFormat##name##1, cudaResViewFormat##name##2, cudaResViewFormat##name##4
enum cudaResourceViewFormat {
  cudaResViewFormatNone, GPUSIM_VIEW_FORMATS(UnsignedChar), GPUSIM_VIEW_FORMATS(SignedChar),
  GPUSIM_VIEW_FORMATS(UnsignedShort), GPUSIM_VIEW_FORMATS(SignedShort), GPUSIM_VIEW_FORMATS(UnsignedInt),
  GPUSIM_VIEW_FORMATS(SignedInt), GPUSIM_VIEW_FORMATS(Half), GPUSIM_VIEW_FORMATS(Float)
};
#undef GPUSIM_VIEW_FORMATS
enum cudaTextureAddressMode {
  cudaAddressModeWrap, cudaAddressModeClamp, cudaAddressModeMirror, cudaAddressModeBorder
};
enum cudaTextureFilterMode { cudaFilterModePoint, cudaFilterModeLinear };
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };
enum {
  cudaArrayDefault = 0, cudaArrayLayered = 1, cudaArraySurfaceLoadStore = 2, cudaArrayCubemap = 4,
  cudaArrayTextureGather = 8, cudaTextureType1D = 1, cudaTextureType2D = 2, cudaTextureType3D = 3,
  cudaTextureTypeCubemap = 0xc, cudaTextureType1DLayered = 0xf1, cudaTextureType2DLayered = 0xf2,
  cudaTextureTypeCubemapLayered = 0xfc
};

using cudaMipmappedArray_t = struct cudaMipmappedArray*;
using cudaMipmappedArray_const_t = const struct cudaMipmappedArray*;
using cudaTextureObject_t = unsigned long long;
using cudaSurfaceObject_t = unsigned long long;

struct cudaChannelFormatDesc { int x, y, z, w; cudaChannelFormatKind f; };

struct cudaResourceDesc {
  cudaResourceType resType;
  union {
    struct { cudaArray_t array; } array;
    struct { cudaMipmappedArray_t mipmap; } mipmap;
    struct { void* devPtr; cudaChannelFormatDesc desc; size_t sizeInBytes; } linear;
    struct { void* devPtr; cudaChannelFormatDesc desc; size_t width, height, pitchInBytes; } pitch2D;
  } res;
  unsigned flags;
};

struct cudaTextureDesc {
  cudaTextureAddressMode addressMode[3];
  cudaTextureFilterMode filterMode;
  cudaTextureReadMode readMode;
  int sRGB;
  float borderColor[4];
  int normalizedCoords;
  unsigned maxAnisotropy;
  cudaTextureFilterMode mipmapFilterMode;
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
  int disableTrilinearOptimization, seamlessCubemap;
};

struct cudaResourceViewDesc {
  cudaResourceViewFormat format;
  size_t width, height, depth;
  unsigned firstMipmapLevel, lastMipmapLevel, firstLayer, lastLayer;
};

extern "C" {
cudaChannelFormatDesc cudaCreateChannelDesc(int, int, int, int, cudaChannelFormatKind);
cudaError_t cudaMallocArray(cudaArray_t*, const cudaChannelFormatDesc*, size_t, size_t = 0, unsigned = 0);
cudaError_t cudaMalloc3DArray(cudaArray_t*, const cudaChannelFormatDesc*, cudaExtent, unsigned = 0);
cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t*, const cudaChannelFormatDesc*, cudaExtent, unsigned, unsigned = 0);
cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t*, cudaMipmappedArray_const_t, unsigned);
cudaError_t cudaFreeArray(cudaArray_t);
cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t);
cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc*, cudaExtent*, unsigned*, cudaArray_t);
cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc*, cudaArray_const_t);

cudaError_t cudaMemcpyToArray(cudaArray_t, size_t, size_t, const void*, size_t, cudaMemcpyKind);
cudaError_t cudaMemcpyToArrayAsync(cudaArray_t, size_t, size_t, const void*, size_t, cudaMemcpyKind, cudaStream_t = 0);
cudaError_t cudaMemcpyFromArray(void*, cudaArray_const_t, size_t, size_t, size_t, cudaMemcpyKind);
cudaError_t cudaMemcpyFromArrayAsync(void*, cudaArray_const_t, size_t, size_t, size_t, cudaMemcpyKind, cudaStream_t = 0);
cudaError_t cudaMemcpyArrayToArray(cudaArray_t, size_t, size_t, cudaArray_const_t, size_t, size_t,
                                   size_t, cudaMemcpyKind = cudaMemcpyDeviceToDevice);
cudaError_t cudaMemcpy2DToArray(cudaArray_t, size_t, size_t, const void*, size_t, size_t, size_t, cudaMemcpyKind);
cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t, size_t, size_t, const void*, size_t, size_t, size_t, cudaMemcpyKind, cudaStream_t = 0);
cudaError_t cudaMemcpy2DFromArray(void*, size_t, cudaArray_const_t, size_t, size_t, size_t, size_t, cudaMemcpyKind);
cudaError_t cudaMemcpy2DFromArrayAsync(void*, size_t, cudaArray_const_t, size_t, size_t, size_t, size_t, cudaMemcpyKind, cudaStream_t = 0);
cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t, size_t, size_t, cudaArray_const_t, size_t, size_t,
                                     size_t, size_t, cudaMemcpyKind = cudaMemcpyDeviceToDevice);

cudaError_t cudaCreateTextureObject(cudaTextureObject_t*, const cudaResourceDesc*, const cudaTextureDesc*, const cudaResourceViewDesc*);
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t);
cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc*, cudaTextureObject_t);
cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc*, cudaTextureObject_t);
cudaError_t cudaGetTextureObjectResourceViewDesc(cudaResourceViewDesc*, cudaTextureObject_t);
cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t*, const cudaChannelFormatDesc*, int);
cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t*, const cudaResourceDesc*);
cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t);
cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc*, cudaSurfaceObject_t);
}

#ifndef GPUSIM_CLIENT
namespace __gpusim {

template <typename Texel, typename = void>
struct channel_of { using type = Texel; };

template <typename Texel>
struct channel_of<Texel, decltype(void(Texel::x))> { using type = decltype(Texel::x); };

template <typename Channel>
struct kind_of { static const cudaChannelFormatKind value = cudaChannelFormatKindNone; };

#define GPUSIM_CHANNEL_KIND(Channel, kind) \
  template <> struct kind_of<Channel> { static const cudaChannelFormatKind value = kind; };
GPUSIM_CHANNEL_KIND(char, char(-1) < 0 ? cudaChannelFormatKindSigned : cudaChannelFormatKindUnsigned)
GPUSIM_CHANNEL_KIND(signed char, cudaChannelFormatKindSigned)
GPUSIM_CHANNEL_KIND(short, cudaChannelFormatKindSigned)
GPUSIM_CHANNEL_KIND(int, cudaChannelFormatKindSigned)
GPUSIM_CHANNEL_KIND(unsigned char, cudaChannelFormatKindUnsigned)
GPUSIM_CHANNEL_KIND(unsigned short, cudaChannelFormatKindUnsigned)
GPUSIM_CHANNEL_KIND(unsigned, cudaChannelFormatKindUnsigned)
GPUSIM_CHANNEL_KIND(float, cudaChannelFormatKindFloat)
#undef GPUSIM_CHANNEL_KIND

inline cudaChannelFormatDesc channels(int count, int bits, cudaChannelFormatKind kind) {
  if (count == 3 || kind == cudaChannelFormatKindNone) {
    return {0, 0, 0, 0, cudaChannelFormatKindNone};
  }
  return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 2 ? bits : 0, kind};
}

}  // namespace __gpusim

template <typename Texel>
cudaChannelFormatDesc cudaCreateChannelDesc() {
  using Channel = typename __gpusim::channel_of<Texel>::type;
  return __gpusim::channels(sizeof(Texel) / sizeof(Channel), 8 * sizeof(Channel), __gpusim::kind_of<Channel>::value);
}

inline cudaChannelFormatDesc cudaCreateChannelDescHalf() { return __gpusim::channels(1, 16, cudaChannelFormatKindFloat); }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf1() { return cudaCreateChannelDescHalf(); }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf2() { return __gpusim::channels(2, 16, cudaChannelFormatKindFloat); }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf4() { return __gpusim::channels(4, 16, cudaChannelFormatKindFloat); }
#endif
// clang-format on

#ifdef __CUDA__
#include "gpusim_texture_fetches.h"
#endif
