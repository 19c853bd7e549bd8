// Runs the self-checking programs of programs/, which check.h describes, on gpusim's runtime.
#pragma once

#include <string>
#include <vector>

#include "gpusim/trace_program.hpp"
#include "support/catch.hpp"

namespace gpusim {

struct Checked {
  ProgramRun run;
  std::string out;  ///< The program's standard output.
  std::string err;
  std::string warnings;  ///< gpusim's, a line each.
  std::string notes;

  /// The trace's events as the text format has them, a line each, but with no addresses. A launch
  /// is "kernel NAME number=N", and then its stream if that is not 0.
  std::string events() const;
};

/// "clang", and "nvcc" if there is one that works.
const std::vector<std::string>& compilers();

/// For the named cases of a file in programs/, or for all but its lone ones. Each file is built
/// once.
ProgramRequest request_for(const std::string& file, const std::string& compiler,
                           const std::vector<std::string>& cases = {});
Checked run_checked(ProgramRequest request);
/// Runs it, and requires that its own checks pass.
Checked require_passing(const ProgramRequest& request);

/// "core.cu:31", for the line of a file in programs/ that holds the text.
std::string place_of(const std::string& file, const std::string& text);

}  // namespace gpusim
