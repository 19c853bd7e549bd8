#pragma once

#include <string_view>

#include "base/digest.hpp"

namespace gpusim::sweep {

/// The digest of the sources that decide a result. The build generates it.
std::string_view source_digest();

}  // namespace gpusim::sweep
