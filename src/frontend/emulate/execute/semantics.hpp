// Gives each opcode its meaning. A family of instructions has a file, with one function that sets
// the handler of an instruction, or returns false if that form of it is not supported.
#pragma once

#include <exception>
#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

#include "emulate/execute/context.hpp"

namespace gpusim::ptx {

/// The types and modifiers of an opcode. Modifiers are taken off as they are understood, so that
/// one that is not is never ignored. Lists of modifiers are separated by spaces. The type b128
/// counts as v2.b64, as each such register is two.
class Opcode {
 public:
  explicit Opcode(std::string_view text);

  const std::vector<Type>& types() const { return types_; }
  bool understood() const { return modifiers_.empty(); }

  bool take(std::string_view modifier) { return std::erase(modifiers_, modifier) > 0; }
  /// Returns its place among the choices, or among the names of a table's rows.
  template <typename Rows, typename Name>
  std::optional<unsigned> take_one_of(const Rows& rows, Name name) {
    const auto found = std::ranges::find_if(
        rows, [this](auto each) { return take(each); }, name);
    return found == rows.end() ? std::nullopt : std::optional<unsigned>(found - rows.begin());
  }
  std::optional<unsigned> take_one_of(std::string_view choices) {
    return take_one_of(split_words(choices), std::identity());
  }
  /// Takes modifiers that do not change the result. A final '*' stands for any ending.
  void ignore(std::string_view modifiers);

 private:
  std::vector<std::string_view> modifiers_;
  std::vector<Type> types_;
};

/// The instructions whose registers may have selectors.
inline constexpr std::string_view kVideoInstructions =
    "vadd vsub vabsdiff vmin vmax vshl vshr vmad vset vadd2 vsub2 vavrg2 vabsdiff2 vmin2 vmax2 "
    "vset2 "
    "vadd4 vsub4 vavrg4 vabsdiff4 vmin4 vmax4 vset4";

/// Their brackets hold an object and its coordinates, and not an address.
inline constexpr std::string_view kTextureInstructions = "tex tld4 suld sust";

/// An instruction has too many operands or too few.
struct WrongOperands : std::exception {};

/// Sets the handler and the role. False if the instruction is not supported; throws WrongOperands.
bool bind(Op& op);
/// Makes `op` read a register such as "%tid.x"; false if there is none of that name.
bool bind_special_register(Op& op, std::string_view name);

bool bind_integer(Op& op, Opcode& opcode);
bool bind_float(Op& op, Opcode& opcode);
bool bind_comparison(Op& op, Opcode& opcode);
bool bind_move(Op& op, Opcode& opcode);
bool bind_conversion(Op& op, Opcode& opcode);
bool bind_video(Op& op, Opcode& opcode);
bool bind_access(Op& op, Opcode& opcode);
bool bind_atomic(Op& op, Opcode& opcode);
bool bind_collective(Op& op, Opcode& opcode);
bool bind_matrix(Op& op, Opcode& opcode);
bool bind_texture(Op& op, Opcode& opcode);

/// Sets the handler, if the instruction has this many results, operands and addresses. Always true.
bool use(Op& op, Handler handler, std::size_t results, std::size_t operands,
         std::size_t addresses = 0);

/// Takes ".rz", ".sat", ".ftz" and the like, into Op::float_mode.
void take_float_modifiers(Op& op, Opcode& opcode);
/// Takes ".global" or another state space; None if there is none.
Space take_space(Opcode& opcode);
/// Takes the space, the modifiers for ordering and caching and any operand that is a cache policy,
/// and makes the instruction an access.
void take_access_modifiers(Op& op, Opcode& opcode);

using Binder = bool (*)(Op&);

/// A row of a table of instructions.
struct Semantics {
  std::string_view pattern;  ///< A name and the modifiers that it must have, as in "mul.wide".
  Binder bind;
  std::string_view optional;  ///< Modifiers that it may also have.
};

/// Binds by the first row that fits.
bool bind_from(std::span<const Semantics> table, Op& op, Opcode& opcode);

template <auto kFunction, std::size_t... kFields, std::size_t... kOperands>
Handler lanewise_handler(std::index_sequence<kFields...>, std::index_sequence<kOperands...>) {
  return [](const Op& op, Context& context) {
    [[maybe_unused]] const std::tuple fields{op.type, op.source_type, op.float_mode, op.space};
    const std::array inputs{context.read(op.operands[kOperands]).data()...};
    context.write(op.results[0], [&](unsigned lane) {
      return kFunction(std::get<kFields>(fields)..., inputs[kOperands][lane]...);
    });
  };
}

/// How many of a function's parameters are not Words, and how many are.
template <typename Result, typename... Parameters>
constexpr std::pair<std::size_t, std::size_t> count_parameters(
    Result (* /*function*/)(Parameters...)) {
  const std::size_t words = (std::size_t{std::is_same_v<Parameters, Word>} + ...);
  return {sizeof...(Parameters) - words, words};
}

/// Binds an instruction whose result in each lane is a function of that lane's operands. Before a
/// Word for each operand, the function may take the first few of Op::type, Op::source_type,
/// Op::float_mode and Op::space.
template <auto kFunction>
bool lanewise(Op& op) {
  constexpr auto kCounts = count_parameters(+kFunction);
  const Handler handler = lanewise_handler<kFunction>(std::make_index_sequence<kCounts.first>(),
                                                      std::make_index_sequence<kCounts.second>());
  return use(op, handler, 1, kCounts.second);
}

template <typename Lambda>
constexpr Binder lanewise(Lambda /*function*/) {
  return lanewise<Lambda{}>;
}

}  // namespace gpusim::ptx
