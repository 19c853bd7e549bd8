#include "report/step_estimates.hpp"

#include "render/program_estimates.hpp"
#include "render/wording.hpp"

namespace gpusim {

void StepEstimates::add(const KernelResult& result) {
  traffic_.push_back(
      {result.metrics.interval("dram.read.bytes"), result.metrics.interval("dram.write.bytes")});
}

std::vector<StepEstimates::Intervals> StepEstimates::of(
    const ProgramResult& program, const std::vector<Overlap>& overlaps) const {
  const std::vector<Figure> starts = starts_of(program);
  const ScheduleFigures scheduled(program);
  const bool is_placed = !misses_work(program);
  const auto if_placed = [is_placed](const Figure& time) {
    return is_placed ? time.interval : std::nullopt;
  };
  std::vector<Intervals> all;
  std::size_t launches = 0;
  for (const ProgramStep& step : program.steps) {
    const Overlap& overlap = overlaps[all.size()];
    const Traffic traffic = step.activity == Activity::Kernel ? traffic_.at(launches++) : Traffic{};
    all.push_back({if_placed(starts[all.size()]),
                   step.complete ? step.time_us_interval : std::nullopt,
                   if_placed(scheduled(overlap.with_kernels_us)),
                   if_placed(scheduled(overlap.with_copies_us)), traffic.read, traffic.written});
  }
  return all;
}

}  // namespace gpusim
