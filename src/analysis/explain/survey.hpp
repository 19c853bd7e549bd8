// The memory accesses of a traced kernel: their costs, found without simulating it, and the same
// kernel without their waste.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "config/gpu_config.hpp"
#include "explain/warp_access.hpp"
#include "gpusim/sites.hpp"
#include "gpusim/trace.hpp"
#include "trace/kernel_reader.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim::explain {

/// One access in a traced kernel's code. cp.async makes two: its source and its destination.
struct TracedSite : CodeSite {
  std::vector<std::uint32_t> code_indices;  ///< Ascending; several if the access was unrolled.
  unsigned address_set = 0;
  WarpAccess worst;  ///< The first of the executions that waste most.
  AccessCost worst_cost;
  WarpId worst_warp;

  void add(const TracedSite& other);
};

/// Whether its sets are accesses that can be explained: not arguments, nor in other blocks' memory.
bool has_lane_addresses(const Instruction& instruction);
/// Empty if the trace names none.
std::string file_of(const Instruction& instruction, const KernelCode& code);

using InstructionFilter = std::function<bool(const Instruction&)>;

enum class Survey : std::uint8_t {
  Whole,
  Sample,  ///< Each instruction's first few hundred executions at most, which is quick.
};

/// A site for each chosen instruction that has addresses and an active lane, in the code's order.
/// sum_by_site() joins the copies that the compiler made of each access in the source.
std::vector<TracedSite> find_sites(const KernelReader& kernel, const GpuConfig& gpu,
                                   const InstructionFilter& chosen, Survey survey);

/// One execution's addresses, as an access of the same kind as `like`.
WarpAccess with_addresses(const WarpAccess& like, const LaneAddresses& addresses);

/// Adds the kernel to a trace, with ideal addresses in the wasteful executions of these sites.
///
/// Shared words are spread over the banks. Constant and local lanes all take the first's address.
/// Global elements are packed side by side, in the order of first use and within the range that
/// the site covered, and an execution that recurs goes back to the same place; so the kernel moves
/// the same data and keeps its reuse. Lanes that shared an address still do.
///
/// Under the rules of older GPUs, which ask for more than that, lane k takes the k-th element.
void write_without_waste(TraceWriter& trace, const KernelReader& kernel,
                         const std::vector<TracedSite>& sites, const Hardware& hardware);

/// False if the access is too narrow to coalesce, wherever its lanes point.
bool can_be_coalesced(const WarpAccess& access, const Hardware& hardware);

}  // namespace gpusim::explain
