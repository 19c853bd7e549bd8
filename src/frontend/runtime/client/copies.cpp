// Copies, memsets and symbols.
#include "client.hpp"

namespace gpusim::client {

Operand pointer_operand(const void* pointer, size_t pitch) {
  Operand operand;
  operand.handle = address_of(pointer);
  operand.pitch = pitch;
  return operand;
}

Operand symbol_operand(const void* symbol, size_t offset) {
  return {Operand::Kind::Symbol, address_of(symbol), offset};
}

namespace {

Operand operand_3d(cudaArray_const_t array, const cudaPitchedPtr& pointer, const cudaPos& at) {
  if (array != nullptr) {
    return {Operand::Kind::Array, address_of(array), at.x, at.y, at.z};
  }
  return {Operand::Kind::Pointer, address_of(pointer.ptr), at.x, at.y, at.z, pointer.pitch,
          pointer.ysize};
}

template <typename Parameters>
CopyRequest request_3d(const Parameters& given, cudaMemcpyKind kind) {
  CopyRequest request =
      copy_request(operand_3d(given.dstArray, given.dstPtr, given.dstPos),
                   operand_3d(given.srcArray, given.srcPtr, given.srcPos),
                   {given.extent.width, given.extent.height, given.extent.depth}, kind);
  request.in_elements = true;
  return request;
}

CopyRequest request_1d(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return copy_request(pointer_operand(to), pointer_operand(from), {bytes}, kind);
}

cudaError_t set_bytes(const char* api, const cudaPitchedPtr& to, int value, const Extent& extent,
                      cudaStream_t stream) {
  return call(api, "memset",
              MemsetRequest{operand_3d(nullptr, to, {}), extent, static_cast<uint8_t>(value)},
              stream);
}

}  // namespace

CopyRequest copy_request(const Operand& to, const Operand& from, const Extent& extent,
                         cudaMemcpyKind kind) {
  return {to, from, extent, static_cast<CopyKind>(kind)};
}

CopyRequest copy_request(const cudaMemcpy3DParms& parameters) {
  return request_3d(parameters, parameters.kind);
}

cudaError_t copy(const char* api, const CopyRequest& request) {
  return call(api, "copy", request, 0);
}

cudaError_t copy_async(const char* api, const CopyRequest& request, cudaStream_t stream) {
  return call(api, "copy async", request, stream);
}

}  // namespace gpusim::client

extern "C" {

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return copy(__func__, request_1d(to, from, bytes, kind));
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copy_async(__func__, request_1d(to, from, bytes, kind), stream);
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                size_t bytes, cudaStream_t stream) {
  return to_device != 0 || from_device != 0
             ? fail(__func__, cudaErrorInvalidDevice)
             : copy_async(__func__, request_1d(to, from, bytes, cudaMemcpyDeviceToDevice), stream);
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                           size_t bytes) {
  const CalledAs as(__func__);
  return cudaMemcpyPeerAsync(to, to_device, from, from_device, bytes, nullptr);
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
  return copy(__func__, copy_request(pointer_operand(to, to_pitch),
                                     pointer_operand(from, from_pitch), {width, height}, kind));
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return copy_async(__func__,
                    copy_request(pointer_operand(to, to_pitch), pointer_operand(from, from_pitch),
                                 {width, height}, kind),
                    stream);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* parameters) {
  return parameters == nullptr ? fail(__func__, cudaErrorInvalidValue)
                               : copy(__func__, copy_request(*parameters));
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* parameters, cudaStream_t stream) {
  return parameters == nullptr ? fail(__func__, cudaErrorInvalidValue)
                               : copy_async(__func__, copy_request(*parameters), stream);
}

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* parameters, cudaStream_t stream) {
  if (parameters == nullptr) {
    return fail(__func__, cudaErrorInvalidValue);
  }
  return parameters->srcDevice != 0 || parameters->dstDevice != 0
             ? fail(__func__, cudaErrorInvalidDevice)
             : copy_async(__func__, request_3d(*parameters, cudaMemcpyDeviceToDevice), stream);
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* parameters) {
  const CalledAs as(__func__);
  return cudaMemcpy3DPeerAsync(parameters, nullptr);
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return copy(__func__,
              copy_request(symbol_operand(symbol, offset), pointer_operand(from), {bytes}, kind));
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_async(
      __func__, copy_request(symbol_operand(symbol, offset), pointer_operand(from), {bytes}, kind),
      stream);
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  return copy(__func__,
              copy_request(pointer_operand(to), symbol_operand(symbol, offset), {bytes}, kind));
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_async(
      __func__, copy_request(pointer_operand(to), symbol_operand(symbol, offset), {bytes}, kind),
      stream);
}

cudaError_t cudaGetSymbolAddress(void** address, const void* symbol) {
  return call(__func__, "symbol address", out(address), symbol);
}

cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
  return call(__func__, "symbol size", out(size), symbol);
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  return set_bytes(__func__, {to}, value, {bytes}, nullptr);
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return set_bytes(__func__, {to}, value, {bytes}, stream);
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return set_bytes(__func__, {to, pitch}, value, {width, height}, nullptr);
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return set_bytes(__func__, {to, pitch}, value, {width, height}, stream);
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  return set_bytes(__func__, to, value, {extent.width, extent.height, extent.depth}, nullptr);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent,
                              cudaStream_t stream) {
  return set_bytes(__func__, to, value, {extent.width, extent.height, extent.depth}, stream);
}
}

GPUSIM_PER_THREAD(cudaMemcpy, _ptds)
GPUSIM_PER_THREAD(cudaMemcpy2D, _ptds)
GPUSIM_PER_THREAD(cudaMemcpy3D, _ptds)
GPUSIM_PER_THREAD(cudaMemcpy3DPeer, _ptds)
GPUSIM_PER_THREAD(cudaMemcpyToSymbol, _ptds)
GPUSIM_PER_THREAD(cudaMemcpyFromSymbol, _ptds)
GPUSIM_PER_THREAD(cudaMemset, _ptds)
GPUSIM_PER_THREAD(cudaMemset2D, _ptds)
GPUSIM_PER_THREAD(cudaMemset3D, _ptds)
GPUSIM_PER_THREAD(cudaMemcpyAsync, _ptsz)
GPUSIM_PER_THREAD(cudaMemcpy2DAsync, _ptsz)
GPUSIM_PER_THREAD(cudaMemcpy3DAsync, _ptsz)
GPUSIM_PER_THREAD(cudaMemcpy3DPeerAsync, _ptsz)
GPUSIM_PER_THREAD(cudaMemcpyToSymbolAsync, _ptsz)
GPUSIM_PER_THREAD(cudaMemcpyFromSymbolAsync, _ptsz)
GPUSIM_PER_THREAD(cudaMemsetAsync, _ptsz)
GPUSIM_PER_THREAD(cudaMemset2DAsync, _ptsz)
GPUSIM_PER_THREAD(cudaMemset3DAsync, _ptsz)
