// clang compiles CUDA with no toolkit, against gpusim's own headers.
#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "base/embedded_file.hpp"
#include "emulate/launch/compiler_tool.hpp"

namespace gpusim::ptx {

/// The files of src/frontend/emulate/headers, which stand in for the CUDA toolkit's.
std::span<const EmbeddedFile> cuda_header_files();
/// Those of headers/fallback, which either compiler gets if it finds none of that name.
std::span<const EmbeddedFile> fallback_header_files();

/// Writes a file, and makes its folder. It need not survive a crash, so it is not flushed to disk.
std::filesystem::path write_scratch_file(const std::filesystem::path& path, std::string_view text);

/// Where the fallback headers are. Both kinds are in the cache, under a digest of their text.
std::filesystem::path fallback_folder();

/// The flags with which a compiler finds those of gpusim's headers that it needs.
CommandLine header_flags(const CompilerTool& tool);

/// NVIDIA's math library as bitcode, which comes with ptxas.
std::optional<std::filesystem::path> find_libdevice();

/// What clang needs to read a file as CUDA, for the host or the device.
CommandLine clang_cuda_flags(const std::filesystem::path& scratch);

/// Inline assembly may use instructions that are newer than the PTX that clang knows, and the
/// assembler accepts them only if the module's first lines allow them.
std::string retargeted(std::string ptx, const std::string& architecture);

/// Has clang write PTX for `architecture` to `output`. `arguments` end with the source.
ToolOutput ptx_by_clang(const CompilerTool& clang, const std::optional<std::string>& architecture,
                        const CommandLine& arguments, const std::filesystem::path& output);

/// The newest that every clang from version 14 on knows.
constexpr const char* kClangArchitecture = "sm_80";

/// A name that the stand-ins lack would look like the user's mistake, so the error says so.
std::string_view advice_after_clang(const std::string& log);

}  // namespace gpusim::ptx
