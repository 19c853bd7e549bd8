// How many kernels run at once. Streams share the driver's hardware queues, whose number the
// environment variable CUDA_DEVICE_MAX_CONNECTIONS sets.

#include <algorithm>
#include <cstdlib>

#include "probe/families.cuh"
#include "probe/spans.cuh"

namespace programs {
namespace {

constexpr unsigned kMicroseconds = 1000;

Figures concurrency_of(const std::vector<Spans>& kernels) {
  Spans spans;
  for (const Spans& kernel : kernels) {
    spans.push_back(kernel.front());
  }
  double most = 0;
  for (const Span& starting : spans) {
    const auto is_running = [&](const Span& other) {
      return other.start <= starting.start && starting.start < other.end;
    };
    most = std::max<double>(most, std::count_if(spans.begin(), spans.end(), is_running));
  }
  const std::int64_t begin = earliest(spans, &Span::start);
  return {{"concurrency.most_at_once", most, "kernels"},
          {"concurrency.first_to_last_start", (latest(spans, &Span::start) - begin) / 1e3, "us"}};
}

/// Each stream has a chain of `depth` one-warp kernels. The host queues a stream at a time.
void report_concurrency(bool in_graph, unsigned width, unsigned depth) {
  const Stream origin;
  const std::vector<Stream> branches(width);
  const Occupier kernels({1, kWarpSize}, kMicroseconds, width * depth);
  const Work work = [&] {
    fork_join(origin, handles(branches), [&] {
      for (unsigned index = 0; index < width * depth; ++index) {
        kernels.launch(branches[index / depth], index);
      }
    });
  };
  const Graph graph(origin, work);
  const char* connections = std::getenv("CUDA_DEVICE_MAX_CONNECTIONS");
  report_medians({{"launch", in_graph ? "graph" : "stream"},
                  {"connections", connections != nullptr ? connections : "default"},
                  {"branches", width},
                  {"depth", depth}},
                 [&] {
                   time_queued(origin, [&] { in_graph ? graph.launch() : work(); });
                   return concurrency_of(kernels.read());
                 });
}

}  // namespace

void probe_concurrency() {
  for (const bool in_graph : {false, true}) {
    for (const unsigned depth : {1, 2}) {
      for (const unsigned width : {4, 8, 16, 32, 64, 128, 160}) {
        report_concurrency(in_graph, width, depth);
      }
    }
  }
}

}  // namespace programs
