#pragma once

#include <span>

#include "base/embedded_file.hpp"

namespace gpusim::runtime {

/// The sources in client/, by their names.
std::span<const EmbeddedFile> client_files();

}  // namespace gpusim::runtime
