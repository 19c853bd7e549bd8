// The table of what each opcode does. Each file of semantics/ holds the rows of one family, below
// their handlers.
#pragma once

#include <span>
#include <string_view>

#include "base/host_instructions.hpp"
#include "executor/warp.hpp"

namespace gpusim::sass {

struct Semantics {
  /// With spaces between them. One may have modifiers, as "IMAD.WIDE" has; it then serves only the
  /// instructions that have those, and must come before the plain one.
  std::string_view opcodes;
  /// The other modifiers that the handler heeds or may ignore. Any further one makes the
  /// instruction unknown.
  std::string_view modifiers;
  Handler run = nullptr;
  Role role = Role::Compute;
};

/// For the handlers that take most of the time: uses the host's widest vectors.
template <Handler kHandler>
void vectorised(const Op& op, Warp& warp) {
  run_optimized([&] { kHandler(op, warp); });
}

std::span<const Semantics> integer_semantics();
std::span<const Semantics> logic_semantics();
std::span<const Semantics> move_semantics();
std::span<const Semantics> float_semantics();
std::span<const Semantics> half_semantics();
std::span<const Semantics> conversion_semantics();
std::span<const Semantics> matrix_semantics();
std::span<const Semantics> collective_semantics();
std::span<const Semantics> memory_semantics();
std::span<const Semantics> atomic_semantics();
std::span<const Semantics> texture_semantics();
std::span<const Semantics> control_semantics();
std::span<const Semantics> hopper_semantics();

/// For what only orders or delays work, or gives the caches a hint.
inline void change_nothing(const Op& /*op*/, Warp& /*warp*/) {}

inline void commit_copies(const Op& /*op*/, Warp& warp) {
  warp.copies.commit();
}

using Update = Word (*)(Type, Word old, Word operand);
/// The operation that a modifier such as "MAX" names, or else the one called `otherwise`.
Update find_update(const Op& op, std::string_view otherwise);
/// Likewise, or else an addition. One of singles may flush subnormals.
Update find_update(const Op& op, Type type, bool flushes);
/// Applies it to each element at `bytes`, with the one at the same place in `operand`.
void update_elements(Update compute, Type type, std::uint8_t* bytes,
                     std::span<const std::uint8_t> operand);

/// Joins a comparison with a predicate, by the instruction's AND, OR or XOR.
inline LaneMask combine(const Op& op, LaneMask compared, LaneMask other) {
  if (op.has("OR")) {
    return compared | other;
  }
  return op.has("XOR") ? compared ^ other : compared & other;
}

/// A comparison writes its outcome and the opposite, each joined with its first condition.
inline void set_flags(const Op& op, Warp& warp, LaneMask compared) {
  const LaneMask other = warp.test(op.conditions[0]);
  warp.set(op.flags[0], combine(op, compared, other));
  warp.set(op.flags[1], combine(op, ~compared, other));
}

}  // namespace gpusim::sass
