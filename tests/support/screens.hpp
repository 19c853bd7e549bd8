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

/// Its words with one space between each two, so that a test need not know where lines wrap.
inline std::string unwrapped(const std::string& screen) {
  std::istringstream words(screen);
  std::string text;
  for (std::string word; words >> word;) {
    text += (text.empty() ? "" : " ") + word;
  }
  return text;
}

}  // namespace gpusim
