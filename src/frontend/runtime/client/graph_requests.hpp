// Turns CUDA's descriptions of graph nodes into the server's, and back.
#pragma once

#include "api_version.hpp"

namespace gpusim::client {

/// The buffer of arguments that a launch's `extra` list gives, if any.
inline Range packed_arguments_in(void** extra) {
  enum : uint64_t { End, Pointer, Size };
  Range packed;
  for (; extra != nullptr && address_of(extra[0]) != End; extra += 2) {
    if (address_of(extra[0]) == Pointer) {
      packed.address = address_of(extra[1]);
    } else if (address_of(extra[0]) == Size) {
      packed.bytes = *static_cast<size_t*>(extra[1]);
    }
  }
  return packed;
}

/// What no node is, so that the server refuses a null description.
inline NodeRequest node_request(NodeType type = static_cast<NodeType>(-1),
                                const void* handle = nullptr, uint64_t value = 0) {
  NodeRequest request;
  request.type = type;
  request.handle = address_of(handle);
  request.value = value;
  return request;
}

// The templates also take the structures that cudaGraphNodeParams holds.

template <typename Parameters>
NodeRequest kernel_node(const Parameters* given) {
  if (given == nullptr) {
    return node_request();
  }
  NodeRequest request = node_request(NodeType::Kernel);
  request.launch = launch_request(given->func, given->gridDim, given->blockDim, given->kernelParams,
                                  given->sharedMemBytes);
  request.launch.packed_arguments = packed_arguments_in(given->extra);
  return request;
}

template <typename Parameters>
NodeRequest memset_node(const Parameters* given) {
  if (given == nullptr) {
    return node_request();
  }
  NodeRequest request = node_request(NodeType::Memset);
  request.memset = {pointer_operand(given->dst, given->pitch),
                    {given->width, given->height},
                    given->value,
                    given->elementSize};
  return request;
}

template <typename Parameters>
NodeRequest host_node(const Parameters* given) {
  return given == nullptr ? node_request()
                          : node_request(NodeType::Host, reinterpret_cast<void*>(given->fn),
                                         address_of(given->userData));
}

inline NodeRequest copy_node(const cudaMemcpy3DParms* given) {
  if (given == nullptr) {
    return node_request();
  }
  NodeRequest request = node_request(NodeType::Memcpy);
  request.copy = copy_request(*given);
  return request;
}

inline NodeRequest copy_node(const Operand& to, const Operand& from, size_t bytes,
                             cudaMemcpyKind kind) {
  NodeRequest request = node_request(NodeType::Memcpy);
  request.copy = copy_request(to, from, {bytes}, kind);
  return request;
}

#if GPUSIM_API_VERSION >= 12020
inline NodeRequest any_node(const cudaGraphNodeParams* given) {
  const auto type = static_cast<NodeType>(given != nullptr ? given->type : -1);
  NodeRequest request = node_request(type);
  switch (type) {
    case NodeType::Kernel:
      return kernel_node(&given->kernel);
    case NodeType::Memcpy:
      return copy_node(&given->memcpy.copyParams);
    case NodeType::Memset:
      return memset_node(&given->memset);
    case NodeType::Host:
      return host_node(&given->host);
    case NodeType::WaitEvent:
      return node_request(type, given->eventWait.event);
    case NodeType::EventRecord:
      return node_request(type, given->eventRecord.event);
    case NodeType::MemAlloc:
      return node_request(type, nullptr, given->alloc.bytesize);
    case NodeType::MemFree:
      return node_request(type, given->free.dptr);
    case NodeType::Graph:
      request.handle = address_of(given->graph.graph);
#if GPUSIM_API_VERSION >= 12090
      request.moves_child = given->graph.ownership == cudaGraphChildGraphOwnershipMove;
#endif
      return request;
#if GPUSIM_API_VERSION >= 12030
    case NodeType::Conditional:
      request.handle = given->conditional.handle;
      request.value = given->conditional.size;
      request.condition = static_cast<ConditionType>(given->conditional.type);
      return request;
#endif
    default:
      return request;
  }
}
#endif

template <typename Pointer>
Pointer pointer_at(uint64_t address) {
  return reinterpret_cast<Pointer>(address);
}

inline void describe_end(const Operand& end, const Extent& extent, cudaArray_t& array,
                         cudaPos& position, cudaPitchedPtr& pointer) {
  void* start = pointer_at<void*>(end.handle);
  position = {end.x, end.y, end.z};
  if (end.kind == Operand::Kind::Array) {
    array = static_cast<cudaArray_t>(start);
    return;
  }
  if (end.kind == Operand::Kind::Symbol) {
    cudaGetSymbolAddress(&start, start);
  }
  pointer = {start, end.pitch, extent.width, end.rows};
}

}  // namespace gpusim::client
