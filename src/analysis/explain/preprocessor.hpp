#pragma once

#include <string>
#include <vector>

namespace gpusim::explain {

/// Carries out the directives in some code, and expands its macros. A macro that is only a number
/// keeps its name, so that remedies can use it, and is added to `definitions` as NAME=VALUE. A name
/// that is among those already keeps that value. Throws InputError.
std::string preprocess(const std::string& code, std::vector<std::string>& definitions);

}  // namespace gpusim::explain
