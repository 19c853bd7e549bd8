#pragma once

#include <string>
#include <string_view>

#include "config/document.hpp"

namespace gpusim {

/// The keys that the options of GPGPU-Sim or Accel-Sim give, over the preset of the nearest
/// architecture. Its notes list the options that have no counterpart. Throws InputError.
Document import_gpgpusim_config(std::string_view text, const std::string& file);

}  // namespace gpusim
