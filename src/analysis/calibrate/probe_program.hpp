#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "base/embedded_file.hpp"

namespace gpusim {

/// The sources in kernels/probes, built into the library.
std::span<const EmbeddedFile> probe_sources();

struct ProbeListener {
  std::function<void(std::string_view)> on_step;
  std::function<void(std::string_view)> on_warning;
};

/// Runs the probes on the first visible GPU and returns their rows, as CSV. The program is the one
/// that $GPUSIM_PROBES names, or else it is compiled for the occasion.
/// Throws std::runtime_error if there is no GPU or no toolkit, or if no row comes.
std::string run_probes(const ProbeListener& listener);

}  // namespace gpusim
