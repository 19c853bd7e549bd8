#include "sensitivity/rewrites.hpp"

#include <algorithm>

#include "advice/reshape.hpp"
#include "stats/limits.hpp"
#include "survey/division.hpp"

namespace gpusim::what_if {

Rewrite in_twice_the_blocks(const KernelReader& kernel, const GpuConfig& gpu,
                            const KernelResult& result) {
  std::optional<DoubledGrid> grid = double_grid(kernel, gpu, result.metrics);
  if (!grid) {
    return nullptr;
  }
  return [loops = std::move(grid->loops)](TraceWriter& trace, const KernelReader& original) {
    if (loops.empty()) {
      advice::write_regrouped(trace, original, warps_per_block(original.info()) / 2);
    } else {
      advice::write_split(trace, original, loops, 0, 2);
    }
  };
}

Rewrite with_two_copies_of_atomics(const KernelReader& /*kernel*/, const GpuConfig& /*gpu*/,
                                   const KernelResult& result) {
  if (!result.bottleneck || std::ranges::count(result.bottleneck->reliefs,
                                               label_of(Resource::L2Atomics), &Relief::name) == 0) {
    return nullptr;
  }
  return [](TraceWriter& trace, const KernelReader& original) {
    advice::write_with_copies(trace, original, 2);
  };
}

Trace rewritten(const Trace& trace, const Rewrites& rewrites) {
  const TraceFile& file = trace.file();
  TraceWriter writer;
  for (const Event& event : file.events()) {
    if (event.kind != Event::Kind::Launch) {
      writer.add_event(event);
    } else if (const auto found = rewrites.find(event.kernel); found != rewrites.end()) {
      found->second(writer, file.open_kernel(event.kernel));
    } else {
      writer.add_kernel(file, event.kernel, event.stream);
    }
  }
  return Trace(writer.finish());
}

}  // namespace gpusim::what_if
