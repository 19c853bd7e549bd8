#pragma once

#include "batch/batch.hpp"
#include "gpusim/scenario.hpp"
#include "render/json.hpp"
#include "scenario/running_totals.hpp"

namespace gpusim::what_if {

/// The indices of its kernels in the trace. Throws InputError for a choice that matches none.
std::vector<std::size_t> kernels_of(const Scenario& scenario);
bool is_whole_trace(const Scenario& scenario);
Simulation simulation_of(const Scenario& scenario);

/// What a result of `gpusim run` starts with, so that `--config` reads it in the same way.
Json header_of(const Scenario& scenario, const std::vector<Note>& warnings);
Json json_of_totals(const WorkloadTotals& totals);

}  // namespace gpusim::what_if
