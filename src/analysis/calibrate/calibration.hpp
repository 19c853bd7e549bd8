#pragma once

#include "calibrate/probe_rows.hpp"
#include "gpusim/calibrate.hpp"

namespace gpusim {

/// What no rule derives from the rows is `base`'s. Throws InputError.
Calibration calibrate(const ProbeRows& rows, const Config& base);

}  // namespace gpusim
