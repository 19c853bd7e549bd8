#include <iostream>

#include "base/text.hpp"
#include "cli/subcommands.hpp"
#include "runtime/client_files.hpp"
#include "toolchain/runtime_flags.hpp"

namespace gpusim::cli {
namespace {

constexpr std::string_view kDescription = R"(
Prints the flags with which a program's own build links gpusim's CUDA runtime in place of NVIDIA's.
The build needs nvcc, and no GPU. The executable then runs under 'gpusim run' or 'gpusim trace'.
Build it again after installing another version of gpusim.

Examples:
  nvcc app.cu -o app $(gpusim flags)
  NVCC_APPEND_FLAGS=$(gpusim flags) make
  cmake -B build -DCMAKE_PROJECT_INCLUDE=$(gpusim flags --cmake)
  gpusim run ./app -- input.bin
)";

int run(const Arguments& arguments) {
  arguments.refuse_together("cmake", {"link", "arch"});
  const toolchain::RuntimeFlags runtime = toolchain::runtime_flags(
      {arguments.value("compiler"), arguments.value("arch"), arguments.values("flag")},
      runtime::client_files());
  std::cout << (arguments.has("cmake")
                    ? runtime.cmake_file.string()
                    : join(arguments.has("link") ? runtime.link_flags : runtime.flags, " "))
            << '\n';
  return kExitDone;
}

}  // namespace

Subcommand flags_subcommand() {
  return {
      .name = "flags",
      .summary = "print what a Makefile or CMake needs to link gpusim's runtime",
      .usage = "[--cmake|--link] [OPTIONS]",
      .description = kDescription,
      .options = {{"cmake", "", "print the path of a file for CMAKE_PROJECT_INCLUDE"},
                  {"link", "", "print the flags for a link by g++ or clang++"},
                  {"arch", "sm_NN",
                   "compile for this, whatever the Makefile says (default: sm_90)"},
                  {"compiler", "PATH", "the nvcc that the build uses (default: the first found)"},
                  {"flag", "FLAG", "what that nvcc needs to work: --flag=-ccbin=g++-12", true}},
      .operands = {0, 0},
      .run = run,
  };
}

}  // namespace gpusim::cli
