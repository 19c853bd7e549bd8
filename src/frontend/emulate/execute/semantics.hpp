// Gives each opcode its meaning. A family of instructions has a file, with one function that says
// whether an opcode is its own and, if so, sets the handler of the instruction.
#pragma once

#include <initializer_list>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "emulate/execute/context.hpp"

namespace gpusim::ptx {

using Words = std::initializer_list<std::string_view>;

/// An opcode cut at its dots. Modifiers are taken off as they are understood, so that one that is
/// not is never ignored.
class Opcode {
 public:
  explicit Opcode(std::string_view text);

  std::string_view name() const { return name_; }
  bool is(Words names) const;
  const std::vector<Type>& types() const { return types_; }
  bool understood() const { return modifiers_.empty(); }

  bool take(std::string_view modifier);
  /// Returns its place among the choices.
  std::optional<unsigned> take_one_of(Words choices);
  /// Takes modifiers that do not change the result.
  void ignore(Words modifiers);
  void ignore_starting_with(std::string_view prefix);

 private:
  std::string_view name_;
  std::vector<std::string_view> modifiers_;
  std::vector<Type> types_;
};

/// An instruction has too many operands or too few.
struct WrongOperands : std::exception {};

/// Sets the handler and the role. False if the instruction is not supported; throws WrongOperands.
bool bind(Op& op);
/// Whether the first operand of this opcode is written.
bool has_result(std::string_view opcode);
/// Makes `op` read a register such as "%tid.x"; false if there is none of that name.
bool bind_special_register(Op& op, std::string_view name);

bool bind_integer(Op& op, Opcode& opcode);
bool bind_bitwise(Op& op, Opcode& opcode);
bool bind_float(Op& op, Opcode& opcode);
bool bind_comparison(Op& op, Opcode& opcode);
bool bind_move(Op& op, Opcode& opcode);
bool bind_access(Op& op, Opcode& opcode);
bool bind_atomic(Op& op, Opcode& opcode);
bool bind_collective(Op& op, Opcode& opcode);
bool bind_matrix(Op& op, Opcode& opcode);
bool bind_texture(Op& op, Opcode& opcode);

inline void do_nothing(const Op& /*op*/, Context& /*context*/) {}

/// Sets the handler, if the instruction has this many results, operands and addresses. Always true.
bool use(Op& op, Handler handler, std::size_t results, std::size_t operands,
         std::size_t addresses = 0);

/// Takes ".rz", ".sat", ".ftz" and their kin, and wraps the handler in what they ask for.
void take_float_modifiers(Op& op, Opcode& opcode);
/// Takes the space and the modifiers for ordering and caching, and makes the instruction an access.
void take_access_modifiers(Op& op, Opcode& opcode);

/// What a function of one lane's operands may also depend on.
struct Form {
  Type type;
  Type source;
  std::uint32_t mode;
};

/// Binds an instruction whose result in each lane is `function(form, operands...)`.
template <typename Function, typename... Operands>
bool lanewise(Op& op, Function function, Operands... operands) {
  if constexpr (!std::is_invocable_v<Function, Form, Operands...>) {
    return lanewise(op, function, operands..., Word{});
  } else {
    const Handler handler = [](const Op& self, Context& context) {
      const Form form{self.type, self.source_type, self.mode};
      [&]<std::size_t... kPlaces>(std::index_sequence<kPlaces...>) {
        const std::array inputs{context.read(self.operands[kPlaces]).data()...};
        context.write(self.results[0],
                      [&](unsigned lane) { return Function{}(form, inputs[kPlaces][lane]...); });
      }
      (std::index_sequence_for<Operands...>{});
    };
    return use(op, handler, 1, sizeof...(Operands));
  }
}

}  // namespace gpusim::ptx
