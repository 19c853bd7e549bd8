// Streams, events and host functions.
#include "client.hpp"

namespace {

/// cudaLaunchAttributePriority, which older headers lack.
constexpr int kPriorityAttribute = 8;

template <typename Result>
cudaError_t get_stream_fact(const char* api, cudaStream_t stream, Result* result, int which) {
  Range results[3];
  results[which] = out(result);
  return result == nullptr ? fail(api, cudaErrorInvalidValue)
                           : call(api, "stream facts", stream, results[0], results[1], results[2]);
}

}  // namespace

extern "C" {

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return call(__func__, "create stream", out(stream), 0, 0);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return call(__func__, "create stream", out(stream), flags, 0);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return call(__func__, "create stream", out(stream), flags, priority);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call(__func__, "destroy stream", stream);
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return get_stream_fact(__func__, stream, flags, 0);
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return get_stream_fact(__func__, stream, priority, 1);
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return get_stream_fact(__func__, stream, id, 2);
}

cudaError_t cudaStreamGetDevice(cudaStream_t /*stream*/, int* device) {
  return cudaGetDevice(device);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return call(__func__, "priority range", out(least), out(greatest));
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue* value) {
  if (value != nullptr && attribute == kPriorityAttribute) {
    return call(__func__, "set stream priority", stream, *reinterpret_cast<const int*>(value));
  }
  return call(__func__, "set stream attribute", stream, attribute, items(value, 1));
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   cudaStreamAttrValue* value) {
  if (attribute == kPriorityAttribute) {
    return get_stream_fact(__func__, stream, reinterpret_cast<int*>(value), 1);
  }
  return call(__func__, "get stream attribute", stream, attribute, out(value));
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from) {
  return call(__func__, "copy stream attributes", to, from);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call(__func__, "synchronize stream", stream);
}

/// Work is always done by the time that the host asks, so a query is a wait.
cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return call(__func__, "synchronize stream", stream);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return call(__func__, "wait for event", stream, event, flags);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return call(__func__, "host function", stream, function, data);
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void* data,
                                  unsigned flags) {
  return call(__func__, "stream callback", stream, function, data, flags);
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return call(__func__, "create event", out(event), 0);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return call(__func__, "create event", out(event), flags);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call(__func__, "destroy event", event);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return call(__func__, "record event", event, stream, 0);
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return call(__func__, "record event", event, stream, flags);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call(__func__, "synchronize event", event);
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return call(__func__, "synchronize event", event);
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  return call(__func__, "elapsed time", out(milliseconds), start, stop);
}
}

GPUSIM_PER_THREAD(cudaStreamGetFlags, _ptsz)
GPUSIM_PER_THREAD(cudaStreamGetPriority, _ptsz)
GPUSIM_PER_THREAD(cudaStreamGetId, _ptsz)
GPUSIM_PER_THREAD(cudaStreamSetAttribute, _ptsz)
GPUSIM_PER_THREAD(cudaStreamGetAttribute, _ptsz)
GPUSIM_PER_THREAD(cudaStreamCopyAttributes, _ptsz)
GPUSIM_PER_THREAD(cudaStreamSynchronize, _ptsz)
GPUSIM_PER_THREAD(cudaStreamQuery, _ptsz)
GPUSIM_PER_THREAD(cudaStreamWaitEvent, _ptsz)
GPUSIM_PER_THREAD(cudaLaunchHostFunc, _ptsz)
GPUSIM_PER_THREAD(cudaStreamAddCallback, _ptsz)
GPUSIM_PER_THREAD(cudaEventRecord, _ptsz)
GPUSIM_PER_THREAD(cudaEventRecordWithFlags, _ptsz)
