// Builds small traces in code, for the tests and the benchmark.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "gpusim/trace.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim::test {

/// An instruction from its SASS opcode and the first register of each operand.
Instruction op(std::string_view opcode, const std::vector<Register>& destinations = {},
               const std::vector<Register>& sources = {});

/// A one-dimensional launch.
KernelInfo launch(std::uint32_t blocks, std::uint32_t threads);

LaneArray strided(Address base, std::uint64_t stride);

/// Records what one warp executes. Instructions are named by their place in the code.
class WarpScript {
 public:
  WarpScript(KernelWriter& writer, WarpId id, std::uint32_t warps_per_block)
      : writer_(writer), id_(id), warps_per_block_(warps_per_block) {}

  std::uint64_t block() const { return id_.block; }
  std::uint32_t warp() const { return id_.warp; }
  /// The warp's number in the whole grid.
  std::uint64_t number() const { return id_.block * warps_per_block_ + id_.warp; }

  /// Instructions `first` to `last`, none of which has addresses.
  void run(std::uint32_t first, std::uint32_t last, LaneMask mask = kAllLanes);
  void run(std::uint32_t instruction) { run(instruction, instruction); }
  /// An instruction with two address sets gets the same for both.
  void access(std::uint32_t instruction, const LaneArray& addresses, LaneMask mask = kAllLanes);

 private:
  KernelWriter& writer_;
  WarpId id_;
  std::uint32_t warps_per_block_;
};

struct KernelScript {
  KernelInfo info;
  std::vector<Instruction> code;
  std::function<void(WarpScript&)> each_warp;
};

/// Instructions are given PCs 16 bytes apart.
void add_kernel(TraceWriter& trace, const KernelScript& kernel);
/// The events come before the kernels.
Trace make_trace(const std::vector<KernelScript>& kernels, const std::vector<Event>& events = {});
inline Trace make_trace(const KernelScript& kernel) {
  return make_trace(std::vector{kernel});
}

/// c[i] = a[i] + b[i] on arrays of floats of `bytes` each, as nvcc compiles it for sm_90.
KernelScript vector_add(std::uint64_t bytes);

}  // namespace gpusim::test
