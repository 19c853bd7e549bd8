// The driver API's devices and contexts. Every context is a view of the one device's state,
// so memory and modules are not private to one.
#include "driver.hpp"

#include <stdio.h>

struct CUctx_st {
  unsigned flags;
  bool is_destroyed;
};

namespace gpusim::client {
namespace {

struct ContextStack {
  CUcontext context;
  ContextStack* below;
};

bool is_initialized;
CUctx_st primary_context;
int primary_references;
int created_contexts;
thread_local ContextStack* context_stack;

/// The runtime makes the primary context current.
CUcontext current_context() {
  if (context_stack != nullptr) {
    return context_stack->context;
  }
  return uses_runtime() ? &primary_context : nullptr;
}

CUresult check_device(CUdevice device) {
  return device == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

template <typename T, typename Value>
CUresult give_for_device(CUdevice device, T* result, Value value) {
  return device == 0 ? give_result(result, value) : CUDA_ERROR_INVALID_DEVICE;
}

CUresult push_context(CUcontext context) {
  if (context == nullptr || context->is_destroyed) {
    return context == nullptr ? CUDA_ERROR_INVALID_VALUE : CUDA_ERROR_CONTEXT_IS_DESTROYED;
  }
  context_stack = new ContextStack{context, context_stack};
  return CUDA_SUCCESS;
}

CUresult pop_context(CUcontext* popped) {
  if (popped != nullptr) {
    *popped = current_context();
  }
  const CUresult result = current_context() != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
  if (const ContextStack* const top = context_stack) {
    context_stack = top->below;
    delete top;
  }
  return result;
}

CUresult set_context(CUcontext context) {
  pop_context(nullptr);
  return context != nullptr ? push_context(context) : CUDA_SUCCESS;
}

CUresult create_context(CUcontext* context, unsigned flags, CUdevice device) {
  if (device != 0 || context == nullptr) {
    return device != 0 ? CUDA_ERROR_INVALID_DEVICE : CUDA_ERROR_INVALID_VALUE;
  }
  __atomic_add_fetch(&created_contexts, 1, __ATOMIC_SEQ_CST);
  return push_context(*context = new CUctx_st{flags, false});
}

/// The last context takes its memory and any fault with it.
CUresult end_context() {
  if (__atomic_load_n(&created_contexts, __ATOMIC_SEQ_CST) == 0 &&
      __atomic_load_n(&primary_references, __ATOMIC_SEQ_CST) == 0 && !uses_runtime()) {
    return driver_result(cudaDeviceReset());
  }
  return CUDA_SUCCESS;
}

/// It is never freed, so that a later use of it can be refused.
CUresult destroy_context(CUcontext context) {
  if (context == nullptr || context == &primary_context || context->is_destroyed) {
    return context == nullptr ? CUDA_ERROR_INVALID_VALUE : CUDA_ERROR_INVALID_CONTEXT;
  }
  if (context == current_context()) {
    pop_context(nullptr);
  }
  context->is_destroyed = true;
  __atomic_sub_fetch(&created_contexts, 1, __ATOMIC_SEQ_CST);
  return end_context();
}

CUresult retain_primary(CUcontext* context, CUdevice device) {
  const CUresult result = give_for_device(device, context, &primary_context);
  __atomic_add_fetch(&primary_references, result == CUDA_SUCCESS ? 1 : 0, __ATOMIC_SEQ_CST);
  return result;
}

CUresult release_primary(CUdevice device) {
  if (device != 0 || __atomic_load_n(&primary_references, __ATOMIC_SEQ_CST) == 0) {
    return device != 0 ? CUDA_ERROR_INVALID_DEVICE : CUDA_ERROR_INVALID_CONTEXT;
  }
  __atomic_sub_fetch(&primary_references, 1, __ATOMIC_SEQ_CST);
  return end_context();
}

CUresult describe_primary(CUdevice device, unsigned* flags, int* is_active) {
  const CUresult result = give_for_device(device, flags, primary_context.flags);
  return result != CUDA_SUCCESS ? result
                                : give_result(is_active, primary_references > 0 || uses_runtime());
}

CUresult initialize(unsigned flags) {
  is_initialized = is_initialized || flags == 0;
  return flags == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

template <typename Use>
CUresult with_properties(const void* result, CUdevice device, Use use) {
  cudaDeviceProp properties;
  const cudaError_t error =
      result == nullptr ? cudaErrorInvalidValue : cudaGetDeviceProperties(&properties, device);
  if (error == cudaSuccess) {
    use(properties);
  }
  return driver_result(error);
}

}  // namespace

CUresult check_driver(const char* api, Needs needs) {
  if (needs != Needs::Nothing && !is_initialized && !uses_runtime()) {
    return driver_result(
        call(api, "fail because", cudaErrorInitializationError, text("is called before cuInit")));
  }
  const CUctx_st* const context = current_context();
  if (needs == Needs::Context && context == nullptr) {
    return driver_result(call(api, "fail because", cudaErrorDeviceUninitialized,
                              text("is called in a thread that has no current context")));
  }
  return needs == Needs::Context && context->is_destroyed ? CUDA_ERROR_CONTEXT_IS_DESTROYED
                                                          : CUDA_SUCCESS;
}

}  // namespace gpusim::client

GPUSIM_DRIVER(Nothing, cuInit, (unsigned flags), initialize(flags))
GPUSIM_DRIVER(Nothing, cuDriverGetVersion, (int* version), cudaDriverGetVersion(version))

GPUSIM_DRIVER(Init, cuDeviceGetCount, (int* count), give_result(count, 1))
GPUSIM_DRIVER(Init, cuDeviceGet, (CUdevice * device, int ordinal),
              give_for_device(ordinal, device, 0))
GPUSIM_DRIVER(Init, cuDeviceGetAttribute,
              (int* value, CUdevice_attribute attribute, CUdevice device),
              cudaDeviceGetAttribute(value, static_cast<cudaDeviceAttr>(attribute), device))
GPUSIM_DRIVER(Init, cuDeviceGetName, (char* name, int size, CUdevice device),
              with_properties(size > 0 ? name : nullptr, device, [&](const cudaDeviceProp& of) {
                snprintf(name, size, "%s", of.name);
              }))
GPUSIM_DRIVER(Init, cuDeviceTotalMem, (size_t * bytes, CUdevice device),
              with_properties(bytes, device,
                              [&](const cudaDeviceProp& of) { *bytes = of.totalGlobalMem; }))
GPUSIM_DRIVER(Init, cuDeviceGetUuid, (CUuuid * uuid, CUdevice device),
              with_properties(uuid, device, [&](const cudaDeviceProp& of) {
                memcpy(uuid, &of.uuid, sizeof *uuid);
              }))
GPUSIM_DRIVER(Init, cuDeviceComputeCapability, (int* major, int* minor, CUdevice device),
              with_properties(minor != nullptr ? major : nullptr, device,
                              [&](const cudaDeviceProp& of) {
                                *major = of.major;
                                *minor = of.minor;
                              }))
GPUSIM_DRIVER(Init, cuDeviceGetPCIBusId, (char* id, int size, CUdevice device),
              cudaDeviceGetPCIBusId(id, size, device))
GPUSIM_DRIVER(Init, cuDeviceCanAccessPeer, (int* can, CUdevice device, CUdevice peer),
              cudaDeviceCanAccessPeer(can, device, peer))

GPUSIM_DRIVER(Init, cuDevicePrimaryCtxRetain, (CUcontext * context, CUdevice device),
              retain_primary(context, device))
GPUSIM_DRIVER(Init, cuDevicePrimaryCtxRelease, (CUdevice device), release_primary(device))
GPUSIM_DRIVER(Init, cuDevicePrimaryCtxReset, (CUdevice device),
              device != 0 || created_contexts > 0 ? check_device(device)
                                                  : driver_result(cudaDeviceReset()))
GPUSIM_DRIVER(Init, cuDevicePrimaryCtxSetFlags, (CUdevice device, unsigned flags),
              give_for_device(device, &primary_context.flags, flags))
GPUSIM_DRIVER(Init, cuDevicePrimaryCtxGetState, (CUdevice device, unsigned* flags, int* is_active),
              describe_primary(device, flags, is_active))

#if GPUSIM_API_VERSION >= 13000
GPUSIM_DRIVER(Init, cuCtxCreate,
              (CUcontext * context, CUctxCreateParams*, unsigned flags, CUdevice device),
              create_context(context, flags, device))
#else
GPUSIM_DRIVER(Init, cuCtxCreate, (CUcontext * context, unsigned flags, CUdevice device),
              create_context(context, flags, device))
#endif
GPUSIM_DRIVER(Init, cuCtxDestroy, (CUcontext context), destroy_context(context))
GPUSIM_DRIVER(Init, cuCtxDetach, (CUcontext context), destroy_context(context))
GPUSIM_DRIVER(Init, cuCtxPushCurrent, (CUcontext context), push_context(context))
GPUSIM_DRIVER(Init, cuCtxPopCurrent, (CUcontext * context), pop_context(context))
GPUSIM_DRIVER(Init, cuCtxSetCurrent, (CUcontext context), set_context(context))
GPUSIM_DRIVER(Init, cuCtxGetCurrent, (CUcontext * context), give_result(context, current_context()))
GPUSIM_DRIVER(Init, cuCtxGetApiVersion, (CUcontext, unsigned* version), give_result(version, 3020))
GPUSIM_DRIVER(Context, cuCtxGetDevice, (CUdevice * device), give_result(device, 0))
GPUSIM_DRIVER(Context, cuCtxGetFlags, (unsigned* flags),
              give_result(flags, current_context()->flags))
GPUSIM_DRIVER(Context, cuCtxSynchronize, (), cudaDeviceSynchronize())
GPUSIM_DRIVER(Context, cuCtxGetLimit, (size_t * value, CUlimit limit),
              cudaDeviceGetLimit(value, static_cast<cudaLimit>(limit)))
GPUSIM_DRIVER(Context, cuCtxSetLimit, (CUlimit limit, size_t value),
              cudaDeviceSetLimit(static_cast<cudaLimit>(limit), value))
GPUSIM_DRIVER(Context, cuCtxGetCacheConfig, (CUfunc_cache * preference),
              cudaDeviceGetCacheConfig(reinterpret_cast<cudaFuncCache*>(preference)))
GPUSIM_DRIVER(Context, cuCtxSetCacheConfig, (CUfunc_cache preference),
              cudaDeviceSetCacheConfig(static_cast<cudaFuncCache>(preference)))
GPUSIM_DRIVER(Context, cuCtxGetStreamPriorityRange, (int* least, int* greatest),
              cudaDeviceGetStreamPriorityRange(least, greatest))
GPUSIM_DRIVER(Context, cuCtxResetPersistingL2Cache, (), cudaCtxResetPersistingL2Cache())
GPUSIM_DRIVER(Context, cuCtxEnablePeerAccess, (CUcontext, unsigned),
              CUDA_ERROR_PEER_ACCESS_UNSUPPORTED)
GPUSIM_DRIVER(Context, cuCtxDisablePeerAccess, (CUcontext), CUDA_ERROR_PEER_ACCESS_NOT_ENABLED)
GPUSIM_DRIVER(Context, cuProfilerStart, (), cudaProfilerStart())
GPUSIM_DRIVER(Context, cuProfilerStop, (), cudaProfilerStop())
