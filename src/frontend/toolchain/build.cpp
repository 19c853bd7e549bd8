#include "toolchain/build.hpp"

#include <elf.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/cores.hpp"
#include "base/file.hpp"
#include "base/lists.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "toolchain/link.hpp"

namespace gpusim::toolchain {
namespace {

namespace fs = std::filesystem;

void check_source(const fs::path& path, const Paths& sources) {
  const std::string name = quote(path.string());
  if (!is_program_source(path)) {
    throw InputError(
        name +
        " is not a .cu, .cpp, .c, .o, .a or .so file; the program's own arguments go after --");
  }
  const File file = File::open(path);
  if (!file.seekable()) {
    throw InputError(name + " must be a regular file");
  }
  std::error_code unreadable;
  const auto is_same = [&](const fs::path& other) {
    return fs::equivalent(other, path, unreadable);
  };
  if (language_of(path) == Language::Compiled) {
    return;
  }
  if (std::ranges::count_if(sources, is_same) > 1) {
    throw InputError(name + " was given twice");
  }
  // Every other byte of UTF-16 is zero where the text is ASCII.
  std::array<std::uint8_t, 64> start{};
  if (std::ranges::count(std::span(start).first(file.read_at(0, start)), 0) > 0) {
    throw InputError(name +
                     " is UTF-16 or is not text, and compilers read neither; save it as UTF-8");
  }
}

/// The client's object, and then one for each group of sources.
std::vector<Object> compile_all(const BuildSettings& settings, const std::vector<Paths>& groups,
                                std::span<const EmbeddedFile> client_files) {
  std::vector<Object> objects(groups.size() + 1);
  std::vector<std::exception_ptr> failures(objects.size());
  parallel_for(objects.size(), available_cores(), [&](std::size_t index) {
    try {
      if (index == groups.size()) {
        objects.front() = compile_client(settings, client_files);
      } else if (const fs::path& first = groups[index].front();
                 language_of(first) == Language::Compiled) {
        objects[index + 1] = {.path = fs::absolute(first), .inputs = {first}};
      } else {
        objects[index + 1] = compile_object(settings, groups[index]);
      }
    } catch (const InputError&) {
      failures[index] = std::current_exception();
    }
  });
  // The first source's error is shown, whichever compiler finished first.
  for (const std::exception_ptr& failure : failures) {
    if (failure) {
      std::rethrow_exception(failure);
    }
  }
  return objects;
}

/// clang has no device linker of its own, so there the CUDA sources become one file.
std::vector<Paths> grouped(const Paths& sources, bool joins_cuda) {
  std::vector<Paths> groups;
  std::optional<std::size_t> cuda_group;
  for (const fs::path& source : sources) {
    const bool joins = joins_cuda && language_of(source) == Language::Cuda;
    if (joins && cuda_group) {
      groups[*cuda_group].push_back(source);
      continue;
    }
    if (joins) {
      cuda_group = groups.size();
    }
    groups.push_back({source});
  }
  return groups;
}

void describe(const std::vector<Object>& objects, const std::vector<Paths>& groups,
              const std::string& compiler, const Log& log) {
  for (std::size_t index = 0; index < groups.size(); ++index) {
    const Object& object = objects[index + 1];
    const std::string name = quote(groups[index].front().string());
    log.detail(object.was_cached ? name + " needs no compiling"
                                 : fmt::format("compiled {} with {}", name, compiler));
    if (!trim(object.log).empty()) {
      log.detail(trim(object.log));
    }
    if (!object.removed_features.empty()) {
      log.note(fmt::format("{} uses what CUDA has removed, and gpusim supplies it: {}", name,
                           object.removed_features));
    }
  }
}

BuiltProgram build_with(BuildSettings settings, const Paths& sources,
                        std::span<const EmbeddedFile> client_files, const Log& log) {
  const bool has_linker = settings.tool.is_nvcc();
  std::vector<Paths> groups = grouped(sources, settings.flags.separate_compilation && !has_linker);
  std::vector<Object> objects = compile_all(settings, groups, client_files);
  // With one source, what nvcc accepts needs no linking.
  const auto needs_linking = [&sources](const Object& object) {
    return object.needs_device_linking && (sources.size() > 1 || !fs::exists(object.path));
  };
  if (std::ranges::any_of(objects, needs_linking)) {
    log.detail("device code refers across files, so it is linked");
    settings.flags.separate_compilation = true;
    groups = grouped(sources, !has_linker);
    objects = compile_all(settings, groups, client_files);
  }
  describe(objects, groups, settings.tool.name(), log);
  BuiltProgram program{link_program(settings, objects, sources.front()), sources,
                       settings.tool.name()};
  for (const Object& object : objects) {
    for (const fs::path& input : object.inputs) {
      if (std::error_code unreadable;
          fs::exists(input, unreadable) && std::ranges::count(program.inputs, input) == 0) {
        program.inputs.push_back(input);
      }
    }
  }
  return program;
}

}  // namespace

BuiltProgram build_program(const std::vector<fs::path>& sources, const CompileOptions& options,
                           std::span<const EmbeddedFile> client_files, const Log& log) {
  if (sources.empty()) {
    throw InputError("a program needs at least one source");
  }
  for (const fs::path& source : sources) {
    check_source(source, sources);
  }
  BuiltProgram program;
  ptx::with_compiler(options, [&](const CompilerTool& tool) {
    BuildSettings settings(tool, options);
    try {
      program = build_with(settings, sources, client_files, log);
    } catch (const ptx::CompileError& error) {
      if (options.architecture ||
          std::strstr(error.what(), "not supported on .target 'sm_90'") == nullptr) {
        throw;
      }
      log.detail("a source needs sm_90a, so the program is compiled for that");
      settings.architecture = ptx::kSpecificArchitecture;
      program = build_with(settings, sources, client_files, log);
    }
  });
  return program;
}

bool is_program_source(const fs::path& path) {
  return language_of(path) != Language::Unknown;
}

bool is_executable(const fs::path& path) {
  std::error_code unreadable;
  if (is_program_source(path) || !fs::is_regular_file(path, unreadable) ||
      ::access(path.c_str(), R_OK | X_OK) != 0) {
    return false;
  }
  Elf64_Ehdr header{};
  File::open(path).read_at(0, {reinterpret_cast<std::uint8_t*>(&header), sizeof header});
  return std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_machine != EM_CUDA;
}

}  // namespace gpusim::toolchain
