#pragma once

namespace gpusim {

/// The line of the simulated L1 and L2. It is here because the checks of a config need it too.
constexpr unsigned kLineBytes = 128;

}  // namespace gpusim
