#pragma once

#include <optional>
#include <string>
#include <vector>

#include "explain/cuda_syntax.hpp"
#include "explain/question.hpp"
#include "explain/warp_access.hpp"

namespace gpusim::explain {

/// A question's code, parsed. Every fault is an InputError with a caret under its place.
class Snippet {
 public:
  struct Dimension {
    std::optional<Expression> size;  ///< Absent for "[]", a pointer or a bare index.
    std::int64_t extent = 0;
  };
  struct Array {
    Span declaration;  ///< From its type to its last ']'.
    Span name;
    Type element;
    std::vector<Dimension> dimensions;
  };
  struct Access {
    Span span;
    std::optional<Array> array;  ///< Absent for a bare index.
    std::vector<Expression> subscripts;
    std::optional<Member> member;
    unsigned element_bytes = 0;
    unsigned bytes = 0;
  };

  struct Matrix {
    std::string declaration;  ///< On one printable line.
    unsigned element_bytes = 0;
    std::int64_t rows = 0;
    std::int64_t columns = 0;
  };

  /// For code that is only declarations, of which the last array has two dimensions.
  static Matrix last_matrix(const std::string& code, const std::vector<std::string>& definitions);

  explicit Snippet(AccessQuestion question);
  // The spans refer to the text of this object's own question.
  Snippet(const Snippet&) = delete;
  Snippet& operator=(const Snippet&) = delete;

  const AccessQuestion& question() const { return question_; }
  const Access& access() const { return access_; }
  /// The bytes of each of the array's rows; 0 if it has one dimension.
  std::int64_t row_bytes() const;
  /// What one warp of the block does.
  WarpAccess run(unsigned warp) const;
  AccessCost block_cost(const Hardware& hardware) const;
  /// The array's declaration, if there is one, and the access, each on one printable line.
  std::vector<std::string> lines_of_code() const;

 private:
  class Thread;

  Snippet() = default;

  /// Takes the question's definitions, and then the declarations at the start of `tokens`.
  void take_declarations(Tokens& tokens);
  void take_declaration(Tokens& tokens);
  void take_variable(Tokens& tokens, const Span& name, std::optional<IntegerType> type);
  Dimension take_dimension(Tokens& tokens, bool may_be_empty);
  void take_access(Tokens& tokens);
  void take_member(Tokens& tokens);
  void choose_width();
  Address address_of(const Thread& thread) const;

  AccessQuestion question_;
  Types types_;
  std::vector<Variable> variables_;
  std::vector<Expression> initialisers_;  ///< Of the variables after the built-in ones.
  std::vector<Array> arrays_;
  std::vector<Expression> conditions_;
  Access access_;
};

}  // namespace gpusim::explain
