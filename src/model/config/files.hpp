#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gpusim {

/// The regular files that a config is read from: its own, and those that it extends.
std::vector<std::filesystem::path> config_files(const std::string& name_or_path);

}  // namespace gpusim
