// Streams, events and graphs, and the ways to order work among them.
#pragma once

#include <functional>
#include <vector>

#include "support/gpu.cuh"

namespace programs {

using probes::check;
using probes::finish;
using probes::kKiB;
using probes::kMiB;
using probes::kWarpSize;

/// Queues work in streams, and does not wait for it.
using Work = std::function<void()>;

/// A non-blocking stream. As in CUDA, 0 is the least priority and -1 is more urgent.
class Stream {
 public:
  Stream() : Stream(0) {}
  explicit Stream(int priority) {
    check(cudaStreamCreateWithPriority(&stream_, cudaStreamNonBlocking, priority));
  }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { cudaStreamDestroy(stream_); }

  operator cudaStream_t() const { return stream_; }

 private:
  cudaStream_t stream_ = nullptr;
};

class Event {
 public:
  explicit Event(unsigned flags = cudaEventDefault) {
    check(cudaEventCreateWithFlags(&event_, flags));
  }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() { cudaEventDestroy(event_); }

  operator cudaEvent_t() const { return event_; }

 private:
  cudaEvent_t event_ = nullptr;
};

/// The graph of what `work` queues in `origin` and in the streams that it forks from there.
class Graph {
 public:
  Graph(cudaStream_t origin, const Work& work);
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph() { cudaGraphExecDestroy(graph_); }

  void launch() const { check(cudaGraphLaunch(graph_, origin_)); }

 private:
  cudaStream_t origin_;
  cudaGraphExec_t graph_ = nullptr;
};

/// Makes later work in `waiting` wait for what is in `awaited` now.
void wait_for(cudaStream_t waiting, cudaStream_t awaited);

/// Runs `work` between a fork of `branches` from `origin` and their join back into it.
void fork_join(cudaStream_t origin, const std::vector<cudaStream_t>& branches, const Work& work);

std::vector<cudaStream_t> handles(const std::vector<Stream>& streams);

struct LaunchShape {
  unsigned blocks;
  unsigned threads;
  unsigned shared_bytes = 0;
};

/// With `programmatic`, the kernel may start before its predecessor in the stream has ended.
template <typename... Parameters, typename... Arguments>
void launch(void (*kernel)(Parameters...), LaunchShape shape, cudaStream_t stream,
            bool programmatic, Arguments... arguments) {
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attribute.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config{shape.blocks, shape.threads, shape.shared_bytes, stream, &attribute};
  config.numAttrs = programmatic ? 1 : 0;
  check(cudaLaunchKernelEx(&config, kernel, arguments...));
}

}  // namespace programs
