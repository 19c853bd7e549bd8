#pragma once

#include <span>

#include "base/embedded_file.hpp"

namespace gpusim {

/// The files of src/frontend/emulate/headers, which stand in for the CUDA toolkit's.
std::span<const EmbeddedFile> cuda_header_files();

}  // namespace gpusim
