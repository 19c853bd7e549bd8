// Times work that is all queued before it starts, so that the host's pace plays no part.
#pragma once

#include "common/streams.cuh"

namespace programs {

/// Queues a kernel of one thread that runs for this long.
void delay(cudaStream_t stream, unsigned microseconds);

double microseconds_between(cudaEvent_t start, cudaEvent_t stop);

/// The microseconds between events before and after `work` in `stream`, which must join any stream
/// that it forks. `prepare` runs first, and is not timed. Both may be called more than once.
double time_queued(
    cudaStream_t stream, const Work& work, const Work& prepare = [] {});

/// The results of `runs` calls of `measure`, after one that loads the code and is left out.
std::vector<double> repeat(int runs, const std::function<double()>& measure);

}  // namespace programs
