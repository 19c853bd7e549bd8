#include "validate/wavefront_counters.hpp"

#include <algorithm>

namespace gpusim {

void sum_wavefront_counters(MeasuredKernel& kernel, std::uint32_t architecture) {
  for (const WavefrontCounters& counters : kWavefrontCounters) {
    const auto plain = kernel.metrics.extract(counters.plain);
    const auto matrix = kernel.metrics.extract(counters.matrix);
    const bool lacks_instruction = architecture != 0 && architecture < counters.matrix_architecture;
    if (plain && (matrix || lacks_instruction)) {
      const Reading extra = matrix ? matrix.mapped() : Reading{};
      kernel.metrics[counters.metric] = {plain.mapped().value + extra.value,
                                         std::max(plain.mapped().rounding, extra.rounding)};
    } else if (kernel.metrics.contains(counters.metric)) {
      kernel.upper_bounds.push_back(counters.metric);
    }
  }
}

}  // namespace gpusim
