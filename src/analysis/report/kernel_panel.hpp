// What page/kernel.js shows of a launch.
#pragma once

#include <cstddef>
#include <cstdint>

#include "report/instruction_panel.hpp"

namespace gpusim {

/// Each has all that those before it have.
enum class PanelDepth : std::uint8_t {
  Words,    ///< The time, the bottleneck, the waste and the notes.
  Figures,  ///< The memory diagram, the stalls and the energy.
  Whole,    ///< The charts and the instructions.
};

class KernelPanels {
 public:
  /// The sources and the store must outlive it.
  KernelPanels(const HtmlSources& sources, const Config& config, PageStore& store)
      : store_(store), gpu_(config.gpu()), instructions_(sources, config, store) {}

  /// Returns the panel's number in the store. `launch` is the result's place in the run.
  std::size_t add(const KernelResult& result, std::size_t launch, PanelDepth depth);
  const std::set<std::string>& missing_files() const { return instructions_.missing_files(); }

 private:
  Json charts_of(const KernelResult& result);

  PageStore& store_;
  GpuConfig gpu_;
  InstructionPanels instructions_;
};

}  // namespace gpusim
