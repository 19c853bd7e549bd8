// Where the tracer is on this machine, and the library of the CUDA toolkit that it is linked to.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace gpusim::capture {

constexpr const char* kSanitizerFile = "libsanitizer-public.so";

/// The folder of kSanitizerFile, which the toolkit keeps off the loader's path.
std::optional<std::filesystem::path> find_sanitizer_folder();

/// The variables that make a CUDA program load the tracer. Throws if there is no tracer.
std::map<std::string, std::string> injecting_environment(
    const std::vector<std::filesystem::path>& tracer_folders);

}  // namespace gpusim::capture
