// A kernel's loops, as its warps ran them.
#pragma once

#include <cstdint>
#include <vector>

#include "trace/kernel_reader.hpp"

namespace gpusim {

/// The counts are those of a few warps, so only their ratios mean anything.
struct Loop {
  std::uint32_t head = 0;  ///< The place in the code of its first instruction,
  std::uint32_t tail = 0;  ///< and of its last.
  std::uint64_t iterations = 0;
  std::uint64_t entries = 0;
  std::uint64_t instructions = 0;

  bool holds(std::uint32_t place) const { return place >= head && place <= tail; }
};

struct Loops {
  std::vector<Loop> all;           ///< By head, so an outer loop comes before its inner ones.
  std::uint64_t instructions = 0;  ///< Of the same warps, within loops or not.
};

Loops find_loops(const KernelReader& kernel);

/// The outermost loops whose iterations other blocks might take over: those that go through global
/// memory, and show no recurrence. That does not prove their iterations independent.
std::vector<Loop> divisible_loops(const Loops& loops, const KernelReader& kernel);

/// The heads and the tails, for a WarpWalker to stop at.
std::vector<std::uint32_t> ends_of(const std::vector<Loop>& loops);

}  // namespace gpusim
