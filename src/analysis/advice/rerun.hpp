// A launch simulated again with one cause mended. Advice and `explain` both take their savings
// from here.
#pragma once

#include <cstddef>
#include <optional>

#include "advice/lead_in.hpp"
#include "advice/mend.hpp"
#include "render/estimates.hpp"

namespace gpusim::advice {

struct Saving {
  double cycles = 0;  ///< Of the launch as it is.
  Figure saved;
  bool ran_apart = false;  ///< Whether `cycles` differs from what the launch took in its program.

  double percent() const { return 100 * saved.value / cycles; }
};

class Rerun {
 public:
  /// `result` is that of the launch at `place` in the run. All but `run` must outlive this.
  Rerun(const Trace& trace, std::size_t place, const KernelResult& result, const Config& config,
        SimulationOptions run);

  /// Whether the unchanged launch must be simulated too, for a like comparison.
  bool needs_baseline() const { return !lead_in_.reproduces_run(); }
  /// Of each simulation, with its lead-in.
  std::uint64_t instructions() const;

  /// The launch's active cycles with a mend, or unchanged for null. Nothing if the mended kernel
  /// cannot run. Any thread may call it.
  std::optional<Figure> simulate(const Mend* mend, unsigned threads,
                                 const std::function<void(const Progress&)>& on_progress) const;

  /// From the active cycles without the mend, if those were simulated, and with it.
  Saving saving_of(const Mend& mend, const std::optional<Figure>& baseline,
                   const Figure& mended) const;

 private:
  const Trace& trace_;
  std::size_t place_;
  const KernelResult& result_;
  const Config& config_;
  SimulationOptions run_;
  LeadIn lead_in_;
};

}  // namespace gpusim::advice
