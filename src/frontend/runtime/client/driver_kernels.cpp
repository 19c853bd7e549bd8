// The driver API's functions and launches. A library's kernel is a function too.
#include "driver.hpp"
#include "graph_requests.hpp"

namespace {

CUresult function_attribute(int* value, CUfunction_attribute attribute, const void* function) {
  cudaFuncAttributes of;
  if (const cudaError_t error = cudaFuncGetAttributes(&of, function)) {
    return driver_result(error);
  }
  // In the order of CUfunction_attribute.
  const long long values[] = {
    of.maxThreadsPerBlock,
    static_cast<long long>(of.sharedSizeBytes),
    static_cast<long long>(of.constSizeBytes),
    static_cast<long long>(of.localSizeBytes),
    of.numRegs,
    of.ptxVersion,
    of.binaryVersion,
    of.cacheModeCA,
    of.maxDynamicSharedSizeBytes,
    of.preferredShmemCarveout,
#if CUDART_VERSION >= 12000
    of.clusterDimMustBeSet,
    of.requiredClusterWidth,
    of.requiredClusterHeight,
    of.requiredClusterDepth,
    of.nonPortableClusterSizeAllowed
#endif
  };
  const auto index = static_cast<size_t>(attribute);
  return index >= CU_FUNC_ATTRIBUTE_MAX
             ? CUDA_ERROR_INVALID_VALUE
             : give_result(value, index < sizeof values / sizeof *values ? values[index] : 0);
}

/// The largest block among those that put most threads on an SM.
CUresult best_block_size(int* grid, int* block, CUfunction function, CUoccupancyB2DSize shared_for,
                         size_t shared_bytes, int limit) {
  constexpr int kWarp = 32;
  int most = 0;
  int sms = 0;
  CUresult result = function_attribute(&most, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
  if (grid == nullptr || block == nullptr || limit < 0) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
  *grid = *block = 0;
  int best = 0;
  for (int threads = limit > 0 && limit < most ? limit : most;
       threads > 0 && result == CUDA_SUCCESS; threads = (threads - 1) / kWarp * kWarp) {
    int blocks = 0;
    result = driver_result(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
        &blocks, function, threads, shared_for != nullptr ? shared_for(threads) : shared_bytes));
    if (blocks * threads > best) {
      best = blocks * threads;
      *grid = blocks * sms;
      *block = threads;
    }
  }
  return result;
}

cudaError_t launch_by_driver(const char* api, LaunchRequest request, CUstream stream,
                             void** extra) {
  request.packed_arguments = packed_arguments_in(extra);
  return request.arguments != 0 && request.packed_arguments.address != 0
             ? fail(api, cudaErrorInvalidValue)
             : call(api, "launch", request, stream);
}

#if GPUSIM_API_VERSION >= 11080
LaunchRequest driver_request(const CUlaunchConfig* config, CUfunction function, void** arguments) {
  LaunchRequest request =
      launch_request(function, dim3(config->gridDimX, config->gridDimY, config->gridDimZ),
                     dim3(config->blockDimX, config->blockDimY, config->blockDimZ), arguments,
                     config->sharedMemBytes);
  static_assert(sizeof(CUlaunchAttribute) == sizeof(cudaLaunchAttribute));
  for (unsigned each = 0; each < config->numAttrs; ++each) {
    apply(reinterpret_cast<const cudaLaunchAttribute&>(config->attrs[each]), request);
  }
  return request;
}
#endif

}  // namespace

#define GPUSIM_GEOMETRY                                                                  \
  unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y, \
      unsigned block_z, unsigned shared_bytes

GPUSIM_DRIVER(Init, cuFuncGetAttribute,
              (int* value, CUfunction_attribute attribute, CUfunction function),
              function_attribute(value, attribute, function))
GPUSIM_DRIVER(Init, cuFuncSetAttribute,
              (CUfunction function, CUfunction_attribute attribute, int value),
              call(api, "set function attribute", function, attribute, value))
GPUSIM_DRIVER(Init, cuFuncSetCacheConfig, (CUfunction function, CUfunc_cache preference),
              cudaFuncSetCacheConfig(function, static_cast<cudaFuncCache>(preference)))
GPUSIM_DRIVER(Init, cuFuncGetName, (const char** name, CUfunction function),
              cudaFuncGetName(name, function))
GPUSIM_DRIVER(Init, cuFuncGetModule, (CUmodule * module, CUfunction function),
              call(api, "function module", out(module), function))
GPUSIM_DRIVER(Init, cuFuncGetParamInfo,
              (CUfunction function, size_t index, size_t* offset, size_t* bytes),
              call(api, "function parameter", function, index, out(offset), out(bytes)))

