// Compiles a program's sources, and the client, to objects in the cache.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "base/embedded_file.hpp"
#include "toolchain/dependencies.hpp"
#include "toolchain/flags.hpp"

namespace gpusim::toolchain {

/// What every step of one build shares.
struct BuildSettings {
  BuildSettings(CompilerTool compiler, const CompileOptions& options)
      : tool(std::move(compiler)),
        flags(options.flags, tool),
        architecture(options.architecture),
        identity(compiler_identity(tool, flags)) {}

  CompilerTool tool;
  UserFlags flags;
  std::optional<std::string> architecture;
  std::string identity;
};

struct Object {
  std::filesystem::path path;
  Paths inputs;  ///< Its sources, and the user's headers.
  bool was_cached = true;
  /// Its device code refers to another file's, so it must be compiled and linked with those.
  bool needs_device_linking = false;
  std::string removed_features;  ///< What it uses of older CUDA, in words.
  std::string log;               ///< The compiler's warnings.
};

/// Several sources are compiled as one file that includes them. Throws ptx::CompileError.
Object compile_object(const BuildSettings& settings, const Paths& sources);

/// The client is compiled against the same CUDA headers as programs are.
Object compile_client(const BuildSettings& settings, std::span<const EmbeddedFile> files);

enum class Language : std::uint8_t { Cuda, Cpp, C, Compiled, Unknown };

/// By the name's suffix.
Language language_of(const std::filesystem::path& path);

}  // namespace gpusim::toolchain
