#pragma once

#include <exception>
#include <string>
#include <vector>

#include "explain/cuda_expression.hpp"
#include "explain/question.hpp"

namespace gpusim::explain {

/// threadIdx.x and the other names that need no declaration, with one thread's values.
std::vector<Variable> built_in_variables(const AccessQuestion& question, unsigned thread = 0);

/// One thread of the question's block, with the values of its variables.
class Thread {
 public:
  /// `initialisers` are those of the variables that follow the built-in ones.
  Thread(const AccessQuestion& question, unsigned number,
         const std::vector<Expression>& initialisers);

  /// "lane 3", or "lane 3 of warp 1".
  const std::string& name() const { return name_; }
  Integer evaluate(const Expression& expression) const;

 private:
  /// A fault counts only if the value is used, which a condition may prevent.
  struct Value {
    Integer integer;
    std::exception_ptr fault;
  };

  std::string name_;
  std::vector<Value> values_;
};

}  // namespace gpusim::explain
