#include "toolchain/runtime_flags.hpp"

#include <fmt/core.h>

#include "base/cache.hpp"
#include "base/lists.hpp"
#include "base/read_text.hpp"
#include "base/temporary_folder.hpp"
#include "base/text.hpp"
#include "emulate/launch/stand_ins.hpp"
#include "toolchain/link.hpp"
#include "toolchain/refusals.hpp"

namespace gpusim::toolchain {
namespace {

namespace fs = std::filesystem;

/// The project's libraries stay on its command line, but the client and the stubs come first and
/// define all that they have, so none is needed when the program starts.
constexpr std::string_view kCMakeFile =
    R"(# Links gpusim's CUDA runtime into every executable of the project.
include_guard(GLOBAL)
set(CMAKE_CUDA_RUNTIME_LIBRARY None)
if(NOT CMAKE_CUDA_ARCHITECTURES MATCHES "8[0-9]|90")
  set(CMAKE_CUDA_ARCHITECTURES 90)
endif()
set(gpusim_runtime ${CMAKE_CURRENT_LIST_DIR}/runtime.o -Wl,--as-needed)
add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-lineinfo> $<$<COMPILE_LANGUAGE:C,CXX,CUDA>:-g>
                    $<$<COMPILE_LANGUAGE:CUDA>:-Xfatbin=-compress=false>
                    $<$<COMPILE_LANGUAGE:CUDA>:--pre-include=${CMAKE_CURRENT_LIST_DIR}/gpusim_nvcc.h>)
add_link_options($<DEVICE_LINK:-Xfatbin=-compress=false>
                 "$<HOST_LINK:$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${gpusim_runtime}>>")
link_libraries(pthread dl rt m stdc++)
)";

/// The folders that nvcc gives the linker.
Paths library_folders(const CompilerTool& nvcc, const fs::path& scratch) {
  const std::string steps = nvcc.run({"--dryrun", "program.o"}, scratch).text;
  Paths folders{"/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu"};
  for (const std::string_view word : split(steps, '"')) {
    if (word.starts_with("-L")) {
      folders.emplace_back(word.substr(2));
    }
  }
  return folders;
}

/// The functions of CUDA's libraries, as far as they are installed.
Symbols exported_by_toolkit(const CompilerTool& nvcc, const fs::path& scratch) {
  CommandLine words{"nm", "--dynamic", "--defined-only"};
  for (const fs::path& folder : library_folders(nvcc, scratch)) {
    for (const std::string_view name :
         split_words("cudart cuda cublas cublasLt cufft curand cusolver cusparse cudnn nccl nvrtc "
                     "nvToolsExt")) {
      if (const fs::path library = folder / fmt::format("lib{}.so", name); fs::exists(library)) {
        words.push_back(library);
      }
    }
  }
  Symbols symbols;
  const std::string listing = run_tool(words).text;
  for (const std::string_view word : split_words(listing)) {
    if (const std::string_view symbol = word.substr(0, word.find('@')); is_cuda_symbol(symbol)) {
      symbols.emplace(symbol);
    }
  }
  return symbols;
}

/// One object of the client and of a weak stub for every function.
void write_runtime(const BuildSettings& settings, const fs::path& client, const fs::path& output) {
  const TemporaryFolder scratch;
  const fs::path stubs = scratch.path() / "refused.o";
  CommandLine words = settings.flags.host_compiler;
  append_range(words, {"-Xcompiler=-fPIC", "-c", "-o", stubs,
                       ptx::write_scratch_file(
                           scratch.path() / "refused.cpp",
                           refusing_source(exported_by_toolkit(settings.tool, scratch.path())))});
  ToolOutput result = settings.tool.run(words, scratch.path());
  if (result.succeeded) {
    result = run_tool({"ld", "-r", "-o", output, client, stubs});
  }
  if (!result.succeeded) {
    throw InputError(settings.tool.failure("build gpusim's runtime", result.text));
  }
}

fs::path runtime_folder(const BuildSettings& settings, std::span<const EmbeddedFile> client_files) {
  if (!settings.tool.is_nvcc()) {
    throw InputError(
        "a program's own build needs nvcc; with clang alone, give its sources to 'gpusim run'");
  }
  const fs::path client = compile_client(settings, client_files).path;
  return kept_folder(
      {client.parent_path().filename().native(), kCMakeFile}, [&](const fs::path& folder) {
        write_runtime(settings, client, folder / "runtime.o");
        hide_real_runtime(folder);
        fs::copy_file(ptx::fallback_folder() / "gpusim_nvcc.h", folder / "gpusim_nvcc.h");
        ptx::write_scratch_file(folder / "gpusim-runtime.cmake", kCMakeFile);
      });
}

}  // namespace

RuntimeFlags runtime_flags(const CompileOptions& options,
                           std::span<const EmbeddedFile> client_files) {
  fs::path folder;
  ptx::with_compiler(options, [&](const CompilerTool& tool) {
    folder = runtime_folder({tool, options}, client_files);
  });
  const std::string object = (folder / "runtime.o").string();
  if (object.find_first_of(" \t\n,;$`\"'\\") != std::string::npos) {
    throw InputError(fmt::format(
        "a build's commands would misread the path '{}'; set GPUSIM_CACHE to a plainer one",
        printable(object)));
  }
  RuntimeFlags result{{"-g", "-lineinfo", "-Xfatbin=-compress=false", "-L" + folder.string(),
                       "--pre-include=" + (folder / "gpusim_nvcc.h").string(),
                       fmt::format("-Xlinker={},--as-needed", object)},
                      {object, "-Wl,--as-needed"},
                      folder / "gpusim-runtime.cmake"};
  append_range(result.flags, ptx::architecture_flags(options.architecture));
  append_range(result.flags, system_libraries());
  append_range(result.link_flags, system_libraries());
  return result;
}

}  // namespace gpusim::toolchain
