#include "gpusim/report.hpp"

namespace gpusim {

RunDescription describe_run(std::string name, const Trace& trace, const Config& config,
                            const SimulationOptions& options) {
  const std::size_t kernels = trace.kernels().size();
  return {.trace = std::move(name),
          .format = trace.format(),
          .notes = trace.notes(),
          .kernels_in_trace = kernels,
          .kernels_chosen = options.kernels ? options.kernels->size() : kernels,
          .config = config,
          .caches = options.caches};
}

}  // namespace gpusim
