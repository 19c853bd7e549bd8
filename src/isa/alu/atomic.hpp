#pragma once

#include <array>
#include <string_view>

#include "isa/alu/integer.hpp"

namespace gpusim::alu {

inline Word add_any_type(Type type, Word a, Word b) {
  if (type.paired) {
    const Type half = type.element();
    return add_any_type(half, a, b) | add_any_type(half, a >> 16, b >> 16) << 16;
  }
  return type.is_float() ? to_float(type, to_double(type, a) + to_double(type, b)) : a + b;
}

struct AtomicUpdate {
  std::string_view name;
  Word (*compute)(Type, Word old, Word operand);  ///< Takes words with no stray upper bits.
};

inline constexpr auto kAtomicUpdates = std::to_array<AtomicUpdate>({
    {"add", add_any_type},
    {"and", [](Type, Word old, Word operand) { return old & operand; }},
    {"or", [](Type, Word old, Word operand) { return old | operand; }},
    {"xor", [](Type, Word old, Word operand) { return old ^ operand; }},
    {"min", minimum},
    {"max", maximum},
    {"inc", [](Type, Word old, Word limit) { return old >= limit ? 0 : old + 1; }},
    {"dec", [](Type, Word old, Word limit) { return old == 0 || old > limit ? limit : old - 1; }},
    {"exch", [](Type, Word, Word operand) { return operand; }},
    {"cas", [](Type, Word, Word operand) { return operand; }},  // Only if its comparison holds.
});

}  // namespace gpusim::alu
