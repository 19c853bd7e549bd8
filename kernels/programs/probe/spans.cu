#include "probe/spans.cuh"

#include <algorithm>

namespace programs {
namespace {

/// The other warps wait at the barrier, and so hold their slots without competing to issue.
__global__ void occupy(Span* spans, unsigned nanoseconds, Dependence dependence) {
  const std::int64_t start = probes::nanoseconds();
  if (dependence == Dependence::ProgrammaticEarly) {
    cudaTriggerProgrammaticLaunchCompletion();
  }
  if (dependence != Dependence::Ordinary) {
    cudaGridDependencySynchronize();
  }
  if (threadIdx.x == 0) {
    const std::int64_t ready = probes::nanoseconds();
    std::int64_t now = ready;
    while (now - ready < nanoseconds) {
      now = probes::nanoseconds();
    }
    spans[blockIdx.x] = {start, ready, now, probes::sm_id()};
  }
  __syncthreads();
}

auto by(std::int64_t Span::*time) {
  return [time](const Span& left, const Span& right) { return left.*time < right.*time; };
}

}  // namespace

Occupier::Occupier(LaunchShape shape, unsigned microseconds, unsigned launches)
    : shape_(shape), microseconds_(microseconds), spans_(std::size_t{launches} * shape.blocks) {
  check(cudaFuncSetAttribute(occupy, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             probes::properties().sharedMemPerBlockOptin));
  finish();
}

void Occupier::launch(cudaStream_t stream, unsigned index, Dependence dependence) const {
  programs::launch(occupy, shape_, stream, dependence != Dependence::Ordinary,
                   spans_.data() + index * shape_.blocks, microseconds_ * 1000, dependence);
}

std::vector<Spans> Occupier::read() const {
  const Spans all = spans_.read();
  std::vector<Spans> launches;
  for (auto first = all.begin(); first != all.end(); first += shape_.blocks) {
    launches.emplace_back(first, first + shape_.blocks);
  }
  return launches;
}

std::int64_t earliest(const Spans& spans, std::int64_t Span::*time) {
  return (*std::min_element(spans.begin(), spans.end(), by(time))).*time;
}

std::int64_t latest(const Spans& spans, std::int64_t Span::*time) {
  return (*std::max_element(spans.begin(), spans.end(), by(time))).*time;
}

double idle_between(const Spans& before, const Spans& after) {
  return (earliest(after, &Span::start) - latest(before, &Span::end)) / 1e3;
}

void report_medians(const std::vector<Parameter>& parameters, const std::function<Figures()>& run) {
  constexpr int kRuns = 15;
  const Figures names = run();  // The first run loads the code, and is left out.
  std::vector<std::vector<double>> samples(names.size());
  for (int count = 0; count < kRuns; ++count) {
    const Figures figures = run();
    for (std::size_t index = 0; index < figures.size(); ++index) {
      samples[index].push_back(figures[index].value);
    }
  }
  for (std::size_t index = 0; index < names.size(); ++index) {
    report(names[index].probe, parameters, median(samples[index]), names[index].unit);
  }
}

}  // namespace programs
