// The answers of `gpusim compare` and `gpusim sensitivity`, for people and for programs.
#pragma once

#include <string>

#include "compare/comparison.hpp"
#include "compare/sensitivity.hpp"
#include "gpusim/terminal.hpp"

namespace gpusim::what_if {

std::string comparison_as_text(const Comparison& comparison, const TerminalOptions& options);
std::string comparison_as_json(const Comparison& comparison);

/// Unless `every_trial`, those that change little are only named.
std::string sensitivity_as_text(const Sensitivity& sensitivity, const Style& style,
                                bool every_trial);
std::string sensitivity_as_json(const Sensitivity& sensitivity);

}  // namespace gpusim::what_if
