#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "config/gpu_config.hpp"
#include "explain/warp_access.hpp"
#include "trace/kernel_reader.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim::explain {

/// One access in a traced kernel's code. cp.async makes two: its source and its destination.
struct Site {
  std::vector<std::uint32_t> instructions;  ///< Places in the code; several if it was unrolled.
  unsigned address_set = 0;
  std::uint64_t requests = 0;
  Cost total;
  WarpAccess worst;  ///< The first of the executions that waste most.
  Cost worst_cost;
  WarpId worst_warp;
};

using InstructionFilter = std::function<bool(const Instruction&)>;

enum class Survey : std::uint8_t {
  Whole,
  Sample,  ///< Each instruction's first few hundred executions at most, which is quick.
};

/// A site for each chosen instruction that has addresses and an active lane, in the code's order.
std::vector<Site> find_sites(const KernelReader& kernel, const GpuConfig& gpu,
                             const InstructionFilter& chosen, Survey survey);

/// Joins the copies that the compiler made of each access in the source.
std::vector<Site> merge_by_line(const std::vector<Site>& sites, const KernelCode& code);

/// One execution's addresses, as an access of the same kind as `like`.
WarpAccess with_addresses(const WarpAccess& like, const LaneAddresses& addresses);

}  // namespace gpusim::explain
