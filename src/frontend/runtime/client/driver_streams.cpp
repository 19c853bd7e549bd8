// The driver API's streams, events and graphs, whose handles are the runtime's too.
#include "driver.hpp"
#include "graph_requests.hpp"

namespace {

NodeRequest driver_kernel_node(const CUDA_KERNEL_NODE_PARAMS* given) {
  if (given == nullptr) {
    return node_request();
  }
  cudaKernelNodeParams parameters{given->func,
                                  dim3(given->gridDimX, given->gridDimY, given->gridDimZ),
                                  dim3(given->blockDimX, given->blockDimY, given->blockDimZ),
                                  given->sharedMemBytes,
                                  given->kernelParams,
                                  given->extra};
#if GPUSIM_API_VERSION >= 12000
  parameters.func = given->func != nullptr ? parameters.func : given->kern;
#endif
  return kernel_node(&parameters);
}

}  // namespace

GPUSIM_DRIVER(Context, cuStreamCreate, (CUstream * stream, unsigned flags),
              cudaStreamCreateWithFlags(stream, flags))
GPUSIM_DRIVER(Context, cuStreamCreateWithPriority,
              (CUstream * stream, unsigned flags, int priority),
              cudaStreamCreateWithPriority(stream, flags, priority))
GPUSIM_DRIVER(Init, cuStreamDestroy, (CUstream stream), cudaStreamDestroy(stream))
GPUSIM_DRIVER(Init, cuStreamGetFlags, (CUstream stream, unsigned* flags),
              cudaStreamGetFlags(stream, flags))
GPUSIM_DRIVER(Init, cuStreamGetPriority, (CUstream stream, int* priority),
              cudaStreamGetPriority(stream, priority))
GPUSIM_DRIVER(Init, cuStreamGetId, (CUstream stream, unsigned long long* id),
              cudaStreamGetId(stream, id))
GPUSIM_DRIVER(Context, cuStreamGetCtx, (CUstream, CUcontext* context), cuCtxGetCurrent(context))
GPUSIM_DRIVER(Init, cuStreamQuery, (CUstream stream), cudaStreamQuery(stream))
GPUSIM_DRIVER(Init, cuStreamSynchronize, (CUstream stream), cudaStreamSynchronize(stream))
GPUSIM_DRIVER(Init, cuStreamWaitEvent, (CUstream stream, CUevent event, unsigned flags),
              cudaStreamWaitEvent(stream, event, flags))
GPUSIM_DRIVER(Init, cuStreamAddCallback,
              (CUstream stream, CUstreamCallback function, void* data, unsigned flags),
              call(api, "stream callback", stream, function, data, flags))
GPUSIM_DRIVER(Init, cuLaunchHostFunc, (CUstream stream, CUhostFn function, void* data),
              cudaLaunchHostFunc(stream, function, data))

GPUSIM_DRIVER(Context, cuEventCreate, (CUevent * event, unsigned flags),
              cudaEventCreateWithFlags(event, flags))
GPUSIM_DRIVER(Init, cuEventDestroy, (CUevent event), cudaEventDestroy(event))
GPUSIM_DRIVER(Init, cuEventRecord, (CUevent event, CUstream stream), cudaEventRecord(event, stream))
GPUSIM_DRIVER(Init, cuEventRecordWithFlags, (CUevent event, CUstream stream, unsigned flags),
              cudaEventRecordWithFlags(event, stream, flags))
GPUSIM_DRIVER(Init, cuEventQuery, (CUevent event), cudaEventQuery(event))
GPUSIM_DRIVER(Init, cuEventSynchronize, (CUevent event), cudaEventSynchronize(event))
GPUSIM_DRIVER(Init, cuEventElapsedTime, (float* milliseconds, CUevent start, CUevent stop),
              cudaEventElapsedTime(milliseconds, start, stop))

GPUSIM_DRIVER(Init, cuStreamBeginCapture, (CUstream stream, CUstreamCaptureMode mode),
              cudaStreamBeginCapture(stream, static_cast<cudaStreamCaptureMode>(mode)))
GPUSIM_DRIVER(Init, cuStreamEndCapture, (CUstream stream, CUgraph* graph),
              cudaStreamEndCapture(stream, graph))
GPUSIM_DRIVER(Init, cuStreamIsCapturing, (CUstream stream, CUstreamCaptureStatus* status),
              cudaStreamIsCapturing(stream, reinterpret_cast<cudaStreamCaptureStatus*>(status)))
GPUSIM_DRIVER(Init, cuGraphCreate, (CUgraph * graph, unsigned flags), cudaGraphCreate(graph, flags))
GPUSIM_DRIVER(Init, cuGraphDestroy, (CUgraph graph), cudaGraphDestroy(graph))
GPUSIM_DRIVER(Init, cuGraphGetNodes, (CUgraph graph, CUgraphNode* nodes, size_t* count),
              cudaGraphGetNodes(graph, nodes, count))
GPUSIM_DRIVER(Init, cuGraphAddEmptyNode,
              (CUgraphNode * node, CUgraph graph, const CUgraphNode* after, size_t count),
              cudaGraphAddEmptyNode(node, graph, after, count))
GPUSIM_DRIVER(Init, cuGraphAddKernelNode,
              (CUgraphNode * node, CUgraph graph, const CUgraphNode* after, size_t count,
               const CUDA_KERNEL_NODE_PARAMS* given),
              call(api, "add node", out(node), graph, items(after, count), Range{},
                   driver_kernel_node(given), Range{}))
GPUSIM_DRIVER(Init, cuGraphExecKernelNodeSetParams,
              (CUgraphExec exec, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* given),
              call(api, "set exec node", exec, node, driver_kernel_node(given)))
GPUSIM_DRIVER(Context, cuGraphInstantiateWithFlags,
              (CUgraphExec * exec, CUgraph graph, unsigned long long flags),
              cudaGraphInstantiateWithFlags(exec, graph, flags))
#if GPUSIM_API_VERSION < 12000
GPUSIM_DRIVER(Context, cuGraphInstantiate,
              (CUgraphExec * exec, CUgraph graph, CUgraphNode*, char*, size_t),
              cudaGraphInstantiateWithFlags(exec, graph, 0))
#endif
GPUSIM_DRIVER(Init, cuGraphUpload, (CUgraphExec exec, CUstream stream),
              cudaGraphUpload(exec, stream))
GPUSIM_DRIVER(Init, cuGraphLaunch, (CUgraphExec exec, CUstream stream),
              cudaGraphLaunch(exec, stream))
GPUSIM_DRIVER(Init, cuGraphExecDestroy, (CUgraphExec exec), cudaGraphExecDestroy(exec))
