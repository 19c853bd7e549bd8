#include "emulate/launch/source.hpp"

#include <fmt/core.h>

#include <set>

#include "base/file.hpp"
#include "base/output_file.hpp"
#include "base/read_text.hpp"
#include "base/text.hpp"
#include "emulate/launch/interpreted.hpp"
#include "emulate/launch/outline.hpp"
#include "emulate/launch/signature.hpp"
#include "emulate/machine/machine_kernel.hpp"

namespace gpusim::ptx {
namespace {

constexpr Word kLargestSource = Word{256} << 20;

bool has_suffix(const std::filesystem::path& path, std::string_view suffixes) {
  return path.has_extension() && contains_word(suffixes, to_lower(path.extension().string()));
}

/// Whether the texture fetches that a kernel may reach all give floats, or all integers.
std::optional<bool> fetches_floats(const Module& module, const Routine& kernel) {
  std::set<bool> kinds;
  for (const auto& [name, routine] : module.routines) {
    if (routine.body && (&routine == &kernel || !routine.is_kernel)) {
      for (const Token& token : *routine.body) {
        if (token.text.starts_with("tex.") || token.text.starts_with("tld4.")) {
          kinds.insert(token.text.find(".v4.f") != std::string_view::npos);
        }
      }
    }
  }
  return kinds.size() > 1 ? std::nullopt : std::optional(kinds.contains(true));
}

}  // namespace

Source::Source(const TraceRequest& request) : request_(request), compiler_(request.compile) {
  const std::filesystem::path& path = request.source;
  if (const File file = File::open(path); !file.seekable() || file.size() > kLargestSource) {
    throw InputError(fmt::format("{} must be a regular file of at most {} MiB",
                                 quote(path.string()), kLargestSource >> 20));
  }
  if (has_suffix(path, ".cubin")) {
    read_cubin();
  } else if (has_suffix(path, ".ptx")) {
    module_ = std::make_unique<Module>(read_text(path), path.string());
  } else {
    compile();
  }
  if (request.saved_ptx) {
    write_file(*request.saved_ptx, module_->text, input_files(request));
  }
}

void Source::read_cubin() {
  if (request_.code == Code::Ptx || request_.saved_ptx) {
    throw InputError(quote(request_.source.string()) + " is machine code, and has no PTX");
  }
  has_ptx_ = false;
  cubin_ = std::make_unique<sass::Cubin>(request_.source);
  module_ = std::make_unique<Module>(outline_of(*cubin_), request_.source.string());
}

void Source::compile() {
  const std::string name = fmt::format("the PTX of {}", request_.source.string());
  module_ = std::make_unique<Module>(compiler_.compile(request_.source), name);
  const std::string kernel = request_.kernel.value_or("");
  if (kernel.ends_with('>') && kernels_named(*module_, kernel).empty()) {
    // A template that the file never launches has no code yet.
    module_ = std::make_unique<Module>(compiler_.compile(request_.source, kernel), name);
  }
}

std::unique_ptr<LoadedKernel> Source::load_machine_code(
    const Routine& kernel, Memory& memory, const std::optional<std::string>& ptx_file) {
  const std::string name(kernel.name);
  auto variables = std::make_unique<CubinVariables>(*cubin_, memory);
  auto loaded = std::make_unique<MachineKernel>(
      *variables, name, disassemble(*variables, name, ptx_file), memory, request_.source.string(),
      [this, name](Word bytes) { return shared_variables_of(*module_, name, bytes); });
  variables_ = std::move(variables);
  return loaded;
}

std::unique_ptr<LoadedKernel> Source::load(const Routine& kernel, Memory& memory) {
  if (!has_ptx_) {
    return load_machine_code(kernel, memory, {});
  }
  InterpreterOptions options{.stated_registers = request_.registers,
                             .how_to_set_registers = "--registers sets the number"};
  if (request_.code != Code::Ptx) {
    try {
      cubin_ = std::make_unique<sass::Cubin>(assemble(*module_, kernel.name, request_.compile));
      return load_machine_code(
          kernel, memory,
          module_->source_files.empty() ? std::optional(module_->file) : std::nullopt);
    } catch (const NoMachineCode& error) {
      if (request_.code == Code::Sass) {
        throw;
      }
      cubin_.reset();
      options.reason = fmt::format("There is no machine code, as {}", error.what());
    }
  }
  if (!request_.registers) {
    options.resources = resources_of(*module_, kernel.name, request_.compile);
  }
  auto variables = std::make_unique<ModuleVariables>(*module_, memory);
  auto loaded = std::make_unique<InterpretedKernel>(*variables, kernel, memory, options);
  variables_ = std::move(variables);
  return loaded;
}

/// The texture decides whether its integers are fetched as floats, and not the machine code. Only
/// narrow ones can be, and they must be if they are filtered.
void Source::settle_textures(const Routine& kernel, Memory& memory) const {
  if (!cubin_) {
    return;
  }
  for (Texture& texture : memory.textures) {
    if (texture.type.is_float() || texture.linear || texture.type.bits == 32) {
      texture.gives_floats = texture.type.is_float() || texture.linear;
    } else if (!texture.gives_floats) {
      texture.gives_floats = has_ptx_ ? fetches_floats(*module_, kernel) : std::nullopt;
    }
    if (!texture.gives_floats) {
      throw InputError(fmt::format(
          "the code does not say whether {} is fetched as integers or as floats scaled to 1; "
          "write 'texture+integer:' or 'texture+scaled:'",
          quote(memory.global.nearest(texture.start)->name)));
    }
  }
}

std::string Source::tool() const {
  return fmt::format("gpusim trace, from {}{}", cubin_ ? "SASS" : "PTX",
                     compiler_.name().empty() ? "" : " by " + compiler_.name());
}

}  // namespace gpusim::ptx

bool gpusim::is_kernel_source(const std::filesystem::path& path) {
  return ptx::has_suffix(path, ".cu .cuh .ptx .cubin");
}
