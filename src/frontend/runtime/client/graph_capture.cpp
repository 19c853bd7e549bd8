// Stream capture.
#include "api_version.hpp"
#include "reply.hpp"

namespace {

cudaError_t capture_info(const char* api, cudaStream_t stream, cudaStreamCaptureStatus* status,
                         unsigned long long* id, cudaGraph_t* graph, const cudaGraphNode_t** nodes,
                         const cudaGraphEdgeData** data, size_t* count) {
  cudaError_t error = call(api, "capture facts", stream, out(status), out(id), out(graph));
  Reply* reply = nullptr;
  if (error != cudaSuccess ||
      (error = fetch(api, "capture dependencies", stream, reply)) != cudaSuccess) {
    return error;
  }
  const size_t found = reply->size / (sizeof(cudaGraphNode_t) + sizeof(cudaGraphEdgeData));
  const auto* const first = reinterpret_cast<const cudaGraphNode_t*>(reply->bytes);
  if (nodes != nullptr) {
    *nodes = first;
  }
  if (data != nullptr) {
    *data = reinterpret_cast<const cudaGraphEdgeData*>(first + found);
  }
  if (count != nullptr) {
    *count = found;
  }
  return cudaSuccess;
}

}  // namespace

extern "C" {

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return call(__func__, "begin capture", stream, mode, 0, Range{}, Range{});
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                          const cudaGraphNode_t* nodes,
                                          const cudaGraphEdgeData* data, size_t count,
                                          cudaStreamCaptureMode mode) {
  return graph == nullptr ? fail(__func__, cudaErrorInvalidValue)
                          : call(__func__, "begin capture", stream, mode, graph,
                                 items(nodes, count), edge_data(data, count));
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return call(__func__, "end capture", stream, out(graph));
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return call(__func__, "capture facts", stream, out(status), Range{}, Range{});
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return call(__func__, "exchange capture mode", mode != nullptr ? *mode : -1, out(mode));
}

cudaError_t GPUSIM_WITH_EDGES(cudaStreamGetCaptureInfo,
                              _v3)(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                   unsigned long long* id, cudaGraph_t* graph,
                                   const cudaGraphNode_t** nodes, const cudaGraphEdgeData** data,
                                   size_t* count) {
  return capture_info(__func__, stream, status, id, graph, nodes, data, count);
}

cudaError_t GPUSIM_WITH_EDGES(cudaStreamUpdateCaptureDependencies,
                              _v2)(cudaStream_t stream, cudaGraphNode_t* nodes,
                                   const cudaGraphEdgeData* data, size_t count, unsigned flags) {
  return call(__func__, "update capture", stream, items(nodes, count), edge_data(data, count),
              flags);
}

#if GPUSIM_API_VERSION < 13000
cudaError_t cudaStreamGetCaptureInfo_v2(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                        unsigned long long* id, cudaGraph_t* graph,
                                        const cudaGraphNode_t** nodes, size_t* count) {
  return capture_info(__func__, stream, status, id, graph, nodes, nullptr, count);
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* nodes,
                                                size_t count, unsigned flags) {
  return call(__func__, "update capture", stream, items(nodes, count), Range{}, flags);
}
#endif

#if GPUSIM_API_VERSION < 12000
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* id) {
  return call(__func__, "capture facts", stream, out(status), out(id), Range{});
}
#endif

}  // extern "C"

GPUSIM_PER_THREAD(cudaStreamBeginCapture, _ptsz)
GPUSIM_PER_THREAD(cudaStreamBeginCaptureToGraph, _ptsz)
GPUSIM_PER_THREAD(cudaStreamEndCapture, _ptsz)
GPUSIM_PER_THREAD(cudaStreamIsCapturing, _ptsz)
GPUSIM_PER_THREAD(cudaStreamGetCaptureInfo, _ptsz)
GPUSIM_PER_THREAD(cudaStreamUpdateCaptureDependencies, _ptsz)
