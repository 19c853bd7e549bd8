#pragma once

#include <map>
#include <memory>
#include <vector>

#include "runtime/graph.hpp"

namespace gpusim::runtime {

/// Stream capture: turns the work that streams are given into the nodes of graphs.
class GraphCapture final : public StreamCapture {
 public:
  /// As cudaStreamCaptureMode.
  enum class Mode : std::uint8_t { Global, ThreadLocal, Relaxed };

  /// From cudaStreamBeginCapture to cudaStreamEndCapture.
  struct Sequence {
    Word id = 0;
    Handle graph = 0;
    bool made_graph = false;
    const Stream* origin = nullptr;
    Word thread = 0;
    Mode mode = Mode::Global;
    bool is_invalidated = false;
    bool has_ended = false;
    std::vector<Dependency> loose_ends;  ///< Of streams that were destroyed while they took part.
  };

  /// Where a stream, or an event's record, is in a sequence.
  struct Position {
    std::shared_ptr<Sequence> sequence;
    std::vector<Dependency> dependencies;
  };

  explicit GraphCapture(Device& device);

  /// Into a new graph, if `graph` is 0.
  void begin(const Call& call, const Stream& stream, Mode mode, Handle graph,
             std::vector<Dependency> dependencies);
  /// Returns the graph.
  Handle end(const Call& call, const Stream& stream);
  /// Null if the stream is not capturing. The legacy stream may throw CudaError.
  Position* position_of(const Stream& stream);
  Mode& mode_of_thread(Word thread) { return thread_modes_[thread]; }
  /// Throws CudaError if a capture forbids launching a graph in the stream.
  void check_launch(const Stream& stream);

  bool take(Stream& stream, const Work& work) override;
  void check_wait(const Stream* stream, const CudaEvent* event) override;
  void check_unsafe(const Call& call) override;
  void forget(const Stream& stream) override;

 private:
  struct Record {
    std::shared_ptr<CudaEvent> event;  ///< So that no other takes its address.
    Position position;
  };

  bool take_wait(const Stream& stream, Position* position, const CudaEvent& event);
  void add_node(const Stream& stream, Position& position, const Work& work);
  void check_legacy_use(const Stream& stream);
  bool is_joined(const Position& origin) const;
  void close(Sequence& sequence);

  Device& device_;
  std::map<const Stream*, Position> streams_;
  std::map<const CudaEvent*, Record> records_;  ///< The events last recorded in a capture.
  std::map<Word, Mode> thread_modes_;
  Word last_id_ = 0;
};

/// Adds those that it lacks.
void merge_dependencies(std::vector<Dependency>& into, const std::vector<Dependency>& more);

}  // namespace gpusim::runtime
