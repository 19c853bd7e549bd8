// The choice of device, its limits and settings, errors, and the profiler's range.
#include <stdio.h>

#include "client.hpp"

namespace {

constexpr const char* kPciBusId = "0000:00:00.0";

template <typename T>
cudaError_t give(const char* api, T* result, T value) {
  if (result == nullptr) {
    return fail(api, cudaErrorInvalidValue);
  }
  *result = value;
  return cudaSuccess;
}

cudaError_t last_error(const char* api, bool clear) {
  cudaError_t last = cudaSuccess;
  const cudaError_t error = call(api, "last error", out(&last), clear);
  return error != cudaSuccess ? error : last;
}

}  // namespace

extern "C" {

cudaError_t cudaGetDeviceCount(int* count) {
  note_runtime_call();
  return give(__func__, count, 1);
}

cudaError_t cudaGetDevice(int* device) {
  note_runtime_call();
  return give(__func__, device, 0);
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* /*wanted*/) {
  return give(__func__, device, 0);
}

cudaError_t cudaSetDevice(int device) {
  return call(__func__, "set device", device);
}

cudaError_t cudaInitDevice(int device, unsigned /*device_flags*/, unsigned /*flags*/) {
  return call(__func__, "set device", device);
}

cudaError_t cudaSetValidDevices(int* devices, int count) {
  return call(__func__, "set device", count > 0 && devices != nullptr ? devices[0] : 0);
}

cudaError_t cudaDeviceGetPCIBusId(char* id, int size, int device) {
  if (id == nullptr || size <= 0 || device != 0) {
    return fail(__func__, device != 0 ? cudaErrorInvalidDevice : cudaErrorInvalidValue);
  }
  snprintf(id, size, "%s", kPciBusId);
  return cudaSuccess;
}

cudaError_t cudaDeviceGetByPCIBusId(int* device, const char* id) {
  return id == nullptr || strcmp(id, kPciBusId) != 0 ? fail(__func__, cudaErrorInvalidDevice)
                                                     : give(__func__, device, 0);
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return device != 0 || peer != 0 ? fail(__func__, cudaErrorInvalidDevice) : give(__func__, can, 0);
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned /*flags*/) {
  return fail(__func__, peer == 0 ? cudaErrorPeerAccessUnsupported : cudaErrorInvalidDevice);
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return fail(__func__, peer == 0 ? cudaErrorPeerAccessNotEnabled : cudaErrorInvalidDevice);
}

cudaError_t cudaDeviceGetP2PAttribute(int* /*value*/, cudaDeviceP2PAttr /*attribute*/, int /*from*/,
                                      int /*to*/) {
  return fail(__func__, cudaErrorInvalidDevice);
}

/// Programs check this before they use a feature, and the runtime has those of CUDA 12.8.
cudaError_t cudaDriverGetVersion(int* version) {
  constexpr int kOldestDriver = 12080;
  return give(__func__, version, CUDART_VERSION > kOldestDriver ? CUDART_VERSION : kOldestDriver);
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  return give(__func__, version, CUDART_VERSION);
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return call(__func__, "get limit", out(value), limit);
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return call(__func__, "set limit", limit, value);
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return call(__func__, "set setting", text("flags"), flags, cudaDeviceMask);
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  const cudaError_t error = call(__func__, "get setting", text("flags"), out(flags));
  if (error == cudaSuccess) {
    *flags |= cudaDeviceMapHost;
  }
  return error;
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  return call(__func__, "set setting", text("cache"), preference, cudaFuncCachePreferEqual);
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  return call(__func__, "get setting", text("cache"), out(preference));
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig width) {
  return call(__func__, "set setting", text("banks"), width, cudaSharedMemBankSizeEightByte);
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* width) {
  return give(__func__, width, cudaSharedMemBankSizeFourByte);
}

/// The model has no persisting lines to reset.
cudaError_t cudaCtxResetPersistingL2Cache() {
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
  return call(__func__, "synchronize");
}

cudaError_t cudaDeviceReset() {
  return call(__func__, "reset");
}

cudaError_t cudaProfilerStart() {
  return call(__func__, "profiler range", true);
}

cudaError_t cudaProfilerStop() {
  return call(__func__, "profiler range", false);
}

cudaError_t cudaGetLastError() {
  return last_error(__func__, true);
}

cudaError_t cudaPeekAtLastError() {
  return last_error(__func__, false);
}

const char* cudaGetErrorName(cudaError_t error) {
  return words_for(static_cast<Status>(error)).name;
}

const char* cudaGetErrorString(cudaError_t error) {
  return words_for(static_cast<Status>(error)).text;
}

// The names that CUDA 13 removed.

cudaError_t cudaThreadSynchronize() {
  return call(__func__, "synchronize");
}

cudaError_t cudaThreadExit() {
  return call(__func__, "reset");
}

cudaError_t cudaThreadGetLimit(size_t* value, cudaLimit limit) {
  return cudaDeviceGetLimit(value, limit);
}

cudaError_t cudaThreadSetLimit(cudaLimit limit, size_t value) {
  return cudaDeviceSetLimit(limit, value);
}

cudaError_t cudaThreadGetCacheConfig(cudaFuncCache* preference) {
  return cudaDeviceGetCacheConfig(preference);
}

cudaError_t cudaThreadSetCacheConfig(cudaFuncCache preference) {
  return cudaDeviceSetCacheConfig(preference);
}
}
