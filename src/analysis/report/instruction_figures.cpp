#include "report/instruction_figures.hpp"

#include <fmt/core.h>

namespace gpusim {

std::optional<Figure> percent_of_warp_time(const InstructionResult& instruction,
                                           const KernelResult& kernel) {
  const Figure whole = figure_of(kernel.metrics, "warp_cycles");
  if (whole.value > 0) {
    return percent_of(figure_of(instruction.metrics, "warp_cycles"), whole);
  }
  return std::nullopt;
}

std::string sectors_per_request(const InstructionResult& instruction) {
  const Metrics& metrics = instruction.metrics;
  if (metrics["sectors"] == 0) {
    return "";
  }
  return fmt::format("{:.1f} ({:.1f})", metrics["sectors_per_request"],
                     metrics["ideal_sectors"] / metrics["requests"]);
}

std::string conflict_degree(const InstructionResult& instruction) {
  if (instruction.metrics["wavefronts"] == 0) {
    return "";
  }
  const double degree = instruction.metrics["conflict_degree"];
  return degree <= 1 ? "none" : fmt::format("{:.3g}-way", degree);
}

}  // namespace gpusim
