#include "emulate/link/linker.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/kernel_name.hpp"
#include "base/text.hpp"
#include "emulate/grid/runtime_calls.hpp"
#include "gpusim/error.hpp"
#include "isa/system_header.hpp"

namespace gpusim::ptx {
namespace {

constexpr Word kDynamicAlignment = 16;

bool calls_through_pointers(const Routine& routine) {
  return routine.body && std::ranges::any_of(*routine.body, [](const Token& token) {
           return token.text == ".callprototype" || token.text == ".calltargets";
         });
}

}  // namespace

Linker::Linker(ModuleVariables& variables, OnChipMemory& memory, std::string machine_code_advice)
    : variables_(variables),
      memory_(memory),
      files_{module_.file},
      machine_code_advice_(std::move(machine_code_advice)) {}

Program Linker::link(const Routine& kernel) {
  for (const Declaration& parameter : kernel.parameters) {
    const std::string name = fmt::format("parameter {}", parameters_.size() + 1);
    parameters_.push_back(&memory_.constant.place(name, parameter.bytes, parameter.alignment));
    parameters_.back()->resize(parameter.bytes);
    parameters_.back()->traced_start += kFirstParameter;
  }
  Program program;
  routines_.insert(routines_.begin(), &kernel);
  while (program.functions.size() < routines_.size()) {
    const Routine& routine = *routines_[program.functions.size()];
    program.function_at[variables_.address_of(routine)] =
        static_cast<std::uint32_t>(program.functions.size());
    Function& function = program.functions.emplace_back();
    function.name = routine.name;
    function.builtin = routine.body ? Builtin::None : builtin_named(routine.name);
    function.blocks = basic_blocks(decode(routine, *this, function));
    if (calls_through_pointers(routine)) {
      add_pointer_targets();
    }
  }
  program.files = files_;
  return program;
}

/// A pointer may come from another kernel, so it can lead to any function whose address the module
/// takes.
void Linker::add_pointer_targets() {
  const auto add_if_function = [this](std::string_view name) {
    const auto found = module_.routines.find(name);
    if (found != module_.routines.end() && found->second.body && !found->second.is_kernel) {
      add_routine(found->second);
    }
  };
  for (const auto& [name, variable] : module_.variables) {
    for (const Token& token : variable.initial) {
      add_if_function(token.text);
    }
  }
  for (const auto& [name, routine] : module_.routines) {
    const std::span<const Token> body = routine.body.value_or(std::span<const Token>());
    // As in "mov.u64 %rd1, function".
    for (std::size_t place = 0; place + 3 < body.size(); ++place) {
      if (body[place].text.starts_with("mov.")) {
        add_if_function(body[place + 3].text);
      }
    }
  }
}

Address Linker::add_routine(const Routine& routine) {
  if (std::ranges::find(routines_, &routine) == routines_.end()) {
    routines_.push_back(&routine);
  }
  return variables_.address_of(routine);
}

Word Linker::set_dynamic_shared(std::uint32_t bytes, std::string_view sized_by) {
  // It comes after every static variable.
  const Word start = round_up(memory_.shared.used_bytes(), kDynamicAlignment);
  if (bytes > OnChipSpace::kRoom) {
    throw InputError(fmt::format("a block has at most {} of shared memory, not {}",
                                 count_of(OnChipSpace::kRoom, "byte"), with_thousands(bytes)));
  }
  if (dynamic_shared_ != nullptr) {
    dynamic_shared_->name = fmt::format("{} (sized by {})", dynamic_shared_name_, sized_by);
    dynamic_shared_->traced_start = start;
    dynamic_shared_->size = bytes;
  }
  return bytes == 0 ? memory_.shared.used_bytes() : start + bytes;
}

Address Linker::address_of(std::string_view name, const Cursor& cursor) {
  if (const auto variable = module_.variables.find(name); variable != module_.variables.end()) {
    return buffer_of(variable->second).start;
  }
  const auto found = module_.routines.find(name);
  if (found == module_.routines.end()) {
    cursor.fail(fmt::format("{} is not declared, or not supported", quote(name)));
  }
  const Routine& routine = found->second;
  if (routine.is_kernel || (!routine.body && builtin_named(name) == Builtin::None)) {
    cursor.fail(fmt::format("calling {} is not supported: {}",
                            quote(short_kernel_name(std::string(name))),
                            routine.is_kernel ? "it is a kernel" : "its code is not in this file"));
  }
  return add_routine(routine);
}

Address Linker::generic_address_of(std::string_view name, const Cursor& cursor) {
  const auto variable = module_.variables.find(name);
  const bool is_variable = variable != module_.variables.end();
  return address_of(name, cursor) + (is_variable ? window_of(space_of(variable->second)) : 0);
}

Buffer& Linker::buffer_of(const Declaration& variable) {
  const Space space = space_of(variable);
  if (space == Space::Global) {
    return variables_.buffer_of(variable);
  }
  const std::string name = variable_name(variable.name);
  if (space == Space::Shared && variable.is_unsized) {
    if (dynamic_shared_ == nullptr) {
      dynamic_shared_name_ = name;
      dynamic_shared_ = &memory_.shared.place(name, 0, kDynamicAlignment);
    }
    return *dynamic_shared_;
  }
  Buffer*& buffer = buffers_[variable.name.data()];
  if (buffer == nullptr && space == Space::Shared) {
    buffer = &memory_.shared.place(name, variable.bytes, variable.alignment);
  } else if (buffer == nullptr) {
    const Buffer& home = variables_.buffer_of(variable);
    buffer = &memory_.constant.place(name, home.size, variable.alignment);
    buffer->traced_start += kUserConstants;
    buffer->data = home.data;
  }
  return *buffer;
}

std::optional<std::uint32_t> Linker::source_file(std::uint32_t number) {
  const auto path = module_.source_files.find(number);
  if (path == module_.source_files.end() || is_system_header(path->second)) {
    return std::nullopt;
  }
  const auto place = std::ranges::find(files_, path->second) - files_.begin();
  if (place == std::ssize(files_)) {
    files_.push_back(path->second);
  }
  return static_cast<std::uint32_t>(place);
}

}  // namespace gpusim::ptx
