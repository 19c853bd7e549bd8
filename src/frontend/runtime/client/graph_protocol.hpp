// What the client and the server say to each other about graphs.
#pragma once

#include "protocol.hpp"

namespace gpusim::protocol {

/// As cudaGraphNodeType.
enum class NodeType : int32_t {
  Kernel,
  Memcpy,
  Memset,
  Host,
  Graph,
  Empty,
  WaitEvent,
  EventRecord,
  MemAlloc = 10,
  MemFree,
  Conditional = 13,
};

/// As cudaGraphConditionalNodeType.
enum class ConditionType : int32_t { If, While, Switch };

/// A node's parameters, in either direction. Its type says which members count.
struct NodeRequest {
  NodeType type = NodeType::Empty;
  /// A child graph, an event, a conditional handle, allocated memory or a host function.
  uint64_t handle = 0;
  /// The bytes to allocate, the number of bodies, or a host function's data.
  uint64_t value = 0;
  ConditionType condition = ConditionType::If;
  bool moves_child = false;  ///< The node takes the child graph itself, and not a clone.
  LaunchRequest launch;      ///< From the server, `arguments` is their number.
  CopyRequest copy;
  MemsetRequest memset;
};

/// As cudaGraphEdgeData.
struct EdgeData {
  uint8_t from_port = 0;
  uint8_t to_port = 0;
  uint8_t type = 0;
  uint8_t reserved[5] = {};
};

enum class EdgeList : int32_t { Nodes, Roots, Edges, Dependencies, Dependents };

/// As cudaGraphExecUpdateResult.
enum class UpdateResult : int32_t {
  Success,
  TopologyChanged = 2,
  NodeTypeChanged,
  ParametersChanged = 5,
};

}  // namespace gpusim::protocol
