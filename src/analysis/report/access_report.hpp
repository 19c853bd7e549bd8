// The forms of `gpusim explain`'s answer.
#pragma once

#include <string>

#include "explain/traced.hpp"
#include "gpusim/terminal.hpp"

namespace gpusim {

/// No line of an explanation for the terminal is wider.
constexpr std::size_t kExplanationWidth = 80;

std::string explanation_as_text(const explain::Explanation& explanation, const Style& style);
std::string explanation_as_text(const explain::TraceExplanation& explanation, const Style& style);

std::string explanation_as_json(const explain::Explanation& explanation, const Config& config);
std::string explanation_as_json(const explain::TraceExplanation& explanation, const Config& config);

}  // namespace gpusim
