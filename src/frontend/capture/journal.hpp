// What a program asked of the GPU, as the injected library noted it line by line.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "capture/graph.hpp"
#include "capture/texture_objects.hpp"
#include "gpusim/kernel_info.hpp"
#include "trace/event.hpp"

namespace gpusim::capture {

struct Launch {
  KernelInfo info;  ///< Its name, number, grid, block and stream.
  std::uint64_t process = 0;
  Dim3 cluster;
  std::size_t earlier_textures = 0;  ///< How many texture objects were made before it.
  bool chosen = false;
  bool in_profiler_range = false;
  bool programmatic = false;
  std::optional<std::int32_t> priority;  ///< Its own, in place of its stream's.

  /// Once it has run to its end: the spool's file with its code, and where that was loaded.
  std::string module_file;
  std::uint64_t code_address = 0;
  std::map<std::string, std::uint64_t> function_addresses;  ///< Of those compiled separately.
  std::uint64_t nanoseconds = 0;  ///< How long it ran under the tracer, at most.
  std::uint64_t pieces = 0;       ///< Of its records.
  std::string failure;

  bool is_recorded() const { return !module_file.empty() && failure.empty(); }
  std::string why_not_recorded() const {
    return failure.empty() ? "the program ended while it ran" : failure;
  }
};

struct NodeEvent {
  Event event;
  std::optional<std::size_t> node;  ///< A place in Graph::nodes.
};

struct GraphLaunch {
  std::size_t graph = 0;          ///< A place in Journal::graphs.
  std::vector<NodeEvent> events;  ///< In the order in which the driver launched the nodes.
};

struct Journal {
  std::vector<Launch> launches;
  /// In host order. The `kernel` of a launch is a place in `launches`. A graph's launch is one
  /// GraphBegin, which stands for the next of `graph_launches`.
  std::vector<Event> events;
  std::vector<Graph> graphs;
  std::vector<GraphLaunch> graph_launches;
  /// The places in `events` at which a profiler range starts, then stops, and so on in turn. With
  /// several processes, it lasts while any of them is in one.
  std::vector<std::size_t> range_edges;
  bool only_profiler_range = false;  ///< The capture was asked to keep to it.
  std::uint64_t stream_count = 0;    ///< The highest number of a stream.
  std::uint64_t marker_count = 0;
  std::uint64_t processes = 0;  ///< How many processes initialised CUDA.
  std::vector<std::string> errors;
  std::set<std::string> unrecorded_calls;  ///< Of the driver, for which a trace has no event.
  /// By process, the lower half of the handle, and the order in which they were made.
  std::map<std::tuple<std::uint64_t, std::uint32_t, std::size_t>, TextureObject> textures;
  Provenance provenance;

  /// What a handle meant to a launch; null if nothing.
  const TextureObject* texture_of(const Launch& launch, std::uint32_t handle) const;
};

/// Empty if the spool has no journal. Throws InputError.
Journal read_journal(const std::filesystem::path& spool);

}  // namespace gpusim::capture
