#pragma once

#include <span>

#include "emulate/execute/context.hpp"

namespace gpusim::ptx {

/// One execution of a basic block.
struct Visit {
  WarpId warp;
  std::uint32_t function = 0;
  std::uint32_t block = 0;
  LaneMask mask = 0;
  std::span<const AccessRecord> accesses;
  BarrierFields barrier;
};

/// Takes the visits of one block's warps. An arrival at a barrier comes once for a warp, when all
/// its lanes are there.
class Visitor {
 public:
  virtual ~Visitor() = default;

  /// Drops what is left of a block that was given up.
  virtual void clear() = 0;
  virtual void visit(const Visit& visit) = 0;
};

/// What the warps of an interpreted block share.
struct Launch {
  const Program& program;
  const OnChipMemory& on_chip;
  BlockState& block;
  std::unique_ptr<Visitor> visitor;
  std::vector<AccessRecord> records;  ///< As many as any basic block has accesses.
};

}  // namespace gpusim::ptx
