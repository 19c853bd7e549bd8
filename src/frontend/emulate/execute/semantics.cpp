#include "emulate/execute/semantics.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace gpusim::ptx {
namespace {

void trap(const Op& /*op*/, Context& context) {
  throw Fault(std::countr_zero(context.mask), "executes a trap");
}

bool bind_barrier(Op& op, Opcode& opcode) {
  opcode.ignore({"cta", "aligned"});
  if (opcode.take("warp")) {
    op.role = Role::WarpBarrier;
    return opcode.take("sync") && use(op, do_nothing, 0, 1);
  }
  op.role = Role::Barrier;
  const bool reduces = opcode.take("red") && opcode.take_one_of({"popc", "and", "or"});
  const std::size_t predicates = reduces ? 1 : 0;
  const std::size_t counts = op.operands.size() == predicates + 2 ? 1 : 0;
  return (reduces || opcode.take_one_of({"sync", "arrive"})) &&
         use(op, do_nothing, predicates, 1 + counts + predicates);
}

/// The interpreter's loop carries these out, or else they matter only to timing.
bool bind_control(Op& op, Opcode& opcode) {
  if (opcode.is({"bar", "barrier"})) {
    return bind_barrier(op, opcode);
  }
  if (opcode.is({"ret", "exit"})) {
    opcode.ignore({"uni"});
    op.role = opcode.is({"ret"}) ? Role::Return : Role::Exit;
    return use(op, do_nothing, 0, 0);
  }
  if (opcode.is({"membar", "fence"})) {
    opcode.ignore({"cta", "gl", "gpu", "sys", "sc", "acq_rel", "acquire", "release"});
    op.role = Role::Ordering;
    return use(op, do_nothing, 0, 0);
  }
  if (opcode.is({"nanosleep"})) {
    op.role = Role::Ordering;
    return use(op, do_nothing, 0, 1);
  }
  if (opcode.is({"cp"}) && (op.has("commit_group") || op.has("wait_group") || op.has("wait_all"))) {
    opcode.ignore({"async", "commit_group", "wait_group", "wait_all"});
    op.role = Role::Ordering;
    return use(op, do_nothing, 0, op.has("wait_group") ? 1 : 0) &&
           std::ranges::all_of(op.operands, is_constant);
  }
  if (opcode.is({"trap", "brkpt"})) {
    op.role = Role::Ordering;
    return use(op, trap, 0, 0);
  }
  return false;
}

}  // namespace

Opcode::Opcode(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '.');
  name_ = parts.front();
  for (const std::string_view part : std::span(parts).subspan(1)) {
    if (const std::optional<Type> type = parse_type(part)) {
      types_.push_back(*type);
    } else {
      modifiers_.push_back(part);
    }
  }
}

bool Opcode::is(Words names) const {
  return std::ranges::find(names, name_) != names.end();
}

bool Opcode::take(std::string_view modifier) {
  return std::erase(modifiers_, modifier) > 0;
}

std::optional<unsigned> Opcode::take_one_of(Words choices) {
  for (unsigned place = 0; place < choices.size(); ++place) {
    if (take(choices.begin()[place])) {
      return place;
    }
  }
  return std::nullopt;
}

void Opcode::ignore(Words modifiers) {
  for (const std::string_view modifier : modifiers) {
    take(modifier);
  }
}

void Opcode::ignore_starting_with(std::string_view prefix) {
  std::erase_if(modifiers_, [prefix](std::string_view each) { return each.starts_with(prefix); });
}

bool use(Op& op, Handler handler, std::size_t results, std::size_t operands,
         std::size_t addresses) {
  if (op.results.size() != results || op.operands.size() != operands ||
      op.addresses.size() != addresses) {
    throw WrongOperands();
  }
  op.run = handler;
  return true;
}

bool has_result(std::string_view opcode) {
  const Opcode parts(opcode);
  if (parts.is({"bar", "barrier"})) {
    return opcode.find(".red") != std::string_view::npos;
  }
  return !parts.is({"cp", "nanosleep"});  // Stores and their kin start with an address.
}

bool bind(Op& op) {
  const Opcode whole(op.opcode);
  const bool typed = !whole.types().empty();
  if (typed) {
    op.type = whole.types().front();
    op.source_type = whole.types().back();
  }
  const auto binds = [&](bool (*family)(Op&, Opcode&)) {
    Opcode opcode = whole;
    return family(op, opcode) && opcode.understood();
  };
  const auto typed_families = {bind_move,   bind_comparison, bind_integer, bind_bitwise, bind_float,
                               bind_atomic, bind_collective, bind_matrix,  bind_texture};
  return binds(bind_control) || binds(bind_access) ||
         ((typed || whole.is({"isspacep"})) && std::ranges::any_of(typed_families, binds));
}

}  // namespace gpusim::ptx
