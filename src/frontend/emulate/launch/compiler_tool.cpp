#include "emulate/launch/compiler_tool.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/environment.hpp"
#include "base/lists.hpp"
#include "base/read_text.hpp"
#include "base/temporary_folder.hpp"
#include "base/text.hpp"

namespace gpusim::ptx {
namespace {

namespace fs = std::filesystem;

constexpr int kNewestClang = 30;
constexpr int kOldestClang = 14;

/// In order of preference. The toolkit's nvcc may be hidden by another on the PATH.
std::vector<fs::path> find_compilers(const std::optional<std::string>& choice) {
  if (choice && choice != "nvcc" && choice != "clang") {
    const bool is_name = choice->find('/') == std::string::npos;
    return {is_name ? find_cuda_tool(*choice).value_or(*choice) : fs::path(*choice)};
  }
  std::vector<fs::path> programs;
  if (const auto nvcc = choice == "clang" ? std::nullopt : find_cuda_tool("nvcc")) {
    programs.push_back(*nvcc);
    std::error_code unreadable;
    if (const fs::path own = toolkit_folder() / "bin/nvcc";
        own != *nvcc && fs::is_regular_file(own, unreadable)) {
      programs.push_back(own);
    }
  }
  std::optional<fs::path> clang = find_cuda_tool("clang++");
  for (int version = kNewestClang; !clang && version >= kOldestClang; --version) {
    clang = find_cuda_tool(fmt::format("clang++-{}", version));
  }
  if (clang && choice != "nvcc") {
    programs.push_back(*clang);
  }
  return programs;
}

bool compiles_an_empty_file(const CompilerTool& nvcc) {
  const TemporaryFolder folder;
  const fs::path empty = folder.path() / "empty.cu";
  std::ofstream(empty) << '\n';
  return nvcc.run({"-E", "-o", folder.path() / "empty.ii", empty}, folder.path()).succeeded;
}

/// The part of a compiler's output that starts a little before its first error.
std::string diagnostics(const std::string& log) {
  constexpr std::size_t kMostLines = 40;
  constexpr std::size_t kLinesBefore = 3;
  // When clang gives up on something, a dump of its own stack follows the reason.
  std::istringstream in{std::string(trim(log.substr(0, log.find("PLEASE submit"))))};
  std::vector<std::string> lines;
  for (std::string line; std::getline(in, line);) {
    std::erase(line, '\r');
    std::ranges::replace(line, '\t', ' ');
    lines.push_back(printable(trim(line).empty() ? "" : line));
  }
  const auto is_error = [](const std::string& line) { return line.find("error:") != line.npos; };
  const std::size_t error = std::ranges::find_if(lines, is_error) - lines.begin();
  const std::size_t first =
      error < lines.size() && error > kMostLines / 2 ? error - kLinesBefore : 0;
  std::string text;
  for (std::size_t line = first; line < std::min(lines.size(), first + kMostLines); ++line) {
    text += '\n' + lines[line];
  }
  return text;
}

/// nvcc splits such an option at its commas, and gives the pieces to a shell.
CommandLine passed_through(const std::string& option, const CommandLine& flags) {
  CommandLine words;
  for (const std::string& flag : flags) {
    words.insert(words.end(), {option, fmt::format("\"{}\"", replace_all(flag, ",", "\\,"))});
  }
  return words;
}

}  // namespace

CompilerTool::CompilerTool(const fs::path& program)
    : program_(program), is_nvcc_(program.filename().string().find("nvcc") != std::string::npos) {}

ToolOutput CompilerTool::run(const CommandLine& arguments, const fs::path& scratch) const {
  // The linker and the assembler are found even where the PATH has only the compiler.
  const std::string path = environment_variable("PATH") + ":/usr/bin:/bin";
  Command command{.words = {program_.string()},
                  .environment = {{"LC_ALL", "C"}, {"PATH", path}, {"TMPDIR", scratch.string()}},
                  .log = scratch / "compiler.log"};
  append_range(command.words, arguments);
  const ExitStatus status = run_command(command);
  return {status.code == 0, read_text(*command.log)};
}

CommandLine CompilerTool::for_host(const CommandLine& flags) const {
  return is_nvcc_ ? passed_through("-Xcompiler", flags) : flags;
}

CommandLine CompilerTool::for_linker(const CommandLine& flags) const {
  CommandLine words;
  for (const std::string& flag : flags) {
    append_range(words,
                 is_nvcc_ ? passed_through("-Xlinker", {flag}) : CommandLine{"-Xlinker", flag});
  }
  return words;
}

std::string CompilerTool::failure(const std::string& task, const std::string& log) const {
  return fmt::format("{} cannot {}:{}", printable(program_.filename().string()), task,
                     diagnostics(log));
}

void with_compiler(const CompileOptions& options,
                   const std::function<void(const CompilerTool&)>& work) {
  const std::vector<fs::path> programs = find_compilers(options.compiler);
  for (const fs::path& program : programs) {
    const CompilerTool tool(program);
    try {
      work(tool);
      return;
    } catch (const CompileError& error) {
      if (!tool.is_nvcc() || compiles_an_empty_file(tool)) {
        throw;
      }
      if (&program == &programs.back()) {
        throw CompileError(fmt::format(
            "{}\nThis nvcc cannot compile even an empty file. clang can stand in for it.",
            error.what()));
      }
    }
  }
  throw InputError(
      fmt::format("cannot find {} to compile with; 'apt install clang' is enough, "
                  "as is a .ptx file made elsewhere",
                  options.compiler.value_or("nvcc or clang")));
}

fs::path toolkit_folder() {
  const std::string home = environment_variable("CUDA_HOME");
  return home.empty() ? "/usr/local/cuda" : home;
}

/// With -arch=sm_90a, nvcc also makes PTX for plain sm_90, and fails on what only sm_90a has.
CommandLine architecture_flags(const std::optional<std::string>& architecture) {
  if (architecture == kSpecificArchitecture) {
    return {"-gencode=arch=compute_90a,code=sm_90a", "-gencode=arch=compute_90a,code=compute_90a"};
  }
  return {"-arch=" + architecture.value_or(kDefaultArchitecture)};
}

}  // namespace gpusim::ptx
