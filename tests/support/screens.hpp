#pragma once

#include <sstream>
#include <string>

namespace gpusim {

/// False too for an empty screen.
inline bool fits_80_columns(const std::string& screen) {
  std::istringstream lines(screen);
  for (std::string line; std::getline(lines, line);) {
    if (line.size() > 80) {
      return false;
    }
  }
  return !screen.empty();
}

}  // namespace gpusim
