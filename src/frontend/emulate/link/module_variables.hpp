#pragma once

#include <map>

#include "emulate/execute/variables.hpp"
#include "isa/ptx/module.hpp"

namespace gpusim::ptx {

Space space_of(const Declaration& variable);

/// The variables of a module of PTX, and the addresses of its functions, which kernels may pass
/// each other through memory. Everything here throws InputError.
class ModuleVariables final : public Variables {
 public:
  ModuleVariables(const Module& module, Memory& memory);

  const Module& module() const { return module_; }
  Buffer* find(std::string_view symbol) override;
  /// Not for shared memory.
  Buffer& buffer_of(const Declaration& variable);
  Address address_of(const Routine& routine) const { return functions_.at(&routine); }

 private:
  void initialise(const Declaration& variable, Buffer& buffer);
  Word read_initial_value(Cursor& cursor, Type type);
  Address address_of(std::string_view name, const Cursor& cursor);

  const Module& module_;
  /// By where the name stands in the text, as two functions may each have a variable of one name.
  std::map<const char*, Buffer*> buffers_;
  std::map<const Routine*, Address> functions_;
};

}  // namespace gpusim::ptx
