#include "emulate/launch/compiler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "base/output_file.hpp"
#include "base/process.hpp"
#include "base/read_text.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim::ptx {
namespace {

namespace fs = std::filesystem;
using CommandLine = std::vector<std::string>;

/// Headers of the toolkit that have nothing which the stand-in for cuda_runtime.h lacks.
constexpr std::string_view kCoveredHeaders =
    "cuda.h cuda_runtime_api.h cuda_profiler_api.h device_launch_parameters.h device_functions.h "
    "device_atomic_functions.h driver_types.h builtin_types.h vector_types.h vector_functions.h "
    "math_functions.h";
constexpr int kNewestClang = 30;
constexpr int kOldestClang = 14;

fs::path find_compiler(const std::optional<std::string>& choice) {
  if (choice && choice != "nvcc" && choice != "clang") {
    return *choice;
  }
  std::optional<fs::path> found = choice == "clang" ? std::nullopt : find_cuda_tool("nvcc");
  if (!found && choice != "nvcc") {
    found = find_cuda_tool("clang++");
    for (int version = kNewestClang; !found && version >= kOldestClang; --version) {
      found = find_cuda_tool(fmt::format("clang++-{}", version));
    }
  }
  if (!found) {
    throw InputError(
        fmt::format("cannot find {} to compile with; 'apt install clang' is enough, "
                    "as is a .ptx file made elsewhere",
                    choice.value_or("nvcc or clang")));
  }
  return *found;
}

/// The start of a compiler's output, which is where the first error is.
std::string diagnostics(const std::string& log) {
  constexpr std::size_t kMostLines = 40;
  std::string text;
  // When clang gives up on something, a dump of its own stack follows the reason.
  std::string_view rest = trim(std::string_view(log).substr(0, log.find("PLEASE submit")));
  for (std::size_t line = 0; line < kMostLines && !rest.empty(); ++line) {
    const std::size_t end = std::min(rest.find('\n'), rest.size());
    std::string piece(rest.substr(0, end));
    std::ranges::replace(piece, '\t', ' ');
    text += '\n' + printable(trim(piece).empty() ? "" : piece);
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return text;
}

/// A name that the stand-in headers lack would look like the user's mistake, so the error says so.
std::string_view advice_after_clang(const std::string& log) {
  const auto signs = {"file not found", "undeclared identifier", "unknown type name",
                      "no matching function", "no member named"};
  const auto shows = [&](const char* sign) { return log.find(sign) != std::string::npos; };
  return std::ranges::any_of(signs, shows)
             ? "\nWith clang, only the common parts of CUDA are declared. If that is another part, "
               "use nvcc."
             : "";
}

/// The 24 of "Used 24 registers", given "registers".
std::optional<std::uint32_t> number_before(std::string_view log, std::string_view label) {
  const std::size_t end = log.find(label);
  if (end == std::string_view::npos) {
    return std::nullopt;
  }
  const std::size_t start = log.find_last_not_of("0123456789", end - 1) + 1;
  return parse_unsigned(log.substr(start, end - start));
}

}  // namespace

std::string Compiler::write(const std::string& name, std::string_view text) const {
  const fs::path path = folder_.path() / name;
  fs::create_directories(path.parent_path());
  write_file(path, text);
  return path.string();
}

std::vector<std::string> Compiler::clang_flags() const {
  // The folder is named as the toolkit's is, so that its lines count as a system header's.
  const std::string headers = "any-linux/include/";
  for (const EmbeddedFile& file : cuda_header_files()) {
    write(fmt::format("{}{}.h", headers, file.name), file.text);
  }
  for (const std::string_view name : split_words(kCoveredHeaders)) {
    write(headers + std::string(name), "");
  }
  write(headers + "cooperative_groups/reduce.h", "#include <gpusim_group_reduce.h>\n");
  return {
      "-xcuda", "--cuda-device-only", "-nocudainc", "-nocudalib", "-S", "-O3", "-gline-tables-only",
      // An installed toolkit may be too new for this clang, and is not needed.
      "--cuda-path=" + folder_.path().string(),
      "--cuda-gpu-arch=" + options_.architecture.value_or("sm_80"), "-Xclang", "-target-feature",
      "-Xclang", options_.architecture.value_or("") >= "sm_89" ? "+ptx78" : "+ptx71",
      "-fno-crash-diagnostics", "-Wno-c++11-narrowing", "-isystem",
      (folder_.path() / headers).string(), "-include", "cuda_runtime.h"};
}

std::string Compiler::compile(const fs::path& source, const std::string& instance) {
  const fs::path program = find_compiler(options_.compiler);
  name_ = program.filename().string().find("nvcc") != std::string::npos ? "nvcc" : "clang";
  const fs::path output = folder_.path() / "kernel.ptx";
  CommandLine words = {program.string(), "-w", "-o", output.string()};
  const std::string arch = "-arch=" + options_.architecture.value_or("sm_90");
  const CommandLine nvcc_flags{
      "-x", "cu", "-ptx", "-lineinfo", arch, "--expt-relaxed-constexpr", "--extended-lambda"};
  std::ranges::copy(name_ == "clang" ? clang_flags() : nvcc_flags, std::back_inserter(words));
  const auto sets_standard = [](const std::string& flag) { return flag.find("-std") <= 1; };
  if (std::ranges::none_of(options_.flags, sets_standard)) {
    words.emplace_back("-std=c++20");
  }
  words.insert(words.end(), options_.flags.begin(), options_.flags.end());
  const std::string path = fs::absolute(source).string();
  words.push_back(
      instance.empty()
          ? path
          : write("instance.cu",
                  fmt::format("#include \"{}\"\nauto gpusim_instance = &{};\n", path, instance)));
  const auto [succeeded, errors] = run_tool(words);
  if (succeeded) {
    return read_text(output);
  }
  const std::string task =
      instance.empty() ? "compile" : "instantiate " + quote(instance) + " from";
  const bool advises = name_ == "clang" && instance.empty();
  throw InputError(fmt::format("{} cannot {} {}:{}{}", printable(program.filename().string()), task,
                               quote(source.string()), diagnostics(errors),
                               advises ? advice_after_clang(errors) : ""));
}

std::optional<Resources> Compiler::resources(const Module& module, std::string_view kernel) const {
  const std::optional<fs::path> assembler = find_cuda_tool("ptxas");
  if (!assembler) {
    return std::nullopt;
  }
  const auto [succeeded, report] =
      run_tool({*assembler, "-v", "-arch", std::string(module.target), "-e", std::string(kernel),
                "-o", folder_.path() / "kernel.cubin", write("assembled.ptx", module.text)});
  const std::optional<std::uint32_t> registers = number_before(report, " registers");
  if (!succeeded || !registers) {
    return std::nullopt;
  }
  return Resources{*registers, number_before(report, " bytes spill stores").value_or(0)};
}

}  // namespace gpusim::ptx
