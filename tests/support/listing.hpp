#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "trace/trace_file.hpp"
#include "trace/trace_writer.hpp"

/// Kernels spelt out in full, to compare what was read with what was written.
namespace gpusim {

struct ListedSet {
  LaneMask mask = 0;
  LaneArray addresses{};  ///< 0 outside the mask.

  bool operator==(const ListedSet&) const = default;
};

struct Listed {
  WarpId warp;
  std::uint32_t instruction = 0;
  LaneMask mask = 0;
  std::vector<ListedSet> sets;

  bool operator==(const Listed&) const = default;
};

struct Listing {
  KernelInfo info;
  KernelCode code;
  std::vector<Listed> executions;  ///< Warp by warp.

  /// The instruction of the execution at this place.
  const Instruction& at(std::size_t place) const {
    return code.instructions.at(executions.at(place).instruction);
  }
  Address address(std::size_t place, unsigned lane, unsigned set = 0) const {
    return executions.at(place).sets.at(set).addresses.at(lane);
  }
};

Listing list_kernel(const TraceFile& trace, std::size_t index = 0);
void write_kernel(TraceWriter& trace, const Listing& listing,
                  AppendOrder order = AppendOrder::WarpByWarp);
ListedSet strided_set(LaneMask mask, Address base, Address stride);

/// Every kind of instruction, mask and address pattern; some warps are empty and some are long.
Listing random_listing(std::uint64_t seed);

/// The text of all the notes, one a line.
std::string text_of(const std::vector<Note>& notes);

}  // namespace gpusim
