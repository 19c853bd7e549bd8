// Writes the nodes and edges of graphs to the journal. Any thread may call these.
#pragma once

#include <sanitizer.h>

#include <cstdint>
#include <optional>

namespace gpusim::capture::tracer {

/// Call it when an instance has been made from `graph`, or updated from it and so has no new flags.
void journal_graph(CUgraphExec handle, CUgraph graph, std::optional<std::uint64_t> flags);
/// Call it as each node is launched. Once the program has destroyed a graph, the driver launches
/// its own copies of the nodes, so those are described here when they first appear.
void journal_node_launch(CUgraphExec handle, CUgraphNode node);
void forget_graph(CUgraphExec handle);

}  // namespace gpusim::capture::tracer
