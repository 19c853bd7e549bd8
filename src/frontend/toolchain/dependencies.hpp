// Tells whether a cached object still matches the files that it was compiled from.
#pragma once

#include <chrono>
#include <filesystem>
#include <string_view>
#include <vector>

namespace gpusim::toolchain {

using Paths = std::vector<std::filesystem::path>;

/// The prerequisites of the rule that a compiler's -MD writes for make.
Paths prerequisites_of(std::string_view rule);

/// Notes in a cache entry the files that a compiler read, having started at `start`, and their
/// state.
void record_dependencies(const std::filesystem::path& entry, const Paths& files,
                         const Paths& include_folders, std::chrono::system_clock::time_point start);

/// False if one of the files has changed, or if a new file might be found in place of one.
bool are_dependencies_unchanged(const std::filesystem::path& entry, const Paths& include_folders);

/// Those of the files that are not the system's, the toolkit's or gpusim's.
Paths own_dependencies(const std::filesystem::path& entry);

}  // namespace gpusim::toolchain
