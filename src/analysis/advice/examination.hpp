#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "advice/rerun.hpp"
#include "render/source_lines.hpp"

namespace gpusim::advice {

/// One launch: the mends that might help it, and its simulations with each.
class Examination {
 public:
  /// The arguments must outlive it. A remedy saves at least `least_percent` of the launch's cycles.
  Examination(const Trace& trace, std::size_t place, const KernelResult& result,
              const Config& config, const SimulationOptions& run, double least_percent);
  Examination(const Examination&) = delete;
  Examination& operator=(const Examination&) = delete;

  /// The most promising first.
  const std::vector<Mend>& mends() const { return mends_; }
  const Rerun& rerun() const { return rerun_; }

  /// From the active cycles without the mend and with it. Nothing if it saves too little. The
  /// figures for all the launches of its name are left to the caller.
  std::optional<Remedy> remedy_of(const Mend& mend, const std::optional<Figure>& baseline,
                                  const Figure& mended, SourceLines& sources) const;

 private:
  void locate(const Mend& mend, Remedy& remedy) const;

  Subject subject_;
  Rerun rerun_;
  std::vector<Mend> mends_;
};

}  // namespace gpusim::advice
