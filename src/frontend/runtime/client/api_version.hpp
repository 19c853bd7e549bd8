// The version of the signatures in the headers. CUDA 12.3 added variants of several functions that
// take the data of edges, and CUDA 13 gave them the plain names. The stand-ins have those of 13.
#pragma once

#include "client.hpp"
#include "graph_protocol.hpp"

#if defined(GPUSIM_STAND_INS)
#define GPUSIM_API_VERSION 13000
#else
#define GPUSIM_API_VERSION CUDART_VERSION
#endif

#if GPUSIM_API_VERSION >= 13000
#define GPUSIM_WITH_EDGES(name, suffix) name
#else
#define GPUSIM_WITH_EDGES(name, suffix) name##suffix
#endif

#if GPUSIM_API_VERSION < 12030
using cudaGraphEdgeData = gpusim::protocol::EdgeData;
#endif

namespace gpusim::client {

/// Null stands for ordinary edges.
inline Range edge_data(const cudaGraphEdgeData* data, size_t count) {
  return items(data, data != nullptr ? count : 0);
}

}  // namespace gpusim::client
