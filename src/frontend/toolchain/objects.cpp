#include "toolchain/objects.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/cache.hpp"
#include "base/lists.hpp"
#include "base/read_text.hpp"
#include "base/temporary_folder.hpp"
#include "base/text.hpp"
#include "emulate/launch/stand_ins.hpp"
#include "emulate/launch/workarounds.hpp"
#include "toolchain/source_tokens.hpp"

namespace gpusim::toolchain {
namespace {

namespace fs = std::filesystem;

// The files of an entry in the cache.
constexpr const char* kObjectFile = "code.o";
constexpr const char* kLogFile = "log";
constexpr const char* kRemovedFile = "removed";
constexpr const char* kDeviceLinkFile = "needs-device-linking";

bool shows_any(std::string_view text, std::initializer_list<std::string_view> signs) {
  return std::ranges::any_of(signs, [text](auto sign) { return text.find(sign) != text.npos; });
}

/// Whether clang's PTX declares a function or a variable that neither it nor the GPU defines.
bool refers_to_other_files(std::string_view ptx) {
  return std::ranges::any_of(split(ptx, '\n'), [](std::string_view line) {
    const bool is_supplied =
        contains_word("vprintf malloc free __assertfail", line.substr(line.find_last_of(" )") + 1));
    return line.starts_with(".extern ") && !is_supplied &&
           !shows_any(line, {".shared", " threadIdx[", " blockIdx[", " blockDim[", " gridDim["});
  });
}

/// One file on its way to an object.
class Translation {
 public:
  Translation(const BuildSettings& settings, Paths sources, Language language)
      : settings_(settings),
        tool_(settings.tool),
        sources_(std::move(sources)),
        language_(language) {}

  /// gpusim's own flags, without the name of the scratch folder.
  std::string recipe() const {
    CommandLine words = language_flags();
    append_range(words, host_flags());
    append_range(words, ptx::header_flags(tool_));
    return replace_all(join(words, " "), scratch_.path().native(), "");
  }

  void write_entry(const fs::path& entry) {
    const auto start = std::chrono::system_clock::now();
    const ptx::Compilation result = compile();
    if (needs_device_linking(result)) {
      ptx::write_scratch_file(entry / kDeviceLinkFile, "");
    } else if (!result.succeeded) {
      throw ptx::CompileError(fmt::format(
          "{}{}",
          tool_.failure("compile " + join(transformed(sources_, quoted), " with "), result.text),
          tool_.is_nvcc() || language_ != Language::Cuda ? ""
                                                         : ptx::advice_after_clang(result.text)));
    }
    if (result.succeeded) {
      fs::copy_file(scratch(kObjectFile), entry / kObjectFile);
    }
    ptx::write_scratch_file(entry / kLogFile, result.text);
    ptx::write_scratch_file(entry / kRemovedFile, join(result.removed_features, "; "));
    Paths files = sources_;
    for (const char* rule : {"host.d", "device.d"}) {
      append_range(files, prerequisites_of(read_text(scratch(rule))));
    }
    // A placeholder's name stays in the list, so that the real header is noticed when it arrives.
    fs::remove_all(scratch("placeholders"));
    std::erase(files, fs::path(input()));
    append_range(files, sources_);
    record_dependencies(entry, files, settings_.flags.include_folders, start);
  }

 private:
  static std::string quoted(const fs::path& path) { return quote(path.string()); }
  std::string scratch(const char* name) const { return (scratch_.path() / name).string(); }

  /// nvcc passes the name through a shell, and one that starts with a hyphen would be an option.
  std::string input() const {
    const std::string name = sources_.front().string();
    if (sources_.size() == 1 && name.find_first_of("$`\\") == std::string::npos) {
      return name.starts_with('-') || name.starts_with('@') ? "./" + name : name;
    }
    std::string text;
    for (const fs::path& source : sources_) {
      text += fmt::format("#include \"{}\"\n", fs::absolute(source).string());
    }
    return ptx::write_scratch_file(scratch("sources"), text).string();
  }

