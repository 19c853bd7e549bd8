#pragma once

#include "cli/command_line.hpp"

namespace gpusim::cli {

/// Throws InputError if two of the options that are outputs name one place, by whatever names.
void refuse_output_clashes(const Options& options, const Arguments& arguments);

}  // namespace gpusim::cli
