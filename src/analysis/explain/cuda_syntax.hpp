// The part of CUDA C that explain parses: types and integer expressions.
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

struct Member {
  std::string name;
  std::string type;
  unsigned offset = 0;
};

struct Type {
  std::string name;
  unsigned bytes = 0;
  unsigned alignment = 0;
  std::optional<IntegerType> integer;
  std::vector<Member> members;  ///< Of a structure, or of a vector such as float4.
};

/// CUDA's scalar and vector types, and the structures that the user declares.
class Types {
 public:
  Types();

  bool starts(const Span& token) const;
  /// Takes a type with its qualifiers, such as "__shared__ unsigned int".
  const Type& take(Tokens& tokens) const;
  /// Takes "struct NAME { ... }".
  void take_structure(Tokens& tokens);

  const Type& operator[](const std::string& name) const { return types_.at(name); }

 private:
  void add_vector(const std::string& name, const std::string& element, unsigned count);

  std::map<std::string, Type, std::less<>> types_;
};

struct Variable {
  std::string name;  ///< "threadIdx.x" is one name.
  Integer value;     ///< The parser uses only its type.
};

/// Takes the longest integer expression of CUDA C from the front. A variable's index is its place
/// in `variables`, where a later one hides an earlier one of the same name.
Expression take_expression(Tokens& tokens, const std::vector<Variable>& variables,
                           const Types& types);

}  // namespace gpusim::explain
