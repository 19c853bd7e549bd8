#pragma once

#include <string>

#include "gpusim/terminal.hpp"
#include "validate/validation.hpp"

namespace gpusim {

/// For the terminal. A few kernels, or all with `each_kernel`, are shown metric by metric; several
/// get a row each, and the mean and worst error of each metric.
std::string validation_as_text(const Validation& validation, const Style& style, bool each_kernel);

std::string validation_as_json(const Validation& validation);
/// An offline page that plots each metric, simulated against measured.
std::string validation_as_html(const Validation& validation);

}  // namespace gpusim
