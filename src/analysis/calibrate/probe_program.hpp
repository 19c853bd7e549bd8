#pragma once

#include <span>
#include <string>

#include "base/embedded_file.hpp"
#include "gpusim/log.hpp"

namespace gpusim {

/// The sources in kernels/probes, built into the library.
std::span<const EmbeddedFile> probe_sources();

/// Runs the probes on the first visible GPU and returns their rows, as CSV.
std::string run_probes(const Log& log);

}  // namespace gpusim
