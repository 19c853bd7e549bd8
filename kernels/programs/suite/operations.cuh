// The steps that programs are made of. Each queues one kernel, copy or memset, and does the same to
// the arrays' mirrors on the CPU.
#pragma once

#include "suite/array.cuh"

namespace programs {

// streaming.cu: bound by bandwidth. Arrays are whole tiles, and a block takes a tile at a time.

constexpr std::size_t kTileBytes = 16 * kKiB;
constexpr std::size_t kBytesPerSum = 512;  ///< Of input, for each byte that `sum` writes.

/// Only writes: a ramp that starts at `first`.
void generate(cudaStream_t stream, Array& out, float first);
/// out = a * in + b. With no `blocks`, there is one for each tile.
void transform(cudaStream_t stream, const Array& in, Array& out, unsigned blocks = 0);
void average(cudaStream_t stream, const Array& left, const Array& right, Array& out);
/// Almost only reads: each warp writes the sum of its part.
void sum(cudaStream_t stream, const Array& in, Array& sums);
/// Adds each element of `in` to `totals`, modulo its size, with an atomic.
void accumulate(cudaStream_t stream, const Array& in, Array& totals);
void copy(cudaStream_t stream, const Array& in, Array& out);
void clear(cudaStream_t stream, Array& out);

// serial.cu: each thread follows one chain of dependent instructions.

/// A moving average down each column, with a thread for each column. Bound by memory latency.
void smooth(cudaStream_t stream, const Array& in, Array& out, LaunchShape shape);
/// `steps` multiply-adds on each element, with a thread for each. Bound by arithmetic latency.
void iterate(cudaStream_t stream, Array& values, int steps);

// solver.cu: the parts of iterative solvers.

struct Stencil {
  unsigned width;  ///< A multiple of 128.
  float centre;
  float neighbour;
};

/// A five-point stencil, with zeros beyond the edges.
void apply(cudaStream_t stream, Stencil stencil, const Array& in, Array& out);
/// Adds the dot product to `result`, which has one element.
void dot(cudaStream_t stream, const Array& left, const Array& right, Array& result);

/// A factor whose terms stay on the GPU, so that the host never waits for them.
struct Ratio {
  const Array& numerator;
  const Array& denominator;
  float sign = 1;
};

/// out = x + ratio * y
void add_scaled(cudaStream_t stream, const Array& x, Ratio ratio, const Array& y, Array& out);

// layer.cu: a matrix-vector product that loads its weights before it needs its input.

/// When a layer lets the next one start.
enum class Trigger {
  None,       ///< When it has ended: an ordinary launch.
  AtStart,    ///< At once, by programmatic dependent launch.
  AfterWait,  ///< Likewise, when its own input is ready.
};

/// The vectors have 1024 or 2048 elements.
void layer(cudaStream_t stream, Trigger trigger, const Array& weights, const Array& in, Array& out);

}  // namespace programs
