#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "explain/parsed_code.hpp"

namespace gpusim::explain {

/// What each name means at the point that the parser has reached, and which lanes get there.
class Scope {
 public:
  struct Binding {
    std::string name;
    Expression value;            ///< A variable, for an integer or for anything unknown.
    const Type* type = nullptr;  ///< Null if any integer will do, as for "auto".
    std::optional<Place> place;  ///< For an array, a pointer or a reference.
    std::size_t version = 0;
  };
  using Part = std::function<void()>;

  Scope(const AccessQuestion& question, ParsedCode& code);

  ParsedCode& code() const { return code_; }
  bool is_in_function() const { return !function_.empty(); }
  const Binding* find(std::string_view name) const;
  /// The value that a definition of the question gave to a name.
  std::optional<Expression> given(std::string_view name) const;
  /// Those declared so far were definitions.
  void end_definitions() { given_.assign(bindings_.begin() + built_in_, bindings_.end()); }

  // Each gives a variable that stands for the new value.
  Expression add_value(const Expression& formula, const Type* type = nullptr);
  Expression add_unknown(Unknown unknown, bool is_unset = false, IntegerType type = {});
  /// The value of a size, which is the same for every thread.
  std::int64_t constant(const Expression& expression) const;

  void declare(const Span& name, const Expression& variable, const Type* type);
  void declare(const Span& name, Place place);
  /// `name` is such as "block.thread_rank".
  void declare_method(const std::string& name, const Expression& variable);
  Place add_array(Array array);
  /// Declares the name if need be, since pasted lines may lack its declaration.
  Expression assign(const Span& name, const Expression& formula);
  void assign(const Span& name, Place place);
  /// For a variable that has been changed in a way that is not followed.
  void forget(const Span& name, const std::string& cause);

  // Each parses a part of the code, and then drops the names that it declared.
  void in_block(const Part& part);
  void in_function(const Span& name, const Part& body);
  /// A variable that either side assigns has, afterwards, the value from each lane's own side.
  void in_branch(const Expression& condition, const Part& taken, const Part& otherwise);
  /// The body is taken as the first iteration. What it assigns is unknown afterwards.
  void in_loop(const Expression& condition, std::optional<Span> counter, const Part& body);
  /// For a side of "?:", "&&" or "||".
  void in_guard(const Expression& condition, bool holds, const Part& part);
  /// The lanes that get here skip the rest of the function, or else of the loop.
  void leave(bool function);

  /// An access by the lanes that get here.
  CodeAccess access(const Span& span, std::string_view kind, Place place);

 private:
  struct Exit {
    Path path;
    bool from_function = false;
  };

  Binding* lookup(std::string_view name);
  void add_binding(const Span& name, Binding binding);
  Place settled(Place place);
  void make_unknown(Binding& binding, const Unknown& unknown);
  std::size_t add_condition(const Expression& condition);

  const AccessQuestion& question_;
  ParsedCode& code_;
  std::vector<Binding> bindings_;
  std::ptrdiff_t built_in_ = 0;
  std::vector<Binding> given_;
  std::size_t versions_ = 0;
  Path guards_;
  std::vector<Exit> exits_;
  std::string_view function_;
  std::optional<Span> loop_;
};

}  // namespace gpusim::explain
