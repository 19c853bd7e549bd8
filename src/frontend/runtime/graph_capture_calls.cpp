#include <bit>
#include <utility>

#include "runtime/device.hpp"
#include "runtime/graph_capture.hpp"
#include "runtime/reply.hpp"

namespace gpusim::runtime {
namespace {

GraphCapture& capture_in(Call& call) {
  return call.device.part<GraphCapture>();
}

GraphCapture::Mode capture_mode(int number) {
  require(number >= 0 && number <= static_cast<int>(GraphCapture::Mode::Relaxed));
  return static_cast<GraphCapture::Mode>(number);
}

void begin_capture(Call& call, Stream& stream, int mode, Handle graph,
                   const std::vector<Handle>& nodes, const std::vector<protocol::EdgeData>& data) {
  capture_in(call).begin(call, stream, capture_mode(mode), graph, dependencies_from(nodes, data));
}

void end_capture(Call& call, Stream& stream, OptionalOut<Handle> graph) {
  graph = 0;
  graph = capture_in(call).end(call, stream);
}

/// `status` is a cudaStreamCaptureStatus.
void describe_capture(Call& call, Stream& stream, Out<int> status, OptionalOut<Word> id,
                      OptionalOut<Handle> graph) {
  enum : int { None, Active, Invalidated };
  const GraphCapture::Position* const position = capture_in(call).position_of(stream);
  if (position == nullptr) {
    status = None;
    return;
  }
  status = position->sequence->is_invalidated ? Invalidated : Active;
  id = position->sequence->id;
  graph = position->sequence->graph;
}

/// The nodes, and then the data of their edges.
void list_capture_dependencies(Call& call, Stream& stream, Reply reply) {
  std::vector<Word> words;
  if (const GraphCapture::Position* const position = capture_in(call).position_of(stream)) {
    for (const Dependency& dependency : position->dependencies) {
      words.push_back(dependency.from);
    }
    for (const Dependency& dependency : position->dependencies) {
      words.push_back(std::bit_cast<Word>(dependency.data));
    }
  }
  reply.give(words);
}

void update_capture(Call& call, Stream& stream, const std::vector<Handle>& nodes,
                    const std::vector<protocol::EdgeData>& data, unsigned flags) {
  constexpr unsigned kSet = 1;
  GraphCapture::Position* const position = capture_in(call).position_of(stream);
  require(flags <= kSet);
  require(position != nullptr, Status::IllegalState);
  const std::vector<Dependency> given = dependencies_from(nodes, data);
  Graphs::check_dependencies(call.device.part<Graphs>().at(position->sequence->graph), given);
  if (flags == kSet) {
    position->dependencies.clear();
  }
  merge_dependencies(position->dependencies, given);
}

void exchange_capture_mode(Call& call, int mode, Out<GraphCapture::Mode> previous) {
  previous = std::exchange(capture_in(call).mode_of_thread(call.thread), capture_mode(mode));
}

}  // namespace

void add_graph_capture_calls(Api& api) {
  api.add("begin capture", begin_capture);
  api.add("end capture", end_capture);
  api.add("capture facts", describe_capture);
  api.add("capture dependencies", list_capture_dependencies);
  api.add("update capture", update_capture);
  api.add("exchange capture mode", exchange_capture_mode);
}

}  // namespace gpusim::runtime
