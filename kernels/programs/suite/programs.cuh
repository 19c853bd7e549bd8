#pragma once

#include <vector>

#include "suite/runner.cuh"

namespace programs {

/// A program's family is its name up to the first underscore.
struct Program {
  const char* name;
  void (*run)(Runner&);
};

/// A program's place in its family decides whether it is held out, so add new ones at the end.
const std::vector<Program>& all_programs();

}  // namespace programs
