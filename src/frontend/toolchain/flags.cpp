#include "toolchain/flags.hpp"

#include <algorithm>

#include "base/cache.hpp"
#include "base/environment.hpp"
#include "base/text.hpp"
#include "emulate/launch/stand_ins.hpp"

namespace gpusim::toolchain {
namespace {

namespace fs = std::filesystem;

/// Options that start as -l does, and name no library.
constexpr std::string_view kNotLibraries = "-lineinfo -link -lib -lto -ltoir -ldir";
/// Options whose next word is another tool's.
constexpr std::string_view kPassingOptions =
    "-Xcompiler --compiler-options -Xlinker --linker-options -Xptxas --ptxas-options -Xclang";

bool is_cuda_library(std::string_view name) {
  const auto starts = [name](std::string_view prefix) { return name.starts_with(prefix); };
  return name == "cuda" ||
         std::ranges::any_of(split_words("cudart cudadevrt culibos cublas cufft curand cusolver "
                                         "cusparse cudnn cutensor cupti cufile nccl npp nvrtc "
                                         "nvToolsExt nvJitLink nvjpeg nvidia-ml"),
                             starts);
}

/// clang cannot read the toolkit's headers, which would hide the stand-ins.
bool holds_toolkit(const fs::path& folder) {
  std::error_code unreadable;
  return fs::exists(folder / "crt/host_config.h", unreadable);
}

/// Makes one word of an option that this file looks at and its value: "-lm" of "-l" and "m".
CommandLine with_values_joined(const CommandLine& flags) {
  CommandLine joined;
  for (std::size_t place = 0; place < flags.size(); ++place) {
    joined.push_back(flags[place]);
    if (place + 1 < flags.size() && contains_word("-l -L -I", flags[place])) {
      joined.back() += flags[++place];
    } else if (place + 1 < flags.size() &&
               contains_word("-ccbin --compiler-bindir -rdc --relocatable-device-code -cudart "
                             "--cudart",
                             flags[place])) {
      joined.back() += "=" + flags[++place];
    }
  }
  return joined;
}

}  // namespace

UserFlags::UserFlags(const CommandLine& flags, const CompilerTool& tool) {
  for (const std::string& flag : with_values_joined(flags)) {
    const std::string name = flag.substr(0, flag.find('='));
    const std::string rest = flag.substr(std::min<std::size_t>(2, flag.size()));
    const bool is_passed_on = !common.empty() && contains_word(kPassingOptions, common.back());
    const auto is = [&](std::string_view names) {
      return !is_passed_on && contains_word(names, name);
    };
    const auto starts = [&](std::string_view prefix) {
      return !is_passed_on && flag.starts_with(prefix);
    };
    if (starts("-l") && !is(kNotLibraries)) {
      libraries.push_back(rest);
    } else if (starts("-L")) {
      library_folders.push_back(fs::absolute(rest.empty() ? "." : rest));
    } else if (is("-rdc --relocatable-device-code")) {
      separate_compilation = flag.ends_with("true");
    } else if (!is("-cudart --cudart") &&
               !(starts("-I") && !tool.is_nvcc() && holds_toolkit(rest))) {
      if (starts("-I")) {
        include_folders.emplace_back(rest);
      }
      if (is("-ccbin --compiler-bindir -allow-unsupported-compiler --allow-unsupported-compiler")) {
        host_compiler.push_back(flag);
      }
      common.push_back(flag);
    }
  }
  std::erase_if(libraries, is_cuda_library);
}

std::string compiler_identity(const CompilerTool& tool, const UserFlags& flags) {
  std::vector<std::string> parts{GPUSIM_VERSION, file_identity(tool.program()),
                                 ptx::fallback_folder().string()};
  for (const char* name : {"gcc", "g++", "as", "ld", "ptxas"}) {
    parts.push_back(file_identity(find_cuda_tool(name).value_or(name)));
  }
  for (const std::string& flag : flags.host_compiler) {
    const std::string name = flag.substr(flag.find('=') + 1);
    parts.push_back(file_identity(find_cuda_tool(name).value_or(name)));
  }
  parts.push_back(file_identity(ptx::find_libdevice().value_or("")));
  for (const char* variable :
       {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "LD_RUN_PATH",
        "COMPILER_PATH", "GCC_EXEC_PREFIX", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN",
        "CCC_OVERRIDE_OPTIONS"}) {
    parts.push_back(environment_variable(variable));
  }
  return join(parts, "\n");
}

}  // namespace gpusim::toolchain
