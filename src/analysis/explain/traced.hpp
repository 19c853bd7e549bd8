#pragma once

#include <optional>
#include <string>
#include <vector>

#include "explain/explanation.hpp"
#include "explain/sites.hpp"
#include "gpusim/simulate.hpp"

namespace gpusim::explain {

Hardware hardware_of(const Config& config);

/// Which accesses of a trace to explain. With neither a PC nor a line, the most wasteful one.
struct TraceQuestion {
  std::vector<std::size_t> kernels;  ///< The first of these that has such an access is taken.
  std::optional<std::string> pc;
  std::optional<std::string> line;  ///< "33" or "transpose.cu:33".
  bool simulates = true;
  SimulationOptions simulation;
};

struct TracedAccess {
  Site site;
  std::string opcode;
  std::vector<std::uint32_t> pcs;
  std::string source;  ///< "transpose.cu:33"; empty if unknown.
  /// Of the worst execution; absent for an access that is only listed.
  std::optional<Explanation> explanation;
  std::optional<std::uint64_t> cycles_if_fixed;  ///< The kernel's, without this access's waste.
};

struct TraceExplanation {
  KernelInfo kernel;
  std::optional<std::uint64_t> cycles;  ///< Absent if nothing was simulated.
  std::vector<TracedAccess> accesses;   ///< The most wasteful first.
};

/// Throws InputError if no access with addresses is at that place.
TraceExplanation explain_trace(const Trace& trace, const Config& config,
                               const TraceQuestion& question);

}  // namespace gpusim::explain
