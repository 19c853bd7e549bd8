// cudaDeviceProp, filled from the attributes that hold the same facts.
#include "client.hpp"

namespace {

struct PropertyFiller {
  const DeviceFacts& facts;

  template <typename Field>
  void operator()(Field& field, cudaDeviceAttr attribute) const {
    field = facts.attributes[attribute];
  }

  /// From consecutive attributes.
  template <size_t kCount>
  void operator()(int (&fields)[kCount], cudaDeviceAttr first) const {
    memcpy(fields, facts.attributes + first, sizeof fields);
  }
};

void fill_resources(cudaDeviceProp& to, const PropertyFiller& fill) {
  fill(to.major, cudaDevAttrComputeCapabilityMajor);
  fill(to.minor, cudaDevAttrComputeCapabilityMinor);
  fill(to.multiProcessorCount, cudaDevAttrMultiProcessorCount);
  fill(to.warpSize, cudaDevAttrWarpSize);
  fill(to.maxThreadsPerBlock, cudaDevAttrMaxThreadsPerBlock);
  fill(to.maxThreadsDim, cudaDevAttrMaxBlockDimX);
  fill(to.maxGridSize, cudaDevAttrMaxGridDimX);
  fill(to.maxThreadsPerMultiProcessor, cudaDevAttrMaxThreadsPerMultiProcessor);
  fill(to.maxBlocksPerMultiProcessor, cudaDevAttrMaxBlocksPerMultiprocessor);
  fill(to.regsPerBlock, cudaDevAttrMaxRegistersPerBlock);
  fill(to.regsPerMultiprocessor, cudaDevAttrMaxRegistersPerMultiprocessor);
  fill(to.sharedMemPerBlock, cudaDevAttrMaxSharedMemoryPerBlock);
  fill(to.sharedMemPerBlockOptin, cudaDevAttrMaxSharedMemoryPerBlockOptin);
  fill(to.sharedMemPerMultiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor);
  fill(to.reservedSharedMemPerBlock, cudaDevAttrReservedSharedMemoryPerBlock);
  fill(to.totalConstMem, cudaDevAttrTotalConstantMemory);
  fill(to.memPitch, cudaDevAttrMaxPitch);
  fill(to.memoryBusWidth, cudaDevAttrGlobalMemoryBusWidth);
  fill(to.l2CacheSize, cudaDevAttrL2CacheSize);
  fill(to.persistingL2CacheMaxSize, cudaDevAttrMaxPersistingL2CacheSize);
  fill(to.accessPolicyMaxWindowSize, cudaDevAttrMaxAccessPolicyWindowSize);
  fill(to.asyncEngineCount, cudaDevAttrAsyncEngineCount);
#if CUDART_VERSION < 13000
  fill(to.clockRate, cudaDevAttrClockRate);
  fill(to.memoryClockRate, cudaDevAttrMemoryClockRate);
  fill(to.deviceOverlap, cudaDevAttrGpuOverlap);
  fill(to.singleToDoublePrecisionPerfRatio, cudaDevAttrSingleToDoublePrecisionPerfRatio);
  fill(to.maxTexture1DLinear, cudaDevAttrMaxTexture1DLinearWidth);
#endif
}

/// Features that gpusim's GPU lacks are left at 0.
void fill_features(cudaDeviceProp& to, const PropertyFiller& fill) {
  fill(to.canMapHostMemory, cudaDevAttrCanMapHostMemory);
  fill(to.concurrentKernels, cudaDevAttrConcurrentKernels);
  fill(to.ECCEnabled, cudaDevAttrEccEnabled);
  fill(to.unifiedAddressing, cudaDevAttrUnifiedAddressing);
  fill(to.streamPrioritiesSupported, cudaDevAttrStreamPrioritiesSupported);
  fill(to.globalL1CacheSupported, cudaDevAttrGlobalL1CacheSupported);
  fill(to.localL1CacheSupported, cudaDevAttrLocalL1CacheSupported);
  fill(to.managedMemory, cudaDevAttrManagedMemory);
  fill(to.concurrentManagedAccess, cudaDevAttrConcurrentManagedAccess);
  fill(to.computePreemptionSupported, cudaDevAttrComputePreemptionSupported);
  fill(to.cooperativeLaunch, cudaDevAttrCooperativeLaunch);
#if CUDART_VERSION >= 12000
  fill(to.hostRegisterSupported, cudaDevAttrHostRegisterSupported);
  fill(to.hostRegisterReadOnlySupported, cudaDevAttrHostRegisterReadOnlySupported);
  fill(to.memoryPoolsSupported, cudaDevAttrMemoryPoolsSupported);
  fill(to.clusterLaunch, cudaDevAttrClusterLaunch);
#endif
}

void fill_textures(cudaDeviceProp& to, const PropertyFiller& fill) {
  fill(to.textureAlignment, cudaDevAttrTextureAlignment);
  fill(to.texturePitchAlignment, cudaDevAttrTexturePitchAlignment);
  fill(to.maxTexture1D, cudaDevAttrMaxTexture1DWidth);
  fill(to.maxTexture1DMipmap, cudaDevAttrMaxTexture1DMipmappedWidth);
  fill(to.maxTexture1DLayered, cudaDevAttrMaxTexture1DLayeredWidth);
  fill(to.maxTexture2D, cudaDevAttrMaxTexture2DWidth);
  fill(to.maxTexture2DMipmap, cudaDevAttrMaxTexture2DMipmappedWidth);
  fill(to.maxTexture2DLinear, cudaDevAttrMaxTexture2DLinearWidth);
  fill(to.maxTexture2DGather, cudaDevAttrMaxTexture2DGatherWidth);
  fill(to.maxTexture2DLayered, cudaDevAttrMaxTexture2DLayeredWidth);
  fill(to.maxTexture3D, cudaDevAttrMaxTexture3DWidth);
  fill(to.maxTexture3DAlt, cudaDevAttrMaxTexture3DWidthAlt);
  fill(to.maxTextureCubemap, cudaDevAttrMaxTextureCubemapWidth);
  fill(to.maxTextureCubemapLayered, cudaDevAttrMaxTextureCubemapLayeredWidth);
  fill(to.surfaceAlignment, cudaDevAttrSurfaceAlignment);
  fill(to.maxSurface1D, cudaDevAttrMaxSurface1DWidth);
  fill(to.maxSurface1DLayered, cudaDevAttrMaxSurface1DLayeredWidth);
  fill(to.maxSurface2D, cudaDevAttrMaxSurface2DWidth);
  fill(to.maxSurface2DLayered, cudaDevAttrMaxSurface2DLayeredWidth);
  fill(to.maxSurface3D, cudaDevAttrMaxSurface3DWidth);
  fill(to.maxSurfaceCubemap, cudaDevAttrMaxSurfaceCubemapWidth);
  fill(to.maxSurfaceCubemapLayered, cudaDevAttrMaxSurfaceCubemapLayeredWidth);
}

}  // namespace

extern "C" {

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  DeviceFacts facts{};
  const cudaError_t error = properties == nullptr
                                ? fail(__func__, cudaErrorInvalidValue)
                                : call(__func__, "device facts", out(&facts), device);
  if (error == cudaSuccess) {
    *properties = {};
    memcpy(properties->name, facts.name, sizeof facts.name);
    properties->totalGlobalMem = facts.memory_bytes;
    fill_resources(*properties, {facts});
    fill_features(*properties, {facts});
    fill_textures(*properties, {facts});
  }
  return error;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return call(__func__, "device attribute", out(value), attribute, device);
}
}
