#include "capture/tracer_files.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <stdexcept>
#include <vector>

#include "base/environment.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim::capture {
namespace {

namespace fs = std::filesystem;

constexpr const char* kTracerFile = "libgpusim_tracer.so";

fs::path find_tracer(const std::vector<fs::path>& folders) {
  if (const char* chosen = std::getenv("GPUSIM_TRACER")) {
    if (!fs::is_regular_file(chosen)) {
      throw InputError(fmt::format("GPUSIM_TRACER names {}, which is no file", quote(chosen)));
    }
    return fs::absolute(chosen);
  }
  for (const fs::path& folder : folders) {
    if (fs::exists(folder / kTracerFile)) {
      return fs::absolute(folder / kTracerFile);
    }
  }
  throw std::runtime_error(fmt::format(
      "this gpusim was built without the tracer, which needs the CUDA toolkit and its Compute "
      "Sanitizer API. Install the toolkit and build again, or build src/frontend/capture/tracer "
      "alone and set GPUSIM_TRACER to its {}",
      kTracerFile));
}

std::vector<fs::path> likely_sanitizer_folders() {
  std::vector<fs::path> folders;
  if (const std::string chosen = environment_variable("GPUSIM_SANITIZER_DIR"); !chosen.empty()) {
    folders.emplace_back(chosen);
  }
  for (const char* name : {"compute-sanitizer", "nvdisasm"}) {
    if (const std::optional<fs::path> tool = find_cuda_tool(name)) {
      const fs::path tool_folder = fs::canonical(*tool).parent_path();
      folders.push_back(tool_folder);
      folders.push_back(tool_folder.parent_path() / "compute-sanitizer");
    }
  }
  return folders;
}

/// The folder goes last, so that the program still finds every library where it did before.
std::string library_path_with(const fs::path& folder) {
  const std::string inherited = environment_variable("LD_LIBRARY_PATH");
  if (inherited.empty()) {
    return folder;
  }
  return fmt::format("{}:{}", inherited, folder.string());
}

}  // namespace

std::optional<fs::path> find_sanitizer_folder() {
  for (const fs::path& folder : likely_sanitizer_folders()) {
    std::error_code unreadable;
    if (fs::exists(folder / kSanitizerFile, unreadable)) {
      return fs::absolute(folder);
    }
  }
  return std::nullopt;
}

std::map<std::string, std::string> injecting_environment(
    const std::vector<fs::path>& tracer_folders) {
  std::map<std::string, std::string> variables = {
      {"CUDA_INJECTION64_PATH", find_tracer(tracer_folders)}};
  // A tracer from a package was built on another machine, and cannot know where this toolkit is.
  if (const std::optional<fs::path> folder = find_sanitizer_folder()) {
    variables["LD_LIBRARY_PATH"] = library_path_with(*folder);
  }
  return variables;
}

}  // namespace gpusim::capture
