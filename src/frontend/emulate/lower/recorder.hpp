#pragma once

#include <vector>

#include "emulate/execute/launch.hpp"
#include "emulate/lower/lowering.hpp"

namespace gpusim::ptx {

/// Writes a trace: for each basic block that a warp executes, the instructions it was lowered to.
class Recorder final : public Visitor {
 public:
  Recorder(const LoweredProgram& program, const BlockState& block)
      : program_(program), block_(block) {}

  void clear() override;
  void visit(const Visit& visit) override;

 private:
  void write_held();
  void write(const LoweredBlock& block, const Visit& visit);

  const LoweredProgram& program_;
  const BlockState& block_;
  /// Loop iterations are buffered here until it is known which unrolled version they fill.
  std::vector<Visit> held_;
  std::vector<AccessRecord> held_records_;
};

}  // namespace gpusim::ptx
