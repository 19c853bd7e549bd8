#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "emulate/execute/grid.hpp"
#include "emulate/lower/lowering.hpp"

namespace gpusim::ptx {

/// Writes a trace: for each basic block that a warp executes, the instructions it was lowered to.
class Recorder {
 public:
  Recorder(const LoweredProgram& program, KernelWriter& writer)
      : program_(program), writer_(writer) {}

  void visit(const Visit& visit);

 private:
  void write_held();
  void write(const LoweredBlock& block, const Visit& visit);
  void write_access(const Visit& visit, const LoweredBlock::Access& access);
  /// A copy of an instruction for a space, a width or a barrier that only running it could tell.
  std::uint32_t variant(std::uint32_t place, Space space, unsigned bytes,
                        BarrierFields barrier = {});

  const LoweredProgram& program_;
  KernelWriter& writer_;
  /// Loop iterations are buffered here until it is known which unrolled version they fill.
  std::vector<Visit> held_;
  std::vector<AccessRecord> held_records_;
  std::map<std::tuple<std::uint32_t, Space, unsigned, unsigned, unsigned>, std::uint32_t> variants_;
};

}  // namespace gpusim::ptx
