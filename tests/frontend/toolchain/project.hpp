#pragma once

#include <cstdlib>
#include <string>
#include <vector>

#include "base/lists.hpp"
#include "base/process.hpp"
#include "base/read_text.hpp"
#include "support/catch.hpp"
#include "support/scratch_folder.hpp"
#include "toolchain/build.hpp"

namespace gpusim::toolchain {

/// Whether the compiler is installed, and for nvcc its headers too.
inline bool has_compiler(const std::string& name) {
  if (name == "clang") {
    return find_cuda_tool("clang++").has_value();
  }
  static const auto nvcc = find_cuda_tool("nvcc");
  static const bool works =
      nvcc && run_tool({*nvcc, "-E", "-x", "cu", "-o", "/dev/null", "/dev/null"}).succeeded;
  return works;
}

/// A user's folder of sources, built with a client that only prints the calls that it gets.
class Project {
 public:
  explicit Project(const std::string& compiler = "clang") { options.compiler = compiler; }

  BuiltProgram build(const std::vector<std::string>& sources) {
    static const std::string client = read_text("tests/frontend/toolchain/programs/client.txt");
    const EmbeddedFile file{"client.cpp", client};
    log.clear();
    const auto keep = [this](std::string_view line) { log += std::string(line) + '\n'; };
    const auto in_folder = [this](const std::string& name) { return folder.path() / name; };
    return build_program(transformed(sources, in_folder), options, {&file, 1}, {keep, keep, keep});
  }

  std::string output_of(const std::vector<std::string>& sources,
                        const std::string& argument = "none") {
    return run_tool({build(sources).executable, argument}).text;
  }

  ScratchFolder folder;
  CompileOptions options;
  std::string log;  ///< Of the last build.
};

}  // namespace gpusim::toolchain
