#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "expression/expression.hpp"
#include "isa/lanes.hpp"

namespace gpusim {

class NamedValues;
using Variables = std::span<const std::string>;

/// Integer arithmetic in C's syntax, worked out for all of a warp's lanes at once: + - * / % << >>
/// & ^ | and parentheses, on signed 64-bit values that wrap. A number is decimal or has "0x"; a
/// decimal may end in KiB, MiB or GiB, or in a shorter spelling of those.
class LaneExpression {
 public:
  explicit LaneExpression(std::int64_t number = 0) : tree_{.number = number} {}

  /// Takes the longest expression from the front of `text`. Variables are matched ignoring case,
  /// the last of `names` first; there are at most 64. Throws InputError.
  static LaneExpression take(std::string_view& text, Variables names,
                             const NamedValues* named = nullptr);

  /// `values` has one entry for each name. Throws InputError if a lane of `mask` divides by zero.
  LaneArray evaluate(std::span<const LaneArray> values, LaneMask mask = kAllLanes) const;

  /// Bit i is set if it uses the variable names[i].
  std::uint64_t variables() const { return variables_; }
  const expr::Expression& tree() const { return tree_; }

 private:
  /// Its spans are not used, since the line that they refer to is not kept.
  expr::Expression tree_;
  std::uint64_t variables_ = 0;
};

/// The expressions that `let` lines have named. A use of a name stands for its expression.
class NamedValues {
 public:
  /// Replaces one of that name in the innermost scope. Throws InputError if there are too many.
  void define(const std::string& name, LaneExpression value);
  /// Ignores case; null if there is none.
  const LaneExpression* find(std::string_view name) const;

  void open_scope() { scope_starts_.push_back(values_.size()); }
  void close_scope();

 private:
  using Entry = std::pair<std::string, LaneExpression>;

  std::vector<Entry> values_;
  std::vector<std::size_t> scope_starts_{0};
};

}  // namespace gpusim
