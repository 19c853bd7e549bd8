// What explain keeps of some CUDA code: its integers as formulas, and its accesses to memory.
#pragma once

#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "explain/place.hpp"
#include "gpusim/explain.hpp"

namespace gpusim::explain {

/// What a variable holds between two assignments. An Expression's variable is an index of one.
struct Value {
  IntegerType type;
  Expression formula;  ///< Of earlier values.
  std::optional<Unknown> unknown;
  bool is_unset = false;  ///< It is unknown only on the paths that do not assign it.
};

struct Guard {
  std::size_t condition = 0;
  bool holds = true;
};
/// Taken by the lanes for which every guard is as it says.
using Path = std::vector<Guard>;

struct CodeAccess {
  Span span;
  std::string_view kind;  ///< As in AccessQuestion.
  Place place;
  std::vector<Path> skipped_on;
  std::string_view function;  ///< Empty outside any.
  std::optional<Span> loop;   ///< The counter of the loop whose first iteration this is.
};

/// threadIdx.x and the other names that need no declaration, with one thread's values.
std::vector<std::pair<std::string, Integer>> built_in_variables(const AccessQuestion& question,
                                                                unsigned thread);

struct ParsedCode {
  Types types;
  std::vector<Value> values;       ///< The built-in variables come first.
  std::vector<std::string> names;  ///< Of all its variables.
  std::vector<Array> arrays;
  std::vector<Expression> conditions;
  std::vector<CodeAccess> accesses;
  /// The last statement that is only an expression, as the one step of no array.
  std::optional<CodeAccess> bare_index;
  std::vector<Unknown> undeclared_arrays;
  /// The declarations beside a kernel that could not be parsed, each with the reason.
  std::vector<Unknown> unread;

  /// Null if it has a value. A mistake comes before a value that is known only at run time.
  const Unknown* unknown_in(const Expression& expression) const;
  std::string cause_of(const Unknown& unknown) const;
  [[noreturn]] void fail(const Unknown& unknown) const { unknown.span.fail(cause_of(unknown)); }
  /// The values that these depend on, in ascending order.
  std::vector<std::size_t> needed_by(const std::vector<const Expression*>& expressions) const;
};

/// Parses the question's definitions and its code, which has been preprocessed. Both must outlive
/// the result. Throws InputError.
void parse_cuda(const AccessQuestion& question, ParsedCode& code);

/// One thread of the question's block, with the values that some expressions need.
class ThreadValues {
 public:
  ThreadValues(const ParsedCode& code, const AccessQuestion& question,
               const std::vector<std::size_t>& needed, unsigned thread);

  /// "lane 3", or "lane 3 of warp 1".
  const std::string& name() const { return name_; }
  /// Throws InputError if it has no value.
  Integer evaluate(const Expression& expression) const;
  /// False if that depends on what is unknown.
  bool surely_takes(const Path& path) const;

 private:
  /// A fault counts only if the value is used, which a condition may prevent.
  struct Result {
    Integer integer;
    std::exception_ptr fault;
  };

  std::optional<bool> truth_of(const Expression& condition) const;

  const ParsedCode& code_;
  const std::vector<std::size_t>& needed_;
  std::string name_;
  std::vector<Result> results_;  ///< In the order of `needed_`.
};

}  // namespace gpusim::explain
