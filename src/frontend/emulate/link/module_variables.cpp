#include "emulate/link/module_variables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "emulate/execute/on_chip.hpp"
#include "gpusim/error.hpp"

namespace gpusim::ptx {

Space space_of(const Declaration& variable) {
  if (variable.space == ".global") {
    return Space::Global;
  }
  return variable.space == ".shared" ? Space::Shared : Space::Constant;
}

ModuleVariables::ModuleVariables(const Module& module, Memory& memory)
    : Variables(memory), module_(module) {
  for (const auto& [name, routine] : module.routines) {
    functions_.emplace(&routine, kFirstFunction + functions_.size());
  }
}

Buffer* ModuleVariables::find(std::string_view symbol) {
  const auto found = module_.variables.find(symbol);
  return found == module_.variables.end() || space_of(found->second) == Space::Shared
             ? nullptr
             : &buffer_of(found->second);
}

Buffer& ModuleVariables::buffer_of(const Declaration& variable) {
  Buffer*& buffer = buffers_[variable.name.data()];
  if (buffer == nullptr) {
    // An array with no size has one element more than its values have commas.
    const Word values = std::ranges::count(variable.initial, ",", &Token::text) + 1;
    const Word bytes = variable.is_unsized ? values * variable.type.bytes() : variable.bytes;
    const bool is_constant = space_of(variable) == Space::Constant;
    if (is_constant && bytes > OnChipSpace::kRoom) {
      throw InputError(fmt::format("there is no room for the {} of {} in constant memory",
                                   count_of(bytes, "byte"), quote(variable_name(variable.name))));
    }
    buffer = &allocate(variable.name, bytes, variable.alignment, is_constant);
    initialise(variable, *buffer);
  }
  return *buffer;
}

Address ModuleVariables::address_of(std::string_view name, const Cursor& cursor) {
  if (const Buffer* variable = find(name)) {
    return variable->start;
  }
  const auto routine = module_.routines.find(name);
  if (routine == module_.routines.end()) {
    cursor.fail(fmt::format("{} is not declared, or not supported", quote(name)));
  }
  return address_of(routine->second);
}

void ModuleVariables::initialise(const Declaration& variable, Buffer& buffer) {
  Cursor cursor(variable.initial, module_.file);
  const unsigned bytes = variable.type.bytes();
  for (Word offset = 0; !cursor.at_end();) {
    if (cursor.accept("{") || cursor.accept("}") || cursor.accept(",")) {
      continue;
    }
    const Word value = read_initial_value(cursor, variable.type);
    if (offset + bytes > buffer.size) {
      cursor.fail(fmt::format("{} has too many initial values", quote(variable.name)));
    }
    store_word(buffer.data.get() + offset, bytes, value);
    offset += bytes;
  }
}

Word ModuleVariables::read_initial_value(Cursor& cursor, Type type) {
  if (cursor.accept("generic")) {
    cursor.expect("(");
    const Address address = address_of(cursor.name(), cursor);
    cursor.expect(")");
    return address + cursor.displacement();
  }
  if (!cursor.at_number()) {
    const Address address = address_of(cursor.name(), cursor);
    return address + cursor.displacement();
  }
  const Word number = cursor.literal(type);
  if (number == 0 || !cursor.accept("(")) {
    return number;
  }
  // "0xFF00(name)" is one byte of an address.
  const Word address = read_initial_value(cursor, type);
  cursor.expect(")");
  return (address & number) >> std::countr_zero(number);
}

}  // namespace gpusim::ptx