  bool needs_device_linking(const ToolOutput& result) const {
    if (language_ != Language::Cuda || settings_.flags.separate_compilation ||
        sources_.size() > 1) {
      return false;
    }
    return tool_.is_nvcc()
               ? shows_any(result.text,
                           {"Unresolved extern", "requires separate compilation",
                            "treated as a static definition", "static-global-template-stub"})
               : result.succeeded && refers_to_other_files(read_text(scratch("device.ptx")));
  }

  ptx::Compilation compile() {
    if (language_ == Language::C) {
      return {attempt({})};
    }
    // The flag for __device__ lambdas makes a small program take a third longer to compile.
    const bool may_have_lambdas = tool_.is_nvcc() && language_ == Language::Cuda;
    extended_lambdas_ =
        may_have_lambdas && shows_any(read_text(sources_.front()), {"] __device__", "] __host__"});
    const auto attempt_with_lambdas = [&](const CommandLine& more) {
      ToolOutput output = attempt(more);
      if (!output.succeeded && may_have_lambdas && !extended_lambdas_ &&
          shows_any(output.text, {"extended-lambda"})) {
        extended_lambdas_ = true;
        output = attempt(more);
      }
      return output;
    };
    return ptx::compile_with_workarounds(tool_, settings_.flags.common,
                                         tool_.is_nvcc() ? "" : "c++17", scratch_.path(),
                                         attempt_with_lambdas);
  }

  ToolOutput attempt(const CommandLine& more) const {
    CommandLine tail = ptx::header_flags(tool_);
    append_range(tail, more);
    append_range(tail, settings_.flags.common);
    if (language_ == Language::C) {
      std::erase_if(tail, [](const std::string& flag) { return flag.starts_with("-std=c++"); });
    }
    if (extended_lambdas_) {
      tail.emplace_back("--extended-lambda");
    }
    tail.push_back(input());
    if (!tool_.is_nvcc() && language_ == Language::Cuda) {
      CommandLine words{"-MD", "-MF", scratch("device.d")};
      append_range(words, tail);
      if (ToolOutput device =
              ptx::ptx_by_clang(tool_, settings_.architecture, words, scratch("device.ptx"));
          !device.succeeded) {
        return device;
      }
    }
    CommandLine words = language_flags();
    append_range(words, tool_.for_host(host_flags()));
    append_range(words, {"-c", "-MD", "-MF", scratch("host.d"), "-o", scratch(kObjectFile)});
    append_range(words, tail);
    return tool_.run(words, scratch_.path());
  }

  CommandLine host_flags() const {
    // Every call must keep its own return address and line, for CallSites. The other flags let code
    // that was only ever built without optimisation behave as it did.
    CommandLine flags{"-O2",
                      "-gdwarf-4",
                      "-g1",
                      "-fno-optimize-sibling-calls",
                      "-fno-strict-aliasing",
                      "-fwrapv",
                      "-U_FORTIFY_SOURCE",
                      "-pthread"};
    if (language_ == Language::C) {
      // Newer compilers make errors of what C long allowed.
      append_range(flags, {"-std=gnu17", "-fcommon", "-Wno-error=implicit-function-declaration",
                           "-Wno-error=implicit-int", "-Wno-error=int-conversion",
                           "-Wno-error=incompatible-pointer-types"});
    } else if (tool_.is_nvcc()) {
      // Otherwise gcc lets a function that lacks its return statement run on into other code.
      append_range(flags, {"-fsanitize=unreachable", "-fsanitize-undefined-trap-on-error"});
    } else {
      // The first two do the same, for that and for an endless loop. The last keeps the names that
      // tell a kernel's inlined stub from the user's functions.
      append_range(flags,
                   {"-fno-strict-return", "-fno-finite-loops", "-fdebug-info-for-profiling"});
    }
    return flags;
  }

