#include "emulate/launch/compiler.hpp"

#include <fmt/core.h>

#include "base/lists.hpp"
#include "base/process.hpp"
#include "base/read_text.hpp"
#include "base/text.hpp"
#include "emulate/launch/stand_ins.hpp"
#include "emulate/launch/workarounds.hpp"

namespace gpusim::ptx {
namespace {

namespace fs = std::filesystem;

ToolOutput compile_to_ptx(const CompilerTool& tool, const CompileOptions& options,
                          const CommandLine& more, const std::string& input,
                          const fs::path& output) {
  CommandLine words = header_flags(tool);
  if (tool.is_nvcc()) {
    append_range(words, {"-x", "cu", "-ptx", "-lineinfo",
                         "-arch=" + options.architecture.value_or(kDefaultArchitecture),
                         "--expt-relaxed-constexpr", "--extended-lambda", "-o", output.string()});
  }
  words.emplace_back("-w");
  append_range(words, more);
  append_range(words, options.flags);
  words.push_back(input);
  return tool.is_nvcc() ? tool.run(words, output.parent_path())
                        : ptx_by_clang(tool, options.architecture, words, output);
}

}  // namespace

std::vector<std::string> assembler_flags(const std::vector<std::string>& flags) {
  std::vector<std::string> passed;
  for (std::size_t place = 0; place < flags.size(); ++place) {
    const std::string_view flag = flags[place];
    const std::size_t equals = flag.find('=');
    const std::string_view name = flag.substr(0, equals);
    const std::string_view next =
        place + 1 < flags.size() ? std::string_view(flags[place + 1]) : "";
    const std::string_view value = equals == flag.npos ? next : flag.substr(equals + 1);
    if (contains_word("-maxrregcount --maxrregcount -fmad --fmad", name)) {
      passed.push_back(fmt::format("{}={}", name, value));
    } else if (contains_word("-Xptxas --ptxas-options -Xcuda-ptxas", name)) {
      const std::vector<std::string_view> options = split(value, ',');
      passed.insert(passed.end(), options.begin(), options.end());
    }
  }
  return passed;
}

std::string Compiler::write(const std::string& name, std::string_view text) const {
  return write_scratch_file(folder_.path() / name, text).string();
}

std::string Compiler::compile(const fs::path& source, const std::string& instance) {
  const std::string path = fs::absolute(source).string();
  const std::string input =
      instance.empty()
          ? path
          : write("instance.cu",
                  fmt::format("#include \"{}\"\nauto gpusim_instance = &{};\n", path, instance));
  const fs::path output = folder_.path() / "kernel.ptx";
  with_compiler(options_, [&](const CompilerTool& tool) {
    name_ = tool.name();
    const Compilation result = compile_with_workarounds(
        tool, options_.flags, "c++20", folder_.path(), [&](const CommandLine& more) {
          return compile_to_ptx(tool, options_, more, input, output);
        });
    if (!result.succeeded) {
      const std::string task =
          instance.empty() ? "compile " : "instantiate " + quote(instance) + " from ";
      const bool advises = !tool.is_nvcc() && instance.empty();
      throw CompileError(fmt::format("{}{}",
                                     tool.failure(task + quote(source.string()), result.text),
                                     advises ? advice_after_clang(result.text) : ""));
    }
  });
  return read_text(output);
}

}  // namespace gpusim::ptx
