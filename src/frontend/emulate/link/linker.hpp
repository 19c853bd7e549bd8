#pragma once

#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "emulate/execute/on_chip.hpp"
#include "emulate/link/module_variables.hpp"
#include "emulate/program.hpp"
#include "isa/ptx/module.hpp"

namespace gpusim::ptx {

/// Decodes a kernel with all that it refers to, and gives those variables their memory.
/// Everything here throws InputError.
class Linker {
 public:
  /// The advice follows the refusal of an instruction that only machine code can execute.
  Linker(ModuleVariables& variables, OnChipMemory& memory, std::string machine_code_advice = "");

  Program link(const Routine& kernel);

  const Module& module() const { return module_; }
  const std::string& machine_code_advice() const { return machine_code_advice_; }
  /// In constant memory, for the caller to fill.
  const std::vector<Buffer*>& parameters() const { return parameters_; }
  /// Sizes the `extern __shared__` array, and returns a block's bytes of shared memory in all.
  Word set_dynamic_shared(std::uint32_t bytes, std::string_view sized_by);

  /// Of a function or a variable of the module, in its own space. `cursor` is where it was named.
  Address address_of(std::string_view name, const Cursor& cursor);
  /// The same as a generic address.
  Address generic_address_of(std::string_view name, const Cursor& cursor);
  Buffer& buffer_of(const Declaration& variable);

  /// The place in Program::files of a file that ".loc" names. Nothing for a system header, whose
  /// lines would tell the user little.
  std::optional<std::uint32_t> source_file(std::uint32_t number);
  const std::string& file_name(std::uint32_t place) const { return files_[place]; }

 private:
  Address add_routine(const Routine& routine);
  void add_pointer_targets();

  ModuleVariables& variables_;
  const Module& module_ = variables_.module();
  OnChipMemory& memory_;
  std::string dynamic_shared_name_;
  Buffer* dynamic_shared_ = nullptr;
  std::vector<Buffer*> parameters_;
  /// By where the name stands in the text, as two functions may each have a variable of one name.
  std::map<const char*, Buffer*> buffers_;
  std::vector<const Routine*> routines_;
  std::vector<std::string> files_;
  std::string machine_code_advice_;
};

/// A function's instructions as they were written, with a return added at the end.
struct Listing {
  std::vector<Op> ops;
  std::set<std::uint32_t> keep_rolled;  ///< Instructions that follow `.pragma "nounroll"`.
};

// The steps of linking a function, in order.

/// Also fills in all of `function` but its blocks. Throws InputError.
Listing decode(const Routine& routine, Linker& linker, Function& function);
/// Cuts a function into basic blocks and ranks the edges between them. As the assembler would, it
/// replaces short branches by guards.
std::vector<BasicBlock> basic_blocks(Listing listing);
/// Drops the blocks that cannot be reached, and orders and ranks the rest: each comes after all
/// that lead to it, but for loops, whose blocks stay together.
std::vector<BasicBlock> laid_out(std::vector<BasicBlock> blocks);

}  // namespace gpusim::ptx