  CommandLine language_flags() const {
    if (language_ != Language::Cuda) {
      return {"-x", language_ == Language::C ? "c" : "c++"};
    }
    if (tool_.is_nvcc()) {
      CommandLine flags = ptx::architecture_flags(settings_.architecture);
      append_range(flags,
                   {"-x", "cu", "-lineinfo", "-Xfatbin=-compress=false", "--expt-relaxed-constexpr",
                    settings_.flags.separate_compilation ? "-rdc=true" : "-rdc=false"});
      return flags;
    }
    CommandLine flags = ptx::clang_cuda_flags(scratch_.path());
    append_range(flags,
                 {"--cuda-host-only", fmt::format("--cuda-gpu-arch={}", ptx::kClangArchitecture),
                  "-Xclang", "-fcuda-include-gpubinary", "-Xclang", scratch("device.ptx"),
                  // From CUDA 10.1 on, clang makes the same calls as nvcc does.
                  "-Xclang", "-target-sdk-version=11.0"});
    return flags;
  }

  const BuildSettings& settings_;
  const CompilerTool& tool_;
  Paths sources_;
  Language language_;
  bool extended_lambdas_ = false;
  TemporaryFolder scratch_;
};

/// Some projects give kernels the suffix .cpp, and nvcc the flag -x cu.
Language language_for(const fs::path& source, std::string_view text) {
  const Language language = language_of(source);
  const bool may_launch = language == Language::Cpp && shows_any(text, {"<<<"});
  return may_launch && launches_kernels(text) ? Language::Cuda : language;
}

}  // namespace

Object compile_object(const BuildSettings& settings, const Paths& sources) {
  const std::string text = read_text(sources.front());
  Translation translation(settings, sources, language_for(sources.front(), text));
  std::vector<std::string> key{translation.recipe(),
                               settings.identity,
                               settings.architecture.value_or(""),
                               settings.flags.separate_compilation ? "separate" : "whole",
                               fs::current_path().string(),
                               text};
  append_range(key, settings.flags.common);
  key.insert(key.end(), sources.begin(), sources.end());
  bool was_cached = true;
  const fs::path entry = cached_folder(
      {key.begin(), key.end()},
      [&](const fs::path& folder) {
        was_cached = false;
        translation.write_entry(folder);
      },
      [&](const fs::path& folder) {
        return are_dependencies_unchanged(folder, settings.flags.include_folders);
      });
  return {entry / kObjectFile,
          own_dependencies(entry),
          was_cached,
          fs::exists(entry / kDeviceLinkFile),
          read_text(entry / kRemovedFile),
          read_text(entry / kLogFile)};
}

Object compile_client(const BuildSettings& settings, std::span<const EmbeddedFile> files) {
  CacheKey key{"client", settings.identity};
  for (const EmbeddedFile& file : files) {
    key.insert(key.end(), {file.name, file.text});
  }
  bool was_cached = true;
  const auto fill = [&](const fs::path& folder) {
    was_cached = false;
    const TemporaryFolder scratch;
    CommandLine words = ptx::header_flags(settings.tool);
    append_range(words, settings.flags.host_compiler);
    append_range(words, settings.tool.for_host({"-fPIC", "-pthread"}));
    append_range(words, {"-std=c++17", "-w", "-I", scratch.path(), "-c", "-o",
                         scratch.path() / kObjectFile});
    for (const EmbeddedFile& file : files) {
      const fs::path path = ptx::write_scratch_file(scratch.path() / file.name, file.text);
      if (path.filename() == "client.cpp") {
        words.push_back(path);
      }
    }
    if (const ToolOutput result = settings.tool.run(words, scratch.path()); !result.succeeded) {
      throw ptx::CompileError(settings.tool.failure("compile gpusim's runtime", result.text));
    }
    fs::copy_file(scratch.path() / kObjectFile, folder / kObjectFile);
  };
  const fs::path entry = cached_folder(key, fill);
  return {.path = entry / kObjectFile, .was_cached = was_cached};
}

Language language_of(const fs::path& path) {
  const std::string suffix =
      path.extension() == ".C" ? ".cpp" : to_lower(path.extension().string());
  for (const auto& [language, suffixes] :
       {std::pair{Language::Cuda, ".cu .cuh"}, std::pair{Language::Cpp, ".cpp .cc .cxx .c++"},
        std::pair{Language::C, ".c"}, std::pair{Language::Compiled, ".o .a .so"}}) {
    if (!suffix.empty() && contains_word(suffixes, suffix)) {
      return language;
    }
  }
  return Language::Unknown;
}

}  // namespace gpusim::toolchain
