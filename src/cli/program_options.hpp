// Runs the whole CUDA program that a command line names.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/command_line.hpp"
#include "gpusim/trace_program.hpp"

namespace gpusim::cli {

/// Whether an operand is a program's source, or an executable.
bool is_program(const std::string& operand);

/// Whether the first operand is one, and no option describes the launch of a single kernel.
bool runs_whole_program(const Arguments& arguments);

/// --launches and the others that only a whole program takes.
Options program_options();

/// The files that the command line names, which no output may replace.
std::vector<std::filesystem::path> named_inputs(const Arguments& arguments);

/// Shows progress, the program's mistakes, and why it ended if that was early.
ProgramRun run_whole_program(const Arguments& arguments, const Config& config,
                             bool output_to_standard_error);

/// The program's own, unless gpusim had to end it.
int exit_status_of(const ProgramRun& run);

}  // namespace gpusim::cli
