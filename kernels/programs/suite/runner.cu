#include "suite/runner.cuh"

#include <cuda_profiler_api.h>

#include <utility>

#include "common/timing.cuh"
#include "harness/expect.hpp"

namespace programs {

Array& Runner::random(std::size_t bytes) {
  return arrays_.emplace_back(bytes / sizeof(float), arrays_.size() + 1, 1.0F);
}

Array& Runner::zeros(std::size_t bytes) {
  return arrays_.emplace_back(bytes / sizeof(float), 0, 0.0F);
}

Array& Runner::same_as(const Array& random) {
  return arrays_.emplace_back(random.size(), random.seed(), 1.0F);
}

std::vector<Array*> Runner::several(std::size_t count, std::size_t bytes) {
  std::vector<Array*> arrays;
  while (arrays.size() < count) {
    arrays.push_back(&random(bytes));
  }
  return arrays;
}

void Runner::run(const Work& work) {
  make_reference(work);
  mode_ == Mode::Once ? run_once(work) : time_and_check(work);
}

void Runner::run_as_graph(const Work& work) {
  make_reference(work);
  const Graph graph(stream_, work);
  const Work launch_graph = [&] { graph.launch(); };
  mode_ == Mode::Once ? run_once(launch_graph) : time_and_check(launch_graph);
}

void Runner::reset_arrays() const {
  for (const Array& array : arrays_) {
    array.reset();
  }
  finish();
}

/// The order in which the host queues operations is a valid serial order, so the CPU follows it.
void Runner::make_reference(const Work& work) {
  if (mode_ == Mode::Once) {
    return;  // Reading the arrays would put copies in the trace.
  }
  reset_arrays();
  for (Array& array : arrays_) {
    array.mirror = array.read();
  }
  work();
  finish();
  for (Array& array : arrays_) {
    reference_.push_back(std::exchange(array.mirror, {}));
  }
}

void Runner::run_once(const Work& work) const {
  reset_arrays();
  check(cudaProfilerStart());
  work();
  finish();
  check(cudaProfilerStop());
}

void Runner::time_and_check(const Work& work) {
  constexpr int kRuns = 201;
  constexpr float kTolerance = 2e-3F;
  const Work start_cold = [this] {
    reset_arrays();
    probes::flush_l2();
  };
  times_ = repeat(kRuns, [&] { return time_queued(stream_, work, start_cold); });
  for (std::size_t index = 0; index < arrays_.size(); ++index) {
    suite::expect_close(arrays_[index].read(), reference_[index], kTolerance);
  }
}

}  // namespace programs
