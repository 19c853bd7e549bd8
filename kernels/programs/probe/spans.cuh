// A kernel that only occupies SMs, and records where and when each of its blocks ran.
#pragma once

#include <cstdint>
#include <vector>

#include "common/timing.cuh"
#include "support/report.cuh"

namespace programs {

using probes::median;
using probes::Parameter;
using probes::report;
using probes::sm_count;

/// Times are in nanoseconds, on the timer that all SMs share.
struct Span {
  std::int64_t start;
  std::int64_t ready;  ///< When the kernel that it depends on had ended, if it started before.
  std::int64_t end;
  unsigned sm;
};

using Spans = std::vector<Span>;

/// How a kernel depends on the one before it in its stream.
enum class Dependence {
  Ordinary,
  Programmatic,       ///< It may start when that one's blocks have exited.
  ProgrammaticEarly,  ///< It may start when that one's blocks have started.
};

/// Some launches of one shape, each of whose blocks spins for a fixed time.
class Occupier {
 public:
  Occupier(LaunchShape shape, unsigned microseconds, unsigned launches = 1);

  void launch(cudaStream_t stream, unsigned index = 0,
              Dependence dependence = Dependence::Ordinary) const;

  /// The blocks of each launch, once every kernel has ended.
  std::vector<Spans> read() const;

 private:
  LaunchShape shape_;
  unsigned microseconds_;
  probes::DeviceArray<Span> spans_;
};

std::int64_t earliest(const Spans& spans, std::int64_t Span::*time);
std::int64_t latest(const Spans& spans, std::int64_t Span::*time);

/// The microseconds from the end of the last block of `before` to the start of the first of
/// `after`.
double idle_between(const Spans& before, const Spans& after);

/// One figure that a run gave.
struct Figure {
  const char* probe;
  double value;
  const char* unit;
};

using Figures = std::vector<Figure>;

/// Prints a row for each figure, with its median over several runs.
void report_medians(const std::vector<Parameter>& parameters, const std::function<Figures()>& run);

}  // namespace programs
