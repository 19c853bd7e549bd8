#pragma once

#include "explain/cuda_expression.hpp"
#include "explain/declarator.hpp"

namespace gpusim::explain {

/// Parses the declarations of variables, arrays, types and parameters. Throws InputError.
class Declarations {
 public:
  /// Where a variable is declared.
  enum class Context : std::uint8_t {
    Outside,  ///< Of any function, as pasted lines are.
    Function,
    Loop,  ///< A definition of its name overrides its first value.
    KernelParameter,
    Parameter,
  };

  Declarations(Tokens& tokens, Scope& scope) : tokens_(tokens), scope_(scope) {}

  /// Whether a variable or a function comes next, if perhaps of an unknown type.
  bool at_declaration() const;
  /// Takes a "struct", an "enum", a "typedef" or a "using" if one comes next, but not its ';'.
  bool take_type_definition();
  /// Takes a type and its declarators, with their initialisers.
  void take_variables(Context context);
  /// Takes "(float* in, int n)".
  void take_parameters(Context context);
  /// Takes the "<class T, int N = 32>" of a template.
  void take_template_parameters();
  /// Takes "NAME=EXPRESSION" or "NAME=TYPE".
  void take_definition();

 private:
  void take_variable(const TypeUse& use, const Span& first, Context context);
  std::optional<Evaluated> take_initialiser(const Declarator& declarator);
  void declare_memory(Array array, const Declarator& declarator,
                      const std::optional<Evaluated>& initialiser);
  void declare_value(const Declarator& declarator, const std::optional<Evaluated>& initialiser,
                     Context context);
  Type take_structure();
  void take_members(Type& structure);
  void take_enumerators();
  void add_alias(const Span& name, const Declarator& type);
  Declarator take_type();

  Tokens& tokens_;
  Scope& scope_;
};

}  // namespace gpusim::explain
