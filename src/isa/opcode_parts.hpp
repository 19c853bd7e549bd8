#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "isa/opcodes.hpp"

/// Shared by the files that decode opcodes.
namespace gpusim::sass {

using Names = std::initializer_list<std::string_view>;

inline bool is_one_of(std::string_view name, Names names) {
  return std::ranges::find(names, name) != names.end();
}

/// An opcode cut at its dots.
struct Parts {
  explicit Parts(std::string_view opcode)
      : modifiers(split(opcode, '.')), mnemonic(modifiers.front()) {
    modifiers.erase(modifiers.begin());
  }

  bool is(Names names) const { return is_one_of(mnemonic, names); }
  bool has(Names names) const {
    return std::ranges::find_first_of(modifiers, names) != modifiers.end();
  }

  std::vector<std::string_view> modifiers;
  std::string_view mnemonic;
};

/// The registers that hold this many bits for each lane.
inline std::uint8_t registers_for(unsigned bits) {
  return static_cast<std::uint8_t>(std::clamp(bits / 32, 1U, 128U));
}

// For a matrix product on the tensor cores.
std::uint16_t tensor_passes(const Parts& parts);
RegisterSpans tensor_spans(const Parts& parts);

}  // namespace gpusim::sass
