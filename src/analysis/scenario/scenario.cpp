#include "scenario/scenario.hpp"

#include <nlohmann/json.hpp>

#include "gpusim/selection.hpp"
#include "render/wording.hpp"

namespace gpusim::what_if {

std::vector<std::size_t> kernels_of(const Scenario& scenario) {
  if (scenario.trace.kernels().empty() && scenario.kernels.empty()) {
    return {};  // A trace may hold nothing but copies.
  }
  return select_kernels(scenario.trace.kernels(), scenario.kernels);
}

bool is_whole_trace(const Scenario& scenario) {
  return kernels_of(scenario).size() == scenario.trace.kernels().size();
}

Simulation simulation_of(const Scenario& scenario) {
  return {scenario.trace,
          scenario.config,
          {.caches = scenario.caches, .kernels = kernels_of(scenario)}};
}

Json header_of(const Scenario& scenario, const std::vector<Note>& warnings) {
  Json header = result_header(scenario.config);
  header["caches"] = name_of(scenario.caches);
  header["trace"] = {{"path", scenario.name}, {"format", scenario.trace.format()}};
  header["warnings"] = json_of(warnings);
  return header;
}

Json json_of_totals(const WorkloadTotals& totals) {
  return {{"bottleneck", totals.bottleneck.empty() ? Json() : Json(totals.bottleneck)},
          {"metrics", json_of(totals.metrics)}};
}

}  // namespace gpusim::what_if
