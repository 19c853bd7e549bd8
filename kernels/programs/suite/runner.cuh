#pragma once

#include <deque>

#include "suite/array.cuh"

namespace programs {

/// Owns one program's arrays and its first stream, and runs its work.
class Runner {
 public:
  enum class Mode {
    Time,  ///< Many runs from a flushed L2. The last one's output is checked against the CPU's.
    Once,  ///< One run between cudaProfilerStart and cudaProfilerStop, to be captured.
  };

  explicit Runner(Mode mode) : mode_(mode) {}

  cudaStream_t stream() const { return stream_; }

  Array& random(std::size_t bytes);
  Array& zeros(std::size_t bytes);
  Array& same_as(const Array& random);
  std::vector<Array*> several(std::size_t count, std::size_t bytes);

  /// `work` starts and ends in stream(). Throws if the output is wrong.
  void run(const Work& work);
  void run_as_graph(const Work& work);

  /// In microseconds, one for each timed run.
  const std::vector<double>& times() const { return times_; }

 private:
  void reset_arrays() const;
  void make_reference(const Work& work);
  void run_once(const Work& work) const;
  void time_and_check(const Work& work);

  Mode mode_;
  Stream stream_;
  std::deque<Array> arrays_;
  std::vector<std::vector<float>> reference_;
  std::vector<double> times_;
};

}  // namespace programs
