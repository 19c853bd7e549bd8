// What the probe of copies shares with the program in kernels/copies, which checks the simulator.
#pragma once

#include <algorithm>
#include <cstring>
#include <limits>

#include "support/gpu.cuh"
#include "support/report.cuh"

namespace probes {

constexpr std::size_t kLargestCopy = 256 * kMiB;

/// The next piece of a host buffer of kLargestCopy bytes. A piece that was used again and again
/// would stay in the host's cache, and on some hosts go half as fast again as a large one.
inline char* next_piece(char* buffer, std::size_t bytes) {
  static std::size_t used = 0;
  used = (used + bytes > kLargestCopy ? 0 : used) + bytes;
  return buffer + used - bytes;
}

class PinnedBuffer {
 public:
  explicit PinnedBuffer(std::size_t bytes) {
    check(cudaMallocHost(&data_, bytes));
    std::memset(data_, 1, bytes);
  }
  PinnedBuffer(const PinnedBuffer&) = delete;
  PinnedBuffer& operator=(const PinnedBuffer&) = delete;
  ~PinnedBuffer() { cudaFreeHost(data_); }

  char* data() const { return data_; }

 private:
  char* data_ = nullptr;
};

/// A blocking stream, so that the events in the default stream enclose its work.
class Stream {
 public:
  Stream() { check(cudaStreamCreate(&stream_)); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { cudaStreamDestroy(stream_); }

  cudaStream_t get() const { return stream_; }

 private:
  cudaStream_t stream_ = nullptr;
};

inline void copy_to_device(void* to, const void* from, std::size_t bytes,
                           cudaStream_t stream = nullptr) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream));
}

inline void copy_to_host(void* to, const void* from, std::size_t bytes,
                         cudaStream_t stream = nullptr) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream));
}

constexpr int kCopyRuns = 7;

/// The median microseconds between two events, on an idle GPU. Holding the queue with a kernel
/// would add the passage from one engine to another, which is longer than a small copy.
inline double time_lone_copy(const std::function<void()>& copy) {
  return median(time_runs(kCopyRuns, copy));
}

/// The same for work that is all queued before it starts, so that the host's pace plays no part.
inline double time_queued_work(const std::function<void()>& work) {
  return median(time_runs(kCopyRuns, work, hold_queue));
}

struct Timing {
  std::function<double()> measure;
  std::function<void(double)> report;
};

/// Goes through all of them several times, and reports each one's least. Other work on the host
/// comes in bursts that outlast one measurement, and only ever slows a copy.
inline void report_quietest(const std::vector<Timing>& timings) {
  constexpr int kPasses = 7;
  std::vector<double> least(timings.size(), std::numeric_limits<double>::infinity());
  for (int pass = 0; pass < kPasses; ++pass) {
    for (std::size_t index = 0; index < timings.size(); ++index) {
      least[index] = std::min(least[index], timings[index].measure());
    }
  }
  for (std::size_t index = 0; index < timings.size(); ++index) {
    timings[index].report(least[index]);
  }
}

}  // namespace probes
