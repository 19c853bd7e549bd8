#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

namespace gpusim {

/// A whole file that is known to be small. Empty if it cannot be read.
inline std::string read_text(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

}  // namespace gpusim
