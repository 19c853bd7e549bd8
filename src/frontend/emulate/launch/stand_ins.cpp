#include "emulate/launch/stand_ins.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/cache.hpp"
#include "base/lists.hpp"
#include "base/read_text.hpp"
#include "base/text.hpp"

namespace gpusim::ptx {
namespace {

namespace fs = std::filesystem;

/// Headers of the toolkit that have nothing which the stand-in for cuda_runtime.h lacks, and those
/// of its closed libraries, whose names become placeholders.
constexpr std::string_view kCoveredHeaders =
    "cuda.h cuda_runtime_api.h cuda_profiler_api.h device_launch_parameters.h device_functions.h "
    "device_atomic_functions.h driver_types.h builtin_types.h vector_types.h vector_functions.h "
    "math_functions.h cublas.h cublas_v2.h cublasLt.h cufft.h curand.h cusparse.h cudnn.h";
/// The folder is named as the toolkit's is, so that its lines count as a system header's.
constexpr std::string_view kStandIns = "any-linux/include/";

/// By path.
std::map<std::string, std::string_view> every_header() {
  std::map<std::string, std::string_view> headers;
  for (const EmbeddedFile& file : cuda_header_files()) {
    headers.emplace(fmt::format("{}.h", file.name), file.text);
  }
  for (const EmbeddedFile& file : fallback_header_files()) {
    headers.emplace(fmt::format("fallback/{}", file.name), file.text);
  }
  for (const std::string_view name : split_words(kCoveredHeaders)) {
    headers.emplace(name, "#include <cuda_runtime.h>\n");
  }
  for (const std::string_view name : {"reduce", "scan", "memcpy_async"}) {
    headers.emplace(fmt::format("cooperative_groups/{}.h", name),
                    "#include <gpusim_group_algorithms.h>\n");
  }
  headers.emplace("cuda_pipeline_primitives.h", "#include <cuda_pipeline.h>\n");
  return headers;
}

fs::path stand_in_folder() {
  const std::map<std::string, std::string_view> headers = every_header();
  CacheKey key;
  for (const auto& [name, text] : headers) {
    key.insert(key.end(), {name, text});
  }
  const auto fill = [&headers](const fs::path& folder) {
    for (const auto& [name, text] : headers) {
      write_scratch_file(folder / kStandIns / name, text);
    }
  };
  return cached_folder(key, fill) / kStandIns;
}

bool is_after_ampere(const std::string& architecture) {
  return architecture.size() > 5 || architecture >= "sm_89";
}

CommandLine device_flags(const std::string& architecture, const fs::path& output) {
  CommandLine flags = clang_cuda_flags(output.parent_path());
  append_range(
      flags,
      {"--cuda-device-only", "--cuda-gpu-arch=" + architecture, "-Xclang", "-target-feature",
       "-Xclang", is_after_ampere(architecture) ? "+ptx78" : "+ptx71", "-S", "-O3",
       "-gline-tables-only", "-o", output.string(),
       // clang would otherwise delete an endless loop, which a GPU runs.
       "-fno-finite-loops",
       // nvcc inlines nearly every function, which keeps the arrays passed to one in registers.
       "-mllvm", "-inline-threshold=100000"});
  if (const std::optional<fs::path> libdevice = find_libdevice()) {
    append_range(flags, {"-Xclang", "-mlink-builtin-bitcode", "-Xclang", libdevice->string()});
  }
  return flags;
}

}  // namespace

fs::path write_scratch_file(const fs::path& path, std::string_view text) {
  fs::create_directories(path.parent_path());
  if (!(std::ofstream(path, std::ios::binary) << text << std::flush)) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
  }
  return path;
}

fs::path fallback_folder() {
  return stand_in_folder() / "fallback";
}

CommandLine header_flags(const CompilerTool& tool) {
  const fs::path fallbacks = fallback_folder();
  CommandLine flags = tool.for_host({"-idirafter", fallbacks.string()});
  if (tool.is_nvcc()) {
    append_range(flags, {"-include", "gpusim_nvcc.h"});
  } else {
    append_range(flags, {"-isystem", fallbacks.parent_path().string(), "-DGPUSIM_STAND_INS",
                         "-fno-crash-diagnostics", "-ferror-limit=0", "-fno-spell-checking",
                         // nvcc and gcc accept these.
                         "-Wno-c++11-narrowing", "-Wno-register",
                         "-Wno-reserved-user-defined-literal", "-Wno-return-type"});
  }
  return flags;
}

std::optional<fs::path> find_libdevice() {
  const std::optional<fs::path> assembler = find_cuda_tool("ptxas");
  if (!assembler) {
    return std::nullopt;
  }
  std::error_code unreadable;
  const fs::path beside = fs::canonical(*assembler, unreadable).parent_path().parent_path();
  // What is on the PATH may be a script that runs the toolkit's. The last place is Debian's.
  for (const fs::path& root : {beside, toolkit_folder(), fs::path("/usr/lib/cuda")}) {
    const fs::path path = root / "nvvm/libdevice/libdevice.10.bc";
    if (fs::is_regular_file(path, unreadable)) {
      return path;
    }
  }
  return std::nullopt;
}

CommandLine clang_cuda_flags(const fs::path& scratch) {
  CommandLine flags{"-xcuda", "-nocudainc", "-nocudalib", "-include", "cuda_runtime.h",
                    // An installed toolkit may be too new for this clang, and is not needed.
                    "--cuda-path=" + scratch.string()};
  if (find_libdevice()) {
    flags.emplace_back("-DGPUSIM_LIBDEVICE");
  }
  return flags;
}

std::string retargeted(std::string ptx, const std::string& architecture) {
  const auto value_of = [&ptx](std::string_view directive) {
    const std::size_t start = ptx.find(directive) + directive.size();
    return std::pair(start, ptx.find_first_of(",\n", start) - start);
  };
  if (ptx.find("\n.version ") == std::string::npos || ptx.find("\n.target ") == std::string::npos) {
    return ptx;
  }
  if (const auto [start, size] = value_of("\n.version "); ptx.substr(start, size) < "8") {
    ptx.replace(start, size, "8.0");
  }
  const auto [start, size] = value_of("\n.target ");
  return ptx.replace(start, size, architecture);
}

ToolOutput ptx_by_clang(const CompilerTool& clang, const std::optional<std::string>& architecture,
                        const CommandLine& arguments, const fs::path& output) {
  const auto attempt = [&](const std::string& known) {
    CommandLine words = device_flags(known, output);
    append_range(words, arguments);
    return clang.run(words, output.parent_path());
  };
  const std::string wanted = architecture.value_or(kClangArchitecture);
  ToolOutput result = attempt(wanted);
  if (!result.succeeded && is_after_ampere(wanted) && wanted.starts_with("sm_") &&
      result.text.find("gpu architecture") != std::string::npos) {
    result = attempt(kClangArchitecture);
  }
  if (result.succeeded) {
    write_scratch_file(output,
                       retargeted(read_text(output), architecture.value_or(kDefaultArchitecture)));
  }
  return result;
}

std::string_view advice_after_clang(const std::string& log) {
  const auto signs = {"file not found",        "undeclared identifier", "unknown type name",
                      "no matching function",  "no member named",       "__gpusim_placeholder",
                      "reference to __host__", "no template named",     "__cluster_dims__"};
  const auto shows = [&](const char* sign) { return log.find(sign) != std::string::npos; };
  return std::ranges::any_of(signs, shows) ? "\nWith clang, device code has only the common parts "
                                             "of CUDA, and none of its libraries. "
                                             "If that is another part, use nvcc."
                                           : "";
}

}  // namespace gpusim::ptx
