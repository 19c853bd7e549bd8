#pragma once

#include <cstdlib>
#include <string>

namespace gpusim {

/// Empty if it is not set.
inline std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value == nullptr ? "" : value;
}

}  // namespace gpusim
