#pragma once

#include <span>

#include "emulate/execute/context.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim::ptx {

/// One execution of a basic block.
struct Visit {
  WarpId warp;
  std::uint32_t function = 0;
  std::uint32_t block = 0;
  LaneMask mask = 0;
  LaneMask turning = 0;  ///< The lanes for which the guard of its last instruction held.
  std::span<const AccessRecord> accesses;
  BarrierFields barrier;
};

/// Receives what a kernel executes. A warp's arrival at a barrier is reported once, when all its
/// lanes are there.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void visit(const Visit& visit) = 0;
};

}  // namespace gpusim::ptx
