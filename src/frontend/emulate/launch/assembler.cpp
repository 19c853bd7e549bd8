#include "emulate/launch/assembler.hpp"

#include <fmt/core.h>

#include <sstream>

#include "base/cache.hpp"
#include "base/output_file.hpp"
#include "base/process.hpp"
#include "base/read_text.hpp"
#include "base/temporary_folder.hpp"
#include "base/text.hpp"
#include "emulate/launch/compiler.hpp"
#include "emulate/launch/stand_ins.hpp"
#include "isa/sass/linked_text.hpp"

namespace gpusim::ptx {
namespace {

/// nvdisasm takes half a second to start, and about as long again for a cubin of this size. Smaller
/// ones are disassembled once for all their kernels.
constexpr std::size_t kLargestWholeCubin = 512 << 10;

std::filesystem::path machine_code_tool(const std::string& name) {
  const std::optional<std::filesystem::path> tool = find_cuda_tool(name);
  if (!tool) {
    throw NoMachineCode(fmt::format("{} is not installed; this installs it without root: {}", name,
                                    kCudaToolsCommand));
  }
  return *tool;
}

void check_architecture(Word number) {
  if (number < kOldestArchitecture || number > kNewestArchitecture) {
    throw NoMachineCode(
        fmt::format("only the machine code of sm_{} to sm_{} is executed, not sm_{}",
                    kOldestArchitecture, kNewestArchitecture, number));
  }
}

/// The 90 of "sm_90a".
Word architecture_number(std::string_view name) {
  name.remove_prefix(std::min(name.find('_') + 1, name.size()));
  return parse_unsigned(name.substr(0, name.find_first_not_of("0123456789"))).value_or(0);
}

/// Compilers pass inline assembly on whatever their target, and ptxas refuses these for sm_90.
bool needs_specific_architecture(const Module& module) {
  const auto has = [&](const char* name) { return module.text.find(name) != std::string::npos; };
  return module.target == kDefaultArchitecture &&
         (has("wgmma.mma_async") || has("setmaxnreg.") || has("tensormap.replace"));
}

/// Older PTX is assembled for the newest GPU, as that GPU's driver would do.
std::string architecture_for(const Module& module, const CompileOptions& options) {
  const bool is_older = architecture_number(module.target) < kNewestArchitecture;
  const std::string name = options.architecture.value_or(
      is_older ? fmt::format("sm_{}", kNewestArchitecture) : std::string(module.target));
  check_architecture(architecture_number(name));
  return replace_all(name, "compute_", "sm_");
}

/// ptxas takes only ASCII, and no CR alone as a line's end. Other letters can stand only in
/// comments and in file names, where an octal escape means the same.
std::string as_plain_text(std::string_view ptx) {
  std::string plain;
  for (const char letter : replace_all(without_byte_order_mark(ptx), "\r\n", "\n")) {
    if (const auto byte = static_cast<std::uint8_t>(letter); byte >= 0x80) {
      plain += fmt::format("\\{:o}", byte);
    } else {
      plain += letter == '\r' ? '\n' : letter;
    }
  }
  return plain;
}

/// Such as "line 12; error : Unknown symbol 'x'".
std::string first_complaint(std::string_view log, const std::filesystem::path& input) {
  const std::string text = replace_all(trim(log), "ptxas " + input.string() + ", ", "");
  const std::vector<std::string_view> lines = split(text, '\n');
  const auto is_error = [](std::string_view line) { return line.find("warning") == line.npos; };
  const auto found = std::ranges::find_if(lines, is_error);
  const std::vector<std::string_view> words = split_words(found == lines.end() ? text : *found);
  return printable(join({words.begin(), words.end()}, " "));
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

/// The text holds the kernel and any separately compiled functions, and may hold other kernels.
std::string disassembly_of(const sass::Cubin& cubin, std::uint32_t kernel, bool has_source) {
  const std::filesystem::path tool = machine_code_tool("nvdisasm");
  std::vector<std::string> words{tool, "-c", "-hex", has_source ? "-gi" : "-gp"};
  if (cubin.bytes().size() > kLargestWholeCubin) {
    std::string indices = std::to_string(kernel);
    for (const std::uint32_t function : sass::separate_functions(cubin)) {
      indices += fmt::format(",{}", function);
    }
    words.insert(words.end(), {"-fun", indices});
  }
  const auto fill = [&](const std::filesystem::path& folder) {
    words.push_back(std::filesystem::absolute(cubin.path()));
    const auto [succeeded, text] = run_tool(words);
    if (!succeeded) {
      throw NoMachineCode("nvdisasm failed with " + quote(trim(text)));
    }
    write_file(folder / "listing", text);
  };
  return read_text(cached_folder({file_identity(tool), join(words, " "), cubin.bytes()}, fill) /
                   "listing");
}

}  // namespace

std::optional<Resources> resources_of(const Module& module, std::string_view kernel,
                                      const CompileOptions& options) {
  const std::optional<std::filesystem::path> assembler = find_cuda_tool("ptxas");
  if (!assembler) {
    return std::nullopt;
  }
  std::vector<std::string> words = assembler_flags(options.flags);
  words.insert(words.begin(),
               {*assembler, "-v", "-arch", std::string(module.target), "-e", std::string(kernel)});
  const auto fill = [&](const std::filesystem::path& folder) {
    const TemporaryFolder scratch;
    write_file(scratch.path() / "kernel.ptx", module.text);
    words.insert(words.end(),
                 {"-o", scratch.path() / "kernel.cubin", scratch.path() / "kernel.ptx"});
    const auto [succeeded, report] = run_tool(words);
    write_file(folder / "report", succeeded ? report : "");
  };
  const std::string report = read_text(
      cached_folder({file_identity(*assembler), join(words, "\n"), module.text}, fill) / "report");
  const std::optional<std::uint32_t> registers = number_before(report, " registers");
  if (!registers) {
    return std::nullopt;
  }
  return Resources{*registers, number_before(report, " bytes spill stores").value_or(0)};
}

std::filesystem::path assemble(const Module& module, std::string_view kernel,
                               const CompileOptions& options) {
  const bool retargets = !options.architecture && needs_specific_architecture(module);
  const std::string architecture =
      retargets ? kSpecificArchitecture : architecture_for(module, options);
  const std::filesystem::path assembler = machine_code_tool("ptxas");
  machine_code_tool("nvdisasm");
  std::vector<std::string> words{assembler, "-arch", architecture, "-lineinfo"};
  if (!kernel.empty()) {
    words.insert(words.end(), {"-e", std::string(kernel)});
  }
  std::ranges::copy(assembler_flags(options.flags), std::back_inserter(words));
  const auto fill = [&](const std::filesystem::path& folder) {
    const std::filesystem::path input = folder / "kernel.ptx";
    write_file(input,
               as_plain_text(retargets ? retargeted(module.text, architecture) : module.text));
    words.insert(words.end(), {"-o", folder / "kernel.cubin", input});
    const auto [succeeded, log] = run_tool(words);
    if (!succeeded) {
      throw NoMachineCode(
          fmt::format("ptxas refuses {}: {}", printable(module.file), first_complaint(log, input)));
    }
    std::filesystem::remove(input);
  };
  return cached_folder({file_identity(assembler), join(words, "\n"), module.text}, fill) /
         "kernel.cubin";
}

void check_executable(const sass::Cubin& cubin) {
  check_architecture(cubin.architecture());
  machine_code_tool("nvdisasm");
}

capture::Listing disassemble(CubinVariables& variables, const std::string& kernel,
                             const std::optional<std::string>& ptx_file) {
  const sass::Cubin& cubin = variables.cubin();
  const sass::CubinKernel found = cubin.kernel(kernel);
  std::istringstream in(
      sass::linked_text(disassembly_of(cubin, found.symbol, !ptx_file), kernel, cubin,
                        [&](std::uint32_t symbol) { return variables.address_of(symbol); }));
  capture::Listing listing = capture::read_listing(in, "nvdisasm's listing", kernel);
  check_architecture(listing.architecture);
  listing.resources = found.resources;
  if (ptx_file) {
    std::ranges::fill(listing.code.source_files, *ptx_file);
  }
  return listing;
}

}  // namespace gpusim::ptx
