#pragma once

#include "device/bottleneck/evidence.hpp"

namespace gpusim {

/// What would save most if it were relieved, why, and what comes close.
Bottleneck find_bottleneck(const bottleneck::Evidence& run);

}  // namespace gpusim
