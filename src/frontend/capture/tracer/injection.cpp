// The entry point of the injected library: the CUDA driver loads it from CUDA_INJECTION64_PATH, and
// it passes each of the Sanitizer API's callbacks to the part that handles it.
#include <sanitizer.h>
// After sanitizer.h, which brings the types that it uses.
#include <generated_cuda_meta.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <span>
#include <string_view>
#include <utility>

#include "../request.hpp"
#include "driver.hpp"
#include "graphs.hpp"
#include "host_events.hpp"
#include "journal.hpp"
#include "launches.hpp"
#include "priorities.hpp"

namespace gpusim::capture::tracer {
namespace {

/// Never destroyed, since callbacks go on arriving while the process exits.
Launches* launches = nullptr;
/// Set while this thread is in the tracer, whose own allocations and copies are not the program's.
thread_local bool inside = false;
thread_local bool in_graph_launch = false;
thread_local Stream graph_stream;
/// Those of the driver call that this thread is in.
thread_local LaunchAttributes launch_attributes;

void on_graph_node(const Sanitizer_GraphNodeLaunchData& node) {
  if (node.isGraphUpload != 0) {
    return;
  }
  journal_node_launch(node.graphExec, node.node);
  if (node.nodeType == CU_GRAPH_NODE_TYPE_KERNEL) {
    launches->begin(node.launchData, true);
  } else if (node.nodeType == CU_GRAPH_NODE_TYPE_MEMCPY) {
    journal_copy(node.memcpyData, graph_stream);
  } else if (node.nodeType == CU_GRAPH_NODE_TYPE_MEMSET) {
    journal_memset(node.memsetData, graph_stream);
  } else if (node.nodeType == CU_GRAPH_NODE_TYPE_MEM_ALLOC) {
    journal_allocation(SANITIZER_CBID_RESOURCE_MEMORY_ALLOC_ASYNC, &node.memAllocData);
  } else if (node.nodeType == CU_GRAPH_NODE_TYPE_MEM_FREE) {
    journal("free", node.memFreeAddress);
#if CUDA_VERSION >= 12030
  } else if (node.nodeType == CU_GRAPH_NODE_TYPE_CONDITIONAL) {
    journal("error", "it cannot follow a graph's conditional nodes");
#endif
  }
}

void end_graph_launch() {
  if (std::exchange(in_graph_launch, false)) {
    journal("end-graph");
    release_journal();
  }
}

void on_graph(Sanitizer_CallbackId id, const void* data) {
  if (id == SANITIZER_CBID_GRAPHS_GRAPHEXEC_CREATING) {
    launches->on_graph_creating();
  } else if (id == SANITIZER_CBID_GRAPHS_GRAPHEXEC_CREATED) {
    if (static_cast<const Sanitizer_GraphExecData*>(data)->isDeviceLaunch != 0) {
      journal("error", "it cannot see the launches of a graph from the device");
    }
  } else if (id == SANITIZER_CBID_GRAPHS_LAUNCH_BEGIN) {
    const auto& launch = *static_cast<const Sanitizer_GraphLaunchData*>(data);
    graph_stream = {launch.stream, launch.hStream};
    if (launch.isGraphUpload == 0) {
      hold_journal();
      journal("run-graph", handle_name(launch.graphExec), stream_name(graph_stream));
      in_graph_launch = true;
    }
  } else if (id == SANITIZER_CBID_GRAPHS_NODE_LAUNCH_BEGIN) {
    on_graph_node(*static_cast<const Sanitizer_GraphNodeLaunchData*>(data));
  } else if (id == SANITIZER_CBID_GRAPHS_LAUNCH_END) {
    end_graph_launch();
    launches->end(static_cast<const Sanitizer_GraphLaunchData*>(data)->hStream);
  }
}

void on_launch(Sanitizer_CallbackId id, const Sanitizer_LaunchData& launch) {
  if (id == SANITIZER_CBID_LAUNCH_BEGIN) {
    launches->begin(launch, false, launch_attributes);
  } else if (id == SANITIZER_CBID_LAUNCH_END) {
    launches->end(launch.hStream);
  }
}

/// Null if it cannot be found. The symbol that comes with cuLaunchKernelEx is not the kernel's.
const char* launched_kernel(const Sanitizer_CallbackData& call) {
  if (!std::string_view(call.functionName).starts_with("cuLaunchKernelEx")) {
    return call.symbolName;
  }
  return kernel_name(static_cast<const cuLaunchKernelEx_params*>(call.functionParams)->f);
}

LaunchAttributes attributes_of(const CUlaunchConfig* config) {
  LaunchAttributes attributes;
  if (config == nullptr || config->attrs == nullptr) {
    return attributes;
  }
  for (const CUlaunchAttribute& attribute : std::span(config->attrs, config->numAttrs)) {
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_PRIORITY) {
      attributes.priority = clamped_priority(attribute.value.priority);
    } else if (attribute.id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION) {
      attributes.programmatic = attribute.value.programmaticStreamSerializationAllowed != 0;
    }
  }
  return attributes;
}

CUstream launch_stream(std::string_view name, const void* parameters) {
  if (name.starts_with("cuLaunchKernelEx")) {
    const CUlaunchConfig* config = static_cast<const cuLaunchKernelEx_params*>(parameters)->config;
    return config == nullptr ? nullptr : config->hStream;
  }
  // A cooperative launch starts with the same parameters.
  return static_cast<const cuLaunchKernel_params*>(parameters)->hStream;
}

void on_driver_call(const Sanitizer_CallbackData& call) {
  if (call.functionName == nullptr) {
    return;
  }
  const std::string_view name = call.functionName;
  if (call.callbackSite != SANITIZER_API_ENTER) {
    launch_attributes = {};
    if (name.starts_with("cuGraphLaunch")) {
      end_graph_launch();  // One that fails may have no callback for its end.
    }
    launches->captures().follow(call);
    journal_driver_call(call);
    return;
  }
  enter_driver_call(call);
  if (name.starts_with("cuLaunchKernelEx")) {
    launch_attributes =
        attributes_of(static_cast<const cuLaunchKernelEx_params*>(call.functionParams)->config);
  }
  if (name.starts_with("cuLaunchKernel") || name == "cuLaunchCooperativeKernel" ||
      name == "cuLaunchCooperativeKernel_ptsz") {
    if (const char* kernel = launched_kernel(call)) {
      launches->prepare(kernel, handle_of(launch_stream(name, call.functionParams), call));
    }
  } else if (name.starts_with("cuStreamDestroy")) {
    launches->on_stream_ending(
        call.context, static_cast<const cuStreamDestroy_v2_params*>(call.functionParams)->hStream);
  } else if (name == "cuProfilerStart" || name == "cuProfilerStop") {
    launches->set_in_profiler_range(name == "cuProfilerStart");
    journal(name == "cuProfilerStart" ? "profiler-start" : "profiler-stop", getpid());
  }
}

void dispatch(Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id, const void* data) {
  switch (domain) {
    case SANITIZER_CB_DOMAIN_DRIVER_API:
      on_driver_call(*static_cast<const Sanitizer_CallbackData*>(data));
      break;
    case SANITIZER_CB_DOMAIN_RESOURCE:
      launches->on_resource(id, data);
      journal_allocation(id, data);
      break;
    case SANITIZER_CB_DOMAIN_LAUNCH:
      on_launch(id, *static_cast<const Sanitizer_LaunchData*>(data));
      break;
    case SANITIZER_CB_DOMAIN_GRAPHS:
      on_graph(id, data);
      break;
    case SANITIZER_CB_DOMAIN_MEMCPY: {
      const auto& copy = *static_cast<const Sanitizer_MemcpyData*>(data);
      journal_copy(copy, {copy.apiStream, copy.hApiStream});
      journal_wait_for(copy);
      break;
    }
    case SANITIZER_CB_DOMAIN_MEMSET: {
      const auto& fill = *static_cast<const Sanitizer_MemsetData*>(data);
      journal_memset(fill, {fill.stream, fill.hStream});
      break;
    }
    case SANITIZER_CB_DOMAIN_EVENTS:
      journal_event(id, *static_cast<const Sanitizer_EventData*>(data));
      break;
    case SANITIZER_CB_DOMAIN_SYNCHRONIZE:
      journal_synchronization(id, *static_cast<const Sanitizer_SynchronizeData*>(data));
      break;
    default:
      break;
  }
}

/// Runs the tracer's own work, from which no exception may reach the program.
template <typename Work>
void guarded(const Work& work) {
  if (inside) {
    return;
  }
  inside = true;
  try {
    work();
  } catch (const std::exception& error) {
    try {
      journal("error", error.what());
    } catch (const std::exception&) {
      std::fprintf(stderr, "gpusim: the tracer failed: %s\n", error.what());
    }
  }
  inside = false;
}

void SANITIZERAPI on_callback(void* /*userdata*/, Sanitizer_CallbackDomain domain,
                              Sanitizer_CallbackId id, const void* data) {
  guarded([&] { dispatch(domain, id, data); });
}

void start() {
  std::ifstream file(spool_path(kRequestFile));
  const TracerRequest request = read_request(file);
  launches = new Launches(request);
  journal("process", getpid());
  if (request.filter.profiler_range) {
    journal("only-profiler-range");
  }
  Sanitizer_SubscriberHandle subscriber = nullptr;
  check(sanitizerSubscribe(&subscriber, on_callback, nullptr), "sanitizerSubscribe");
  for (const Sanitizer_CallbackDomain domain :
       {SANITIZER_CB_DOMAIN_RESOURCE, SANITIZER_CB_DOMAIN_LAUNCH, SANITIZER_CB_DOMAIN_GRAPHS,
        SANITIZER_CB_DOMAIN_MEMCPY, SANITIZER_CB_DOMAIN_MEMSET, SANITIZER_CB_DOMAIN_EVENTS,
        SANITIZER_CB_DOMAIN_SYNCHRONIZE, SANITIZER_CB_DOMAIN_DRIVER_API}) {
    check(sanitizerEnableDomain(1, subscriber, domain), "sanitizerEnableDomain");
  }
}

}  // namespace
}  // namespace gpusim::capture::tracer

// NOLINTNEXTLINE(readability-identifier-naming): the driver looks for this name.
extern "C" int InitializeInjection() {
  using namespace gpusim::capture::tracer;
  if (launches == nullptr && std::getenv(gpusim::capture::kSpoolVariable) != nullptr) {
    guarded(start);
  }
  return 1;
}
