#pragma once

#include <map>
#include <optional>

#include "explain/scope.hpp"

namespace gpusim::explain {

/// The pointers and the objects in memory within one expression. In its tree, each is an unknown
/// variable whose operands are its subscripts. Whether an object is loaded shows only once the
/// whole is parsed, since an '&' or an '=' may yet take it.
class MemoryOperands {
 public:
  enum class Use : std::uint8_t { Load, Store, Update, Atomic };

  explicit MemoryOperands(Scope& scope) : scope_(scope) {}

  Expression add(const Place& place, const Span& span);
  /// Null if it is neither a pointer nor an object. A sum such as p + i becomes one operand.
  Place* place_of(Expression& tree);
  bool is_in(const Expression& tree) const;
  void set_use(const Expression& object, Use use);

  // `span` is that of the result. With no index, the first is '*'.
  Expression subscript(Expression pointer, std::optional<Expression> index, const Span& span);
  Expression address_of(Expression object, const Span& span);
  Expression select(Expression object, const Span& member, const Span& span);

  /// Adds the accesses in a tree to the code's, each under the conditions that lead to it.
  void add_accesses(const Expression& tree, bool with_root = true);

 private:
  struct Operand {
    Place place;
    Use use = Use::Load;
  };

  Expression described(Expression tree, const Span& span);
  void add_access(const Span& span, std::string_view kind, const Place& place);

  Scope& scope_;
  std::map<std::int64_t, Operand> operands_;  ///< By their variables.
};

}  // namespace gpusim::explain
