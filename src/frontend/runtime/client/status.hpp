// CUDA's error codes: each one's name after "cudaError", its number, and cudaGetErrorString's text.
#pragma once

#include <stdint.h>

// clang-format off
#define GPUSIM_CUDA_ERRORS(X) \
  X(InvalidValue, 1, "invalid argument") \
  X(MemoryAllocation, 2, "out of memory") \
  X(InitializationError, 3, "initialization error") \
  X(CudartUnloading, 4, "driver shutting down") \
  X(ProfilerDisabled, 5, "profiler disabled while using external profiling tool") \
  X(InvalidConfiguration, 9, "invalid configuration argument") \
  X(InvalidPitchValue, 12, "invalid pitch argument") \
  X(InvalidSymbol, 13, "invalid device symbol") \
  X(InvalidHostPointer, 16, "invalid host pointer") \
  X(InvalidDevicePointer, 17, "invalid device pointer") \
  X(InvalidTexture, 18, "invalid texture reference") \
  X(InvalidTextureBinding, 19, "texture is not bound to a pointer") \
  X(InvalidChannelDescriptor, 20, "invalid channel descriptor") \
  X(InvalidMemcpyDirection, 21, "invalid copy direction for memcpy") \
  X(InvalidFilterSetting, 26, "linear filtering not supported for non-float type") \
  X(InvalidNormSetting, 27, "read as normalized float not supported for data type") \
  X(NotYetImplemented, 31, "feature not yet implemented") \
  X(StubLibrary, 34, "CUDA driver is a stub library") \
  X(InsufficientDriver, 35, "CUDA driver version is insufficient for CUDA runtime version") \
  X(InvalidSurface, 37, "invalid surface reference") \
  X(DevicesUnavailable, 46, "CUDA-capable device(s) is/are busy or unavailable") \
  X(MissingConfiguration, 52, "__global__ function call is not configured") \
  X(PriorLaunchFailure, 53, "unspecified launch failure in prior launch") \
  X(LaunchMaxDepthExceeded, 65, "launch would exceed maximum depth of nested launches") \
  X(LaunchPendingCountExceeded, 69, \
    "launch failed because launch would exceed cudaLimitDevRuntimePendingLaunchCount") \
  X(InvalidDeviceFunction, 98, "invalid device function") \
  X(NoDevice, 100, "no CUDA-capable device is detected") \
  X(InvalidDevice, 101, "invalid device ordinal") \
  X(StartupFailure, 127, "startup failure in cuda runtime") \
  X(InvalidKernelImage, 200, "device kernel image is invalid") \
  X(DeviceUninitialized, 201, "invalid device context") \
  X(MapBufferObjectFailed, 205, "mapping of buffer object failed") \
  X(UnmapBufferObjectFailed, 206, "unmapping of buffer object failed") \
  X(AlreadyMapped, 208, "resource already mapped") \
  X(NoKernelImageForDevice, 209, "no kernel image is available for execution on the device") \
  X(NotMapped, 211, "resource not mapped") \
  X(ECCUncorrectable, 214, "uncorrectable ECC error encountered") \
  X(UnsupportedLimit, 215, "limit is not supported on this architecture") \
  X(DeviceAlreadyInUse, 216, "exclusive-thread device already in use by a different thread") \
  X(PeerAccessUnsupported, 217, "peer access is not supported between these two devices") \
  X(InvalidPtx, 218, "a PTX JIT compilation failed") \
  X(UnsupportedPtxVersion, 222, "the provided PTX was compiled with an unsupported toolchain.") \
  X(InvalidSource, 300, "device kernel image is invalid") \
  X(FileNotFound, 301, "file not found") \
  X(SharedObjectSymbolNotFound, 302, "shared object symbol not found") \
  X(SharedObjectInitFailed, 303, "shared object initialization failed") \
  X(OperatingSystem, 304, "OS call failed or operation not supported on this OS") \
  X(InvalidResourceHandle, 400, "invalid resource handle") \
  X(IllegalState, 401, "the operation cannot be performed in the present state") \
  X(LossyQuery, 402, "attempted introspection would be semantically lossy") \
  X(SymbolNotFound, 500, "named symbol not found") \
  X(NotReady, 600, "device not ready") \
  X(IllegalAddress, 700, "an illegal memory access was encountered") \
  X(LaunchOutOfResources, 701, "too many resources requested for launch") \
  X(LaunchTimeout, 702, "the launch timed out and was terminated") \
  X(PeerAccessAlreadyEnabled, 704, "peer access is already enabled") \
  X(PeerAccessNotEnabled, 705, "peer access has not been enabled") \
  X(SetOnActiveProcess, 708, "cannot set while device is active in this process") \
  X(ContextIsDestroyed, 709, "context is destroyed") \
  X(Assert, 710, "device-side assert triggered") \
  X(TooManyPeers, 711, "peer mapping resources exhausted") \
  X(HostMemoryAlreadyRegistered, 712, \
    "part or all of the requested memory range is already mapped") \
  X(HostMemoryNotRegistered, 713, "pointer does not correspond to a registered memory region") \
  X(HardwareStackError, 714, "hardware stack error") \
  X(IllegalInstruction, 715, "an illegal instruction was encountered") \
  X(MisalignedAddress, 716, "misaligned address") \
  X(InvalidAddressSpace, 717, "operation not supported on global/shared address space") \
  X(InvalidPc, 718, "invalid program counter") \
  X(LaunchFailure, 719, "unspecified launch failure") \
  X(CooperativeLaunchTooLarge, 720, "too many blocks in cooperative launch") \
  X(NotPermitted, 800, "operation not permitted") \
  X(NotSupported, 801, "operation not supported") \
  X(SystemNotReady, 802, "system not yet initialized") \
  X(SystemDriverMismatch, 803, "system has unsupported display driver / cuda driver combination") \
  X(StreamCaptureUnsupported, 900, "operation not permitted when stream is capturing") \
  X(StreamCaptureInvalidated, 901, "operation failed due to a previous error during capture") \
  X(StreamCaptureMerge, 902, "operation would result in a merge of separate capture sequences") \
  X(StreamCaptureUnmatched, 903, "capture was not ended in the same stream as it began") \
  X(StreamCaptureUnjoined, 904, "capturing stream has unjoined work") \
  X(StreamCaptureIsolation, 905, "dependency created on uncaptured work in another stream") \
  X(StreamCaptureImplicit, 906, \
    "operation would make the legacy stream depend on a capturing blocking stream") \
  X(CapturedEvent, 907, \
    "operation not permitted on an event last recorded in a capturing stream") \
  X(StreamCaptureWrongThread, 908, \
    "attempt to terminate a thread-local capture sequence from another thread") \
  X(Timeout, 909, "wait operation timed out") \
  X(GraphExecUpdateFailure, 910, \
    "the graph update was not performed because it included changes which violated " \
    "constraints specific to instantiated graph update") \
  X(InvalidClusterSize, 912, \
    "a kernel launch error has occurred due to cluster misconfiguration") \
  X(Unknown, 999, "unknown error")
// clang-format on

namespace gpusim::protocol {

enum class Status : int32_t {
  Success = 0,
#define GPUSIM_ENUMERATOR(name, number, text) name = (number),
  GPUSIM_CUDA_ERRORS(GPUSIM_ENUMERATOR)
#undef GPUSIM_ENUMERATOR
};

struct StatusWords {
  const char* name;
  const char* text;
};

inline StatusWords words_for(Status status) {
  switch (status) {
    case Status::Success:
      return {"cudaSuccess", "no error"};
#define GPUSIM_CASE(name, number, text) \
  case Status::name:                    \
    return {"cudaError" #name, text};
      GPUSIM_CUDA_ERRORS(GPUSIM_CASE)
#undef GPUSIM_CASE
  }
  return {"unrecognized error code", "unrecognized error code"};
}

}  // namespace gpusim::protocol
