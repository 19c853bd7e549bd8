#pragma once

#include "cli/command_line.hpp"
#include "gpusim/study.hpp"

namespace gpusim::cli {

/// The options that say what a sweep is of.
Options study_options();
/// The study file among the operands, if there is one.
std::optional<std::string> study_file_of(const Arguments& arguments);
/// That file, with the options and any other operands over it.
sweep::Study study_from(const Arguments& arguments);

}  // namespace gpusim::cli
