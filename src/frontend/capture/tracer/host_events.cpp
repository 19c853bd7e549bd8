#include "host_events.hpp"

// After sanitizer.h, which brings the types that it uses.
#include <generated_cuda_meta.h>

#include <algorithm>
#include <optional>
#include <string_view>

#include "calls.hpp"
#include "graphs.hpp"
#include "priorities.hpp"
#include "textures.hpp"
#include "torch_tensors.hpp"

namespace gpusim::capture::tracer {
namespace {

/// The stream of the call that this thread is in, if that records an event or waits for one. The
/// events' own callback cannot be trusted for it: its fields moved between CUDA 13.0 and 13.1, and
/// the Sanitizer library is the user's, whichever one the tracer was built with.
thread_local std::optional<Stream> stream_of_event;

void journal_stream(CUstream stream, unsigned flags) {
  journal("stream", handle_name(stream), (flags & CU_STREAM_NON_BLOCKING) != 0);
}

/// A stream that a program names, as the callbacks would give it.
Stream stream_named(CUstream stream, bool per_thread) {
  if (stream != CU_STREAM_PER_THREAD && (stream != nullptr || !per_thread)) {
    return {stream};
  }
  Stream own;
  check(sanitizerGetStreamHandle(nullptr, CU_STREAM_PER_THREAD, &own.handle),
        "sanitizerGetStreamHandle");
  return own;
}

template <typename Parameters>
void journal_prefetch(const Parameters& prefetch, bool to_device, bool per_thread) {
  journal("prefetch", to_device ? "to-device" : "to-host", prefetch.devPtr, prefetch.count,
          stream_name(stream_named(prefetch.hStream, per_thread)));
}

/// The versions of each of these calls start with the same parameters.
void journal_graph_call(std::string_view name, const Sanitizer_CallbackData& call) {
  if (name == "cuGraphInstantiateWithFlags") {
    const auto& made = parameters_of<cuGraphInstantiateWithFlags_params>(call);
    journal_graph(*made.phGraphExec, made.hGraph, made.flags);
  } else if (name == "cuGraphInstantiateWithParams") {
    const auto& made = parameters_of<cuGraphInstantiateWithParams_params>(call);
    journal_graph(*made.phGraphExec, made.hGraph, made.instantiateParams->flags);
  } else if (name.starts_with("cuGraphInstantiate")) {
    const auto& made = parameters_of<cuGraphInstantiate_params>(call);
    journal_graph(*made.phGraphExec, made.hGraph, 0);
  } else if (name.starts_with("cuGraphExecUpdate")) {
    const auto& update = parameters_of<cuGraphExecUpdate_params>(call);
    journal_graph(update.hGraphExec, update.hGraph, std::nullopt);
  } else if (name == "cuGraphExecDestroy") {
    forget_graph(parameters_of<cuGraphExecDestroy_params>(call).hGraphExec);
  }
}

}  // namespace

void journal_allocation(Sanitizer_CallbackId id, const void* data) {
  const auto* memory = static_cast<const Sanitizer_ResourceMemoryData*>(data);
  switch (id) {
    case SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_ALLOC:
    case SANITIZER_CBID_RESOURCE_MEMORY_ALLOC_ASYNC:
      journal("allocate", memory->address, memory->size,
              (memory->flags & SANITIZER_MEMORY_FLAG_MANAGED) != 0);
      watch_torch_tensors();
      break;
    case SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_FREE:
    case SANITIZER_CBID_RESOURCE_MEMORY_FREE_ASYNC:
      journal("free", memory->address);
      break;
    case SANITIZER_CBID_RESOURCE_HOST_MEMORY_ALLOC:
      journal("pin", memory->address, memory->size);
      break;
    case SANITIZER_CBID_RESOURCE_HOST_MEMORY_FREE:
      journal("unpin", memory->address);
      break;
    default:
      break;
  }
}

void journal_copy(const Sanitizer_MemcpyData& copy, const Stream& stream) {
  const char* direction = nullptr;
  switch (copy.direction) {
    case SANITIZER_MEMCPY_DIRECTION_HOST_TO_DEVICE:
      direction = "to-device";
      break;
    case SANITIZER_MEMCPY_DIRECTION_DEVICE_TO_HOST:
      direction = "to-host";
      break;
    case SANITIZER_MEMCPY_DIRECTION_DEVICE_TO_DEVICE:
      direction = "on-device";
      break;
    default:
      return;
  }
  journal("copy", direction, copy.dstAddress, copy.srcAddress, copy.size, stream_name(stream));
}

void journal_wait_for(const Sanitizer_MemcpyData& copy) {
  const bool crosses_link = copy.direction == SANITIZER_MEMCPY_DIRECTION_HOST_TO_DEVICE ||
                            copy.direction == SANITIZER_MEMCPY_DIRECTION_DEVICE_TO_HOST;
  if (crosses_link && copy.isAsync == 0) {
    journal("synchronize-stream", stream_name({copy.apiStream, copy.hApiStream}));
  }
}

void journal_memset(const Sanitizer_MemsetData& fill, const Stream& stream) {
  const std::uint64_t elements = fill.width * std::max<std::uint64_t>(fill.height, 1);
  journal("memset", fill.address, elements * std::max(fill.elementSize, 1U), stream_name(stream));
}

void journal_event(Sanitizer_CallbackId id, const Sanitizer_EventData& event) {
  const Stream stream = stream_of_event.value_or(Stream{event.stream, event.hStream});
  if (id == SANITIZER_CBID_EVENTS_RECORD) {
    journal("record", handle_name(event.event), stream_name(stream));
  } else if (id == SANITIZER_CBID_EVENTS_STREAM_WAIT) {
    journal("wait", handle_name(event.event), stream_name(stream));
  } else if (id == SANITIZER_CBID_EVENTS_SYNCHRONIZE) {
    journal("synchronize-event", handle_name(event.event));
  }
}

void journal_synchronization(Sanitizer_CallbackId id, const Sanitizer_SynchronizeData& data) {
  if (id == SANITIZER_CBID_SYNCHRONIZE_STREAM_SYNCHRONIZED) {
    journal("synchronize-stream", stream_name({data.stream, data.hStream}));
  } else {
    journal("synchronize-device");
  }
}

void enter_driver_call(const Sanitizer_CallbackData& call) {
  const std::string_view name = call.functionName;
  const bool per_thread = name.ends_with("_ptsz");
  // The variants of each call start with the same parameters.
  if (name.starts_with("cuEventRecord")) {
    stream_of_event = stream_named(parameters_of<cuEventRecord_params>(call).hStream, per_thread);
  } else if (name.starts_with("cuStreamWaitEvent")) {
    stream_of_event =
        stream_named(parameters_of<cuStreamWaitEvent_params>(call).hStream, per_thread);
  } else if (name.starts_with("cuStreamBeginCapture") || name.starts_with("cuStreamEndCapture")) {
    set_capturing_graph(name.starts_with("cuStreamBeginCapture"));
  }
}

void journal_driver_call(const Sanitizer_CallbackData& call) {
  stream_of_event.reset();
  const auto* const status = static_cast<const CUresult*>(call.functionReturnValue);
  if (status == nullptr || *status != CUDA_SUCCESS) {
    return;
  }
  // The variants for a default stream of each thread's own have the same parameters.
  std::string_view name = call.functionName;
  const bool per_thread = name.ends_with("_ptsz");
  name = name.substr(0, name.find("_ptsz"));
  if (name == "cuStreamCreate") {
    const auto& stream = parameters_of<cuStreamCreate_params>(call);
    journal_stream(*stream.phStream, stream.Flags);
  } else if (name == "cuStreamCreateWithPriority") {
    const auto& stream = parameters_of<cuStreamCreateWithPriority_params>(call);
    journal_stream(*stream.phStream, stream.flags);
  } else if (name.starts_with("cuGraph")) {
    journal_graph_call(name, call);
  } else if (name == "cuTexObjectCreate") {
    const auto& made = parameters_of<cuTexObjectCreate_params>(call);
    journal_texture(*made.pTexObject, *made.pResDesc, *made.pTexDesc);
  } else if (name.starts_with("cuStreamWaitValue") || name.starts_with("cuStreamBatchMemOp") ||
             name.ends_with("PrefetchBatchAsync")) {
    journal("unrecorded", name);
  } else if (name == "cuMemFree_v2") {
    journal("synchronize-device");
  } else if (name == "cuMemPrefetchAsync") {
    const auto& prefetch = parameters_of<cuMemPrefetchAsync_params>(call);
    journal_prefetch(prefetch, prefetch.dstDevice != CU_DEVICE_CPU, per_thread);
#if CUDA_VERSION >= 12020
  } else if (name == "cuMemPrefetchAsync_v2") {
    const auto& prefetch = parameters_of<cuMemPrefetchAsync_v2_params>(call);
    journal_prefetch(prefetch, prefetch.location.type == CU_MEM_LOCATION_TYPE_DEVICE, per_thread);
#endif
  }
  follow_priorities(name, call);
  follow_arrays(name, call);
}

}  // namespace gpusim::capture::tracer
