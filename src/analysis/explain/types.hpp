// The types of CUDA C that explain knows.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "expression/expression.hpp"
#include "expression/tokens.hpp"

namespace gpusim::explain {

using expr::Expression;
using expr::Integer;
using expr::IntegerType;
using expr::Span;
using expr::Tokens;

/// Why some code has no value here. Real kernels are full of such code, so it is an error only
/// once an address depends on it.
struct Unknown {
  enum class Kind : std::uint8_t {
    RunTime,  ///< Such as a load's result or a parameter. A condition on it is assumed to pass.
    Name,     ///< A name that was never declared.
    Array,    ///< The same, with a subscript.
    Type,
    OfUnknownType,  ///< Its span is the type. It may be a float or a class, so it is as RunTime.
  };

  Span span;
  std::string cause;  ///< For Kind::RunTime; the others' follow from the span.
  Kind kind = Kind::RunTime;

  bool is_mistake() const { return kind != Kind::RunTime && kind != Kind::OfUnknownType; }
};

struct Type;

struct Member {
  std::string name;
  const Type* type = nullptr;
  unsigned offset = 0;
  std::vector<std::int64_t> extents;  ///< If it is an array.
};

struct Type {
  std::string name;
  unsigned bytes = 0;
  unsigned alignment = 0;
  std::optional<IntegerType> integer;
  std::vector<Member> members;  ///< Of a structure, or of a vector such as float4.
};

/// A type as a declaration or a cast writes it, with its qualifiers.
struct TypeUse {
  const Type* type = nullptr;  ///< That of a byte, if it is unknown.
  std::optional<Unknown> unknown;
  std::string_view space;  ///< "shared", "constant" or "global", if a qualifier says.
  bool is_kernel = false;
};

/// CUDA's scalar and vector types, and those that the code declares. Each stays at its address.
class Types {
 public:
  Types();
  Types(const Types&) = delete;
  Types& operator=(const Types&) = delete;

  /// Whether a known type or a qualifier comes next.
  bool starts(Tokens tokens) const;
  /// Takes a type with its qualifiers, such as "__shared__ unsigned int".
  TypeUse take(Tokens& tokens) const;
  /// Throws InputError if the name is already that of another type.
  void add(const Span& name, Type type);

  const Type& operator[](const std::string& name) const { return types_.at(name); }
  /// What a pointer is when it is itself an element or a member.
  const Type& pointer() const { return types_.at("void*"); }
  std::vector<std::string> names() const;

 private:
  void add_vector(const std::string& name, const std::string& element, unsigned count);

  std::map<std::string, Type, std::less<>> types_;
};

bool has_token(std::string_view code, std::string_view token);
/// Passes over qualifiers and attributes, such as "const" and "__align__(16)".
void skip_qualifiers(Tokens& tokens);
/// Passes over a bracket and all up to its partner, or up to the end.
void skip_brackets(Tokens& tokens);
/// Passes over "<...>" if that comes next and can be a template's arguments.
bool skip_template_arguments(Tokens& tokens);
/// The "x" of "((x))", as a macro writes it; any other code as it is.
Span without_parentheses(const Span& code);
/// Takes "a::b::name", and gives the last part.
Span take_qualified_name(Tokens& tokens);

}  // namespace gpusim::explain
