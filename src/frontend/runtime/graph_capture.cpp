#include "runtime/graph_capture.hpp"

#include <algorithm>
#include <set>

#include "runtime/device.hpp"

namespace gpusim::runtime {
namespace {

/// An error in a capture spoils it: all that follows fails too, up to its end.
[[noreturn]] void invalidate(GraphCapture::Sequence& sequence, Status status,
                             const std::string& cause) {
  sequence.is_invalidated = true;
  throw CudaError(status, cause);
}

void require_valid(const GraphCapture::Sequence& sequence) {
  require(!sequence.is_invalidated, Status::StreamCaptureInvalidated);
}

bool can_be_node(const Work& work) {
  const auto* const host = std::get_if<HostWork>(&work.what);
  return !std::holds_alternative<PrefetchWork>(work.what) &&
         (host == nullptr || !host->callback_stream);
}

}  // namespace

void merge_dependencies(std::vector<Dependency>& into, const std::vector<Dependency>& more) {
  for (const Dependency& dependency : more) {
    if (std::ranges::find(into, dependency.from, &Dependency::from) == into.end()) {
      into.push_back(dependency);
    }
  }
}

GraphCapture::GraphCapture(Device& device) : device_(device) {
  device.capture = this;
}

void GraphCapture::begin(const Call& call, const Stream& stream, Mode mode, Handle graph,
                         std::vector<Dependency> dependencies) {
  if (stream.number == 0) {
    throw CudaError(Status::StreamCaptureUnsupported,
                    "cannot capture the default stream. Give it one from cudaStreamCreate");
  }
  if (streams_.contains(&stream)) {
    throw CudaError(Status::IllegalState, "is given a stream that is being captured already");
  }
  auto& graphs = device_.part<Graphs>();
  Graph& target = graph != 0 ? graphs.at(graph) : graphs.create();
  Graphs::check_dependencies(target, dependencies);
  require(!target.is_being_captured, Status::IllegalState);
  target.is_being_captured = true;
  streams_[&stream] = {std::make_shared<Sequence>(Sequence{++last_id_, target.handle, graph == 0,
                                                           &stream, call.thread, mode}),
                       std::move(dependencies)};
}

Handle GraphCapture::end(const Call& call, const Stream& stream) {
  const auto found = streams_.find(&stream);
  if (found == streams_.end()) {
    throw CudaError(Status::IllegalState, "is given a stream that is not being captured");
  }
  const std::shared_ptr<Sequence> sequence = found->second.sequence;
  if (sequence->origin != &stream) {
    invalidate(*sequence, Status::StreamCaptureUnmatched,
               "is given another stream than the one in which the capture began");
  }
  const bool is_wrong_thread = sequence->mode != Mode::Relaxed && sequence->thread != call.thread;
  const bool was_invalidated = sequence->is_invalidated;
  const bool is_unjoined = !is_joined(found->second);
  sequence->is_invalidated = was_invalidated || is_wrong_thread || is_unjoined;
  close(*sequence);
  require(!is_wrong_thread, Status::StreamCaptureWrongThread);
  require(!was_invalidated, Status::StreamCaptureInvalidated);
  if (is_unjoined) {
    throw CudaError(Status::StreamCaptureUnjoined,
                    "ends a capture that forked into another stream, and never waited for an "
                    "event at that stream's end");
  }
  return sequence->graph;
}

/// Whether the origin follows all that the sequence's other streams have captured.
bool GraphCapture::is_joined(const Position& origin) const {
  const Graph& graph = device_.part<Graphs>().at(origin.sequence->graph);
  std::set<Handle> followed;
  for (std::vector<Dependency> pending = origin.dependencies; !pending.empty();) {
    const auto node = graph.nodes.find(pending.back().from);
    pending.pop_back();
    if (node != graph.nodes.end() && followed.insert(node->first).second) {
      pending.insert(pending.end(), node->second.dependencies.begin(),
                     node->second.dependencies.end());
    }
  }
  const auto follows = [&](const std::vector<Dependency>& ends) {
    return std::ranges::all_of(ends, [&](const Dependency& end) {
      return followed.contains(end.from) || !graph.nodes.contains(end.from);
    });
  };
  return follows(origin.sequence->loose_ends) &&
         std::ranges::all_of(streams_, [&](const auto& entry) {
           return entry.second.sequence != origin.sequence || follows(entry.second.dependencies);
         });
}

/// The caller must hold the sequence.
void GraphCapture::close(Sequence& sequence) {
  sequence.has_ended = true;
  std::erase_if(streams_,
                [&](const auto& entry) { return entry.second.sequence.get() == &sequence; });
  std::erase_if(records_, [](const auto& entry) { return entry.second.event.use_count() == 1; });
  auto& graphs = device_.part<Graphs>();
  graphs.at(sequence.graph).is_being_captured = false;
  if (sequence.is_invalidated && sequence.made_graph) {
    graphs.destroy(sequence.graph);
    graphs.collect_garbage();
  }
}

GraphCapture::Position* GraphCapture::position_of(const Stream& stream) {
  if (stream.number == 0) {
    require(
        std::ranges::all_of(streams_, [](const auto& entry) { return entry.first->non_blocking; }),
        Status::StreamCaptureImplicit);
  }
  const auto found = streams_.find(&stream);
  return found != streams_.end() ? &found->second : nullptr;
}

/// The legacy stream waits for every blocking one, which it cannot do for one that is capturing.
void GraphCapture::check_legacy_use(const Stream& stream) {
  for (const auto& [other, position] : streams_) {
    if (stream.number == 0 && !other->non_blocking) {
      invalidate(*position.sequence, Status::StreamCaptureImplicit,
                 "uses the default stream while another is being captured. Give it the capturing "
                 "stream");
    }
  }
}

void GraphCapture::check_launch(const Stream& stream) {
  check_legacy_use(stream);
  if (const Position* const position = position_of(stream)) {
    invalidate(*position->sequence, Status::StreamCaptureUnsupported,
               "cannot be captured. Use cudaGraphAddChildGraphNode");
  }
}

bool GraphCapture::take(Stream& stream, const Work& work) {
  check_legacy_use(stream);
  Position* const position = position_of(stream);
  if (position != nullptr) {
    require_valid(*position->sequence);
  }
  if (const auto* wait = std::get_if<WaitWork>(&work.what); wait != nullptr && !wait->external) {
    return take_wait(stream, position, *wait->event);
  }
  const auto* const record = std::get_if<RecordWork>(&work.what);
  if (record != nullptr) {
    records_.erase(record->event.get());
  }
  if (position == nullptr) {
    return false;
  }
  if (record != nullptr && !record->external) {
    records_[record->event.get()] = {record->event, *position};
  } else {
    add_node(stream, *position, work);
  }
  return true;
}

bool GraphCapture::take_wait(const Stream& stream, Position* position, const CudaEvent& event) {
  const auto record = records_.find(&event);
  if (record == records_.end()) {
    if (position != nullptr && event.is_recorded) {
      invalidate(*position->sequence, Status::StreamCaptureIsolation,
                 "makes a capture wait for an event that was recorded outside it");
    }
    return position != nullptr;
  }
  const Position& recorded = record->second.position;
  if (recorded.sequence->has_ended) {
    throw CudaError(Status::InvalidValue,
                    "is given an event that was last recorded in a capture that has ended");
  }
  require_valid(*recorded.sequence);
  if (position == nullptr) {
    if (stream.number == 0) {
      invalidate(*recorded.sequence, Status::StreamCaptureImplicit,
                 "would make the default stream part of a capture");
    }
    streams_[&stream] = recorded;
  } else if (position->sequence == recorded.sequence) {
    merge_dependencies(position->dependencies, recorded.dependencies);
  } else {
    recorded.sequence->is_invalidated = true;
    invalidate(*position->sequence, Status::StreamCaptureMerge, "would join two captures");
  }
  return true;
}

void GraphCapture::add_node(const Stream& stream, Position& position, const Work& work) {
  if (!can_be_node(work)) {
    invalidate(*position.sequence, Status::StreamCaptureUnsupported, "cannot be captured");
  }
  auto& graphs = device_.part<Graphs>();
  Graph& graph = graphs.at(position.sequence->graph);
  Graphs::check_dependencies(graph, position.dependencies);
  GraphNode node{action_for(device_, work), position.dependencies};
  if (KernelWork* const kernel = node.action.kernel()) {
    kernel->priority = kernel->priority.value_or(stream.priority);
    for (Dependency& dependency : node.dependencies) {
      if (kernel->programmatic && graph.nodes.at(dependency.from).action.kernel() != nullptr) {
        dependency.data = {.from_port = 1, .type = 1};
      }
    }
  }
  position.dependencies = {{graphs.add_node(graph, std::move(node))}};
}

void GraphCapture::check_wait(const Stream* stream, const CudaEvent* event) {
  if (event != nullptr) {
    if (const auto record = records_.find(event); record != records_.end()) {
      Sequence& sequence = *record->second.position.sequence;
      const char* const cause =
          "is given an event that was recorded in a capture, and so marks no time. Record it "
          "around cudaGraphLaunch, or with cudaEventRecordExternal";
      if (sequence.has_ended) {
        throw CudaError(Status::InvalidValue, cause);
      }
      invalidate(sequence, Status::CapturedEvent, cause);
    }
    return;
  }
  if (stream != nullptr) {
    check_legacy_use(*stream);
  }
  const auto awaited = stream != nullptr ? streams_.find(stream) : streams_.begin();
  if (awaited != streams_.end()) {
    invalidate(*awaited->second.sequence, Status::StreamCaptureUnsupported,
               "waits for a stream that is being captured, and so runs nothing");
  }
}

void GraphCapture::check_unsafe(const Call& call) {
  const Mode own = mode_of_thread(call.thread);
  for (const auto& [stream, position] : streams_) {
    Sequence& sequence = *position.sequence;
    const bool forbids = sequence.thread == call.thread
                             ? own != Mode::Relaxed && sequence.mode != Mode::Relaxed
                             : own == Mode::Global && sequence.mode == Mode::Global;
    if (forbids) {
      invalidate(sequence, Status::StreamCaptureUnsupported,
                 "is not allowed while a stream is being captured, except with "
                 "cudaStreamCaptureModeRelaxed");
    }
  }
}

void GraphCapture::forget(const Stream& stream) {
  const auto left = streams_.extract(&stream);
  if (!left) {
    return;
  }
  Sequence& sequence = *left.mapped().sequence;
  merge_dependencies(sequence.loose_ends, left.mapped().dependencies);
  if (sequence.origin == &stream) {
    sequence.is_invalidated = true;
    close(sequence);
  }
}

}  // namespace gpusim::runtime