GPUSIM_DRIVER(Context, cuOccupancyMaxActiveBlocksPerMultiprocessor,
              (int* blocks, CUfunction function, int threads, size_t shared_bytes),
              cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads,
                                                            shared_bytes))
GPUSIM_DRIVER(Context, cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
              (int* blocks, CUfunction function, int threads, size_t shared_bytes, unsigned),
              cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads,
                                                            shared_bytes))
GPUSIM_DRIVER(Context, cuOccupancyAvailableDynamicSMemPerBlock,
              (size_t * bytes, CUfunction function, int blocks, int threads),
              cudaOccupancyAvailableDynamicSMemPerBlock(bytes, function, blocks, threads))
GPUSIM_DRIVER(Context, cuOccupancyMaxPotentialBlockSize,
              (int* grid, int* block, CUfunction function, CUoccupancyB2DSize shared_for,
               size_t shared_bytes, int limit),
              best_block_size(grid, block, function, shared_for, shared_bytes, limit))
GPUSIM_DRIVER(Context, cuOccupancyMaxPotentialBlockSizeWithFlags,
              (int* grid, int* block, CUfunction function, CUoccupancyB2DSize shared_for,
               size_t shared_bytes, int limit, unsigned),
              best_block_size(grid, block, function, shared_for, shared_bytes, limit))

GPUSIM_DRIVER(
    Context, cuLaunchKernel,
    (CUfunction function, GPUSIM_GEOMETRY, CUstream stream, void** arguments, void** extra),
    launch_by_driver(api,
                     launch_request(function, dim3(grid_x, grid_y, grid_z),
                                    dim3(block_x, block_y, block_z), arguments, shared_bytes),
                     stream, extra))
GPUSIM_DRIVER(Context, cuLaunchCooperativeKernel,
              (CUfunction function, GPUSIM_GEOMETRY, CUstream stream, void** arguments),
              cudaLaunchCooperativeKernel(function, dim3(grid_x, grid_y, grid_z),
                                          dim3(block_x, block_y, block_z), arguments, shared_bytes,
                                          stream))
#if GPUSIM_API_VERSION >= 11080
GPUSIM_DRIVER(Context, cuLaunchKernelEx,
              (const CUlaunchConfig* config, CUfunction function, void** arguments, void** extra),
              config == nullptr ? fail(api, cudaErrorInvalidValue)
                                : launch_by_driver(api, driver_request(config, function, arguments),
                                                   config->hStream, extra))
GPUSIM_DRIVER(Context, cuOccupancyMaxActiveClusters,
              (int* clusters, CUfunction function, const CUlaunchConfig* config),
              config == nullptr ? fail(api, cudaErrorInvalidValue)
                                : call(api, "resident clusters", out(clusters),
                                       driver_request(config, function, nullptr)))
GPUSIM_DRIVER(Context, cuOccupancyMaxPotentialClusterSize,
              (int* blocks, CUfunction function, const CUlaunchConfig* config),
              config == nullptr ? fail(api, cudaErrorInvalidValue)
                                : call(api, "largest cluster", out(blocks),
                                       driver_request(config, function, nullptr)))
#endif

#if GPUSIM_API_VERSION >= 12000
GPUSIM_DRIVER(Context, cuKernelGetFunction, (CUfunction * function, CUkernel kernel),
              give_result(function, static_cast<void*>(kernel)))
GPUSIM_DRIVER(Init, cuKernelGetLibrary, (CUlibrary * library, CUkernel kernel),
              call(api, "function module", out(library), kernel))
GPUSIM_DRIVER(Init, cuKernelGetName, (const char** name, CUkernel kernel),
              cudaFuncGetName(name, kernel))
GPUSIM_DRIVER(Init, cuKernelGetAttribute,
              (int* value, CUfunction_attribute attribute, CUkernel kernel, CUdevice),
              function_attribute(value, attribute, kernel))
GPUSIM_DRIVER(Init, cuKernelSetAttribute,
              (CUfunction_attribute attribute, int value, CUkernel kernel, CUdevice),
              call(api, "set function attribute", kernel, attribute, value))
GPUSIM_DRIVER(Init, cuKernelGetParamInfo,
              (CUkernel kernel, size_t index, size_t* offset, size_t* bytes),
              call(api, "function parameter", kernel, index, out(offset), out(bytes)))
#endif

extern "C" {

/// A function's handle is its address on the host.
cudaError_t cudaGetFuncBySymbol(cudaFunction_t* function, const void* symbol) {
  FunctionFacts facts;
  const cudaError_t error = function == nullptr
                                ? fail(__func__, cudaErrorInvalidValue)
                                : call(__func__, "function facts", out(&facts), symbol);
  if (error == cudaSuccess) {
    *function = pointer_at<cudaFunction_t>(address_of(symbol));
  }
  return error;
}
}
