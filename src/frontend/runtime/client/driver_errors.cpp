// The driver API's error codes.
#include "driver.hpp"

namespace gpusim::client {
namespace {

// clang-format off
#define GPUSIM_DRIVER_ERRORS(X) \
  X(INVALID_VALUE) X(OUT_OF_MEMORY) X(NOT_INITIALIZED) X(DEINITIALIZED) X(PROFILER_DISABLED) \
  X(STUB_LIBRARY) X(NO_DEVICE) X(INVALID_DEVICE) X(INVALID_IMAGE) X(INVALID_CONTEXT) X(MAP_FAILED) \
  X(UNMAP_FAILED) X(ALREADY_MAPPED) X(NO_BINARY_FOR_GPU) X(NOT_MAPPED) X(ECC_UNCORRECTABLE) \
  X(UNSUPPORTED_LIMIT) X(CONTEXT_ALREADY_IN_USE) X(PEER_ACCESS_UNSUPPORTED) X(INVALID_PTX) \
  X(UNSUPPORTED_PTX_VERSION) X(INVALID_SOURCE) X(FILE_NOT_FOUND) X(SHARED_OBJECT_SYMBOL_NOT_FOUND) \
  X(SHARED_OBJECT_INIT_FAILED) X(OPERATING_SYSTEM) X(INVALID_HANDLE) X(ILLEGAL_STATE) X(NOT_FOUND) \
  X(NOT_READY) X(ILLEGAL_ADDRESS) X(LAUNCH_OUT_OF_RESOURCES) X(LAUNCH_TIMEOUT) \
  X(PEER_ACCESS_ALREADY_ENABLED) X(PEER_ACCESS_NOT_ENABLED) X(PRIMARY_CONTEXT_ACTIVE) \
  X(CONTEXT_IS_DESTROYED) X(ASSERT) X(TOO_MANY_PEERS) X(HOST_MEMORY_ALREADY_REGISTERED) \
  X(HOST_MEMORY_NOT_REGISTERED) X(HARDWARE_STACK_ERROR) X(ILLEGAL_INSTRUCTION) \
  X(MISALIGNED_ADDRESS) X(INVALID_ADDRESS_SPACE) X(INVALID_PC) X(LAUNCH_FAILED) \
  X(COOPERATIVE_LAUNCH_TOO_LARGE) X(NOT_PERMITTED) X(NOT_SUPPORTED) X(SYSTEM_NOT_READY) \
  X(SYSTEM_DRIVER_MISMATCH) X(STREAM_CAPTURE_UNSUPPORTED) X(STREAM_CAPTURE_INVALIDATED) \
  X(STREAM_CAPTURE_MERGE) X(STREAM_CAPTURE_UNMATCHED) X(STREAM_CAPTURE_UNJOINED) \
  X(STREAM_CAPTURE_ISOLATION) X(STREAM_CAPTURE_IMPLICIT) X(CAPTURED_EVENT) \
  X(STREAM_CAPTURE_WRONG_THREAD) X(TIMEOUT) X(GRAPH_EXEC_UPDATE_FAILURE) X(UNKNOWN)
// clang-format on

/// Null for a number that is no error.
const char* driver_error_name(CUresult result) {
  switch (result) {
#define GPUSIM_CASE(name) \
  case CUDA_ERROR_##name: \
    return "CUDA_ERROR_" #name;
    GPUSIM_DRIVER_ERRORS(GPUSIM_CASE)
#undef GPUSIM_CASE
    default:
      return result == CUDA_SUCCESS ? "CUDA_SUCCESS" : nullptr;
  }
}

/// The two APIs have the same texts for the numbers that they share.
CUresult describe_error(CUresult result, const char** words, bool as_name) {
  const char* const name = driver_error_name(result);
  const bool is_text = name != nullptr && !as_name;
  const CUresult given =
      give_result(words, is_text ? words_for(static_cast<Status>(result)).text : name);
  return name != nullptr ? given : CUDA_ERROR_INVALID_VALUE;
}

}  // namespace

/// The numbers are the same, but for some low ones that only the runtime has.
CUresult driver_result(cudaError_t error) {
  if (error == cudaErrorInvalidSymbol) {
    return CUDA_ERROR_NOT_FOUND;
  }
  if (error == cudaErrorInvalidDeviceFunction) {
    return CUDA_ERROR_INVALID_HANDLE;
  }
  return error > cudaErrorCudartUnloading && error < cudaErrorNoDevice
             ? CUDA_ERROR_INVALID_VALUE
             : static_cast<CUresult>(error);
}

}  // namespace gpusim::client

GPUSIM_DRIVER(Nothing, cuGetErrorName, (CUresult result, const char** name),
              describe_error(result, name, true))
GPUSIM_DRIVER(Nothing, cuGetErrorString, (CUresult result, const char** words),
              describe_error(result, words, false))
