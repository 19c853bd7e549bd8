#include "advice/rerun.hpp"

#include <cmath>

#include "gpusim/error.hpp"

namespace gpusim::advice {

Rerun::Rerun(const Trace& trace, std::size_t place, const KernelResult& result,
             const Config& config, SimulationOptions run)
    : trace_(trace),
      place_(place),
      result_(result),
      config_(config),
      run_(std::move(run)),
      lead_in_(trace, place, result, config, run_) {}

std::uint64_t Rerun::instructions() const {
  return result_.kernel.warp_instructions + lead_in_.instructions();
}

std::optional<Figure> Rerun::simulate(
    const Mend* mend, unsigned threads,
    const std::function<void(const Progress&)>& on_progress) const {
  const SimulationOptions options{.caches = run_.caches,
                                  .threads = threads,
                                  .on_progress = on_progress,
                                  .serialize = run_.serialize,
                                  .replayed = run_.replayed,
                                  .sample = run_.sample};
  try {
    TraceWriter writer;
    lead_in_.write(writer);
    // The launch keeps its stream, so that stream must wait for the lead-in's.
    if (result_.kernel.stream != 0) {
      writer.add_event({.kind = Event::Kind::SynchronizeDevice});
    }
    if (mend != nullptr) {
      mend->write(writer);
    } else {
      writer.add_kernel(trace_.file(), place_, result_.kernel.stream);
    }
    Figure cycles;
    gpusim::simulate(Trace(writer.finish()), config_, options, [&](const KernelResult& result) {
      cycles = figure_of(result.metrics, "active_cycles");
    });
    return std::isnan(cycles.value) ? std::nullopt : std::optional(cycles);
  } catch (const InputError&) {
    // Its block does not fit, or its warps no longer meet at their barriers.
    return std::nullopt;
  }
}

Saving Rerun::saving_of(const Mend& mend, const std::optional<Figure>& baseline,
                        const Figure& mended) const {
  constexpr double kDriftWorthMention = 0.01;
  const Metrics& metrics = result_.metrics;
  const Figure before = baseline.value_or(figure_of(metrics, "active_cycles"));
  const double drift = before.value - metrics["active_cycles"];
  const bool ran_apart = std::abs(drift) > kDriftWorthMention * metrics["active_cycles"];
  return {.cycles = metrics["cycles"] + (ran_apart ? drift : 0),
          .saved = before - mended - Figure{mend.added_cycles},
          .ran_apart = ran_apart};
}

}  // namespace gpusim::advice
