#include "toolchain/link.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/cache.hpp"
#include "base/digest.hpp"
#include "base/environment.hpp"
#include "base/lists.hpp"
#include "base/temporary_folder.hpp"
#include "base/text.hpp"
#include "emulate/launch/stand_ins.hpp"
#include "toolchain/refusals.hpp"

namespace gpusim::toolchain {
namespace {

namespace fs = std::filesystem;

/// From the errors of GNU ld, gold or lld.
Symbols undefined_symbols(std::string_view log) {
  Symbols symbols;
  for (const std::string_view line : split(log, '\n')) {
    for (const std::string_view mark :
         {"undefined reference to `", "undefined reference to '", "undefined symbol: "}) {
      if (const std::size_t place = line.find(mark); place != std::string_view::npos) {
        const std::string_view rest = line.substr(place + mark.size());
        symbols.emplace(rest.substr(0, rest.find('\'')));
      }
    }
  }
  return symbols;
}

class ProgramLinker {
 public:
  ProgramLinker(const BuildSettings& settings, const std::vector<Object>& objects)
      : settings_(settings), objects_(objects), separate_(settings.flags.separate_compilation) {}

  void link(const fs::path& executable, const fs::path& first_source) {
    for (ToolOutput result = attempt(); !result.succeeded; result = attempt()) {
      const Symbols undefined = undefined_symbols(result.text);
      if (undefined.contains("main") || !supply(undefined)) {
        fail(undefined, result.text, quote(first_source.string()));
      }
    }
    fs::create_directories(executable.parent_path());
    fs::copy_file(scratch_.path() / "program", executable);
  }

 private:
  /// False if that adds nothing.
  bool supply(const Symbols& undefined) {
    bool added = false;
    for (const std::string& symbol : undefined) {
      if (is_cuda_symbol(symbol)) {
        added = refused_.insert(symbol).second || added;
      } else if (symbol.starts_with("omp_") || symbol.starts_with("GOMP_")) {
        added = !std::exchange(openmp_, true) || added;
      } else if (symbol.starts_with("__cudaRegisterLinkedBinary")) {
        added = !std::exchange(separate_, true) || added;
      }
    }
    return added;
  }

  [[noreturn]] void fail(const Symbols& undefined, const std::string& log,
                         const std::string& name) const {
    constexpr std::size_t kMostNames = 5;
    if (undefined.contains("main")) {
      throw InputError(fmt::format(
          "there is no main() to run; to launch {}, give --grid, --block and an --arg for each "
          "parameter",
          name));
    }
    if (undefined.empty()) {
      throw InputError(settings_.tool.failure("link " + name, log));
    }
    std::vector<std::string> names;
    for (const std::string& symbol : undefined) {
      if (names.size() < kMostNames) {
        names.push_back(quote(demangle(symbol)));
      }
    }
    const std::size_t others = undefined.size() - names.size();
    throw InputError(fmt::format(
        "cannot link {}, as nothing defines {}{}; give the program's other sources too, or a "
        "library with -l",
        name, join(names, ", "), others == 0 ? "" : " and " + count_of(others, "other name")));
  }

  ToolOutput attempt() const {
    const CompilerTool& tool = settings_.tool;
    CommandLine words = tool.for_linker({"--no-demangle"});
    append_range(words, {"-w", "-o", scratch_.path() / "program"});
    if (tool.is_nvcc()) {
      append_range(words, ptx::architecture_flags(settings_.architecture));
      append_range(words, {"-Xfatbin=-compress=false", "-L", scratch_.path()});
      words.emplace_back(separate_ ? "-cudart=static" : "-cudart=none");
      hide_real_runtime(scratch_.path());
    }
    append_range(words,
                 transformed(objects_, [](const Object& object) { return object.path.string(); }));
    if (!refused_.empty()) {
      words.push_back(
          ptx::write_scratch_file(scratch_.path() / "refused.cpp", refusing_source(refused_)));
    }
    append_range(words, settings_.flags.common);
    for (const fs::path& folder : settings_.flags.library_folders) {
      append_range(words, {"-L", folder.string()});
      append_range(words, tool.for_linker({"-rpath", folder.string()}));
    }
    for (const std::string& library : settings_.flags.libraries) {
      words.push_back("-l" + library);
    }
    append_range(words, system_libraries());
    if (openmp_) {
      words.emplace_back("-lgomp");
    }
    return tool.run(words, scratch_.path());
  }

  const BuildSettings& settings_;
  const std::vector<Object>& objects_;
  bool separate_;
  bool openmp_ = false;
  Symbols refused_;
  TemporaryFolder scratch_;
};

/// Every file that the -l flags might find, outside the system's own folders.
std::string libraries_identity(const UserFlags& flags) {
  Paths folders = flags.library_folders;
  const std::string more = environment_variable("LIBRARY_PATH") + ":/usr/local/lib:/usr/lib";
  for (const std::string_view folder : split(more, ':')) {
    folders.emplace_back(folder);
  }
  std::string identity;
  for (const std::string& library : flags.libraries) {
    for (const fs::path& folder : folders) {
      for (const std::string& name : {"lib" + library + ".a", "lib" + library + ".so",
                                      library.substr(library.find(':') + 1)}) {
        identity += file_identity(folder / name) + '\n';
      }
    }
  }
  return identity;
}

}  // namespace

void hide_real_runtime(const fs::path& folder) {
  ptx::write_scratch_file(folder / "libcudart_static.a", "!<arch>\n");
}

fs::path link_program(const BuildSettings& settings, const std::vector<Object>& objects,
                      const fs::path& first_source) {
  const fs::path name = "bin" / first_source.stem();
  std::vector<std::string> key{"program", settings.identity, settings.architecture.value_or(""),
                               name.string(), libraries_identity(settings.flags)};
  for (const std::string& flag : settings.flags.common) {
    // A flag may name a library or a linker script.
    append_range(key, {flag, language_of(flag) == Language::Compiled ? file_identity(flag) : ""});
  }
  for (const Object& object : objects) {
    append_range(key, {object.path.string(), digest_of(File::open(object.path))});
  }
  const auto fill = [&](const fs::path& folder) {
    ProgramLinker(settings, objects).link(folder / name, first_source);
  };
  return cached_folder({key.begin(), key.end()}, fill) / name;
}

}  // namespace gpusim::toolchain
