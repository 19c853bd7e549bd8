#include "emulate/execute/semantics.hpp"

namespace gpusim::ptx {
namespace {

void note_sleep(const Op& /*op*/, Context& context) {
  context.block.report.slept = true;
}

void trap(const Op& /*op*/, Context& context) {
  throw Fault(std::countr_zero(context.mask), "executes a trap", Fault::Kind::Trap);
}

bool bind_barrier(Op& op, Opcode& opcode) {
  opcode.ignore("cta aligned");
  if (opcode.take("warp")) {
    op.role = Role::WarpBarrier;
    op.partners = Partners::Named;
    return opcode.take("sync") && use(op, do_nothing, 0, 1);
  }
  op.role = Role::Barrier;
  const bool reduces = opcode.take("red") && opcode.take_one_of("popc and or");
  const std::size_t predicates = reduces ? 1 : 0;
  const std::size_t counts = op.operands.size() == predicates + 2 ? 1 : 0;
  return (reduces || opcode.take_one_of("sync arrive")) &&
         use(op, do_nothing, predicates, 1 + counts + predicates);
}

/// Warp::execute carries out a return, so its handler does nothing.
bool bind_return(Op& op, Opcode& opcode) {
  opcode.ignore("uni");
  op.role = op.is("ret") ? Role::Return : Role::Exit;
  return use(op, do_nothing, 0, 0);
}

/// Except for a trap, these affect only the timing.
bool bind_ordering(Op& op, Opcode& opcode) {
  op.role = Role::Ordering;
  if (op.is("cp")) {
    opcode.ignore("async commit_group wait_group wait_all");
    return use(op, do_nothing, 0, op.has("wait_group") ? 1 : 0) &&
           std::ranges::all_of(op.operands, is_constant);
  }
  opcode.ignore(op.is("pmevent") ? "mask" : "");
  opcode.ignore(op.is("griddepcontrol") ? "launch_dependents wait" : "");
  opcode.ignore(
      op.is("membar fence")
          ? "cta cluster gl gpu sys sc acq_rel acquire release proxy alias async global shared::cta"
          : "");
  if (op.is("nanosleep")) {
    return use(op, note_sleep, 0, 1);
  }
  return use(op, op.is("trap brkpt") ? trap : do_nothing, 0, op.is("pmevent") ? 1 : 0);
}

/// Advice to the caches, which the model does not take. A policy is never read, so any value does.
bool bind_cache_advice(Op& op, Opcode& opcode) {
  opcode.ignore("global fractional range cvt L1 L2*");
  op.operands.clear();
  op.addresses.clear();
  return use(op, do_nothing, op.is("createpolicy") ? 1 : 0, 0);
}

/// Whether the instruction can have every type that it names.
bool takes_types(const Op& op, const Opcode& opcode) {
  const auto is_ordinary = [&](Type type) {
    const bool is_narrow = type.bits < 8 && type.kind != Type::Kind::Predicate;
    const bool is_integer_pair = type.paired && !type.is_float();
    return is_integer_pair
               ? op.is("add min max")
               : (!is_narrow && type.kind < Type::Kind::TensorFloat) || op.is("cvt mma");
  };
  return std::ranges::all_of(opcode.types(), is_ordinary);
}

struct Family {
  std::string_view patterns;
  bool (*bind)(Op&, Opcode&);
  bool needs_type = true;
};

/// The first that fits is used. Any other instruction is arithmetic or logic.
constexpr auto kFamilies = std::to_array<Family>({
    {"bar barrier", bind_barrier, false},
    {"ret exit", bind_return, false},
    {"membar fence nanosleep pmevent trap brkpt", bind_ordering, false},
    {"cp.commit_group cp.wait_group cp.wait_all", bind_ordering, false},
    {"griddepcontrol.launch_dependents griddepcontrol.wait", bind_ordering, false},
    {"ld ldu st cp prefetch", bind_access, false},
    {"createpolicy applypriority discard prefetchu", bind_cache_advice, false},
    {"atom red", bind_atomic},
    {kTextureInstructions, bind_texture},
    {"mov cvta", bind_move},
    {"cvt", bind_conversion},
    {"isspacep", bind_move, false},
    {"setp set selp slct testp", bind_comparison},
    {"shfl vote match redux activemask", bind_collective},
    {"elect", bind_collective, false},
    {"mma ldmatrix stmatrix movmatrix", bind_matrix},
    {kVideoInstructions, bind_video},
});

}  // namespace

Opcode::Opcode(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '.');
  for (const std::string_view part : std::span(parts).subspan(1)) {
    if (part == "b128") {
      types_.push_back({Type::Kind::Bits, 64});
      modifiers_.emplace_back("v2");
    } else if (const std::optional<Type> type = parse_type(part)) {
      types_.push_back(*type);
    } else {
      modifiers_.push_back(part);
    }
  }
}

void Opcode::ignore(std::string_view modifiers) {
  for (const std::string_view modifier : split_words(modifiers)) {
    const std::string_view stem = modifier.substr(0, modifier.find('*'));
    std::erase_if(modifiers_, [&](std::string_view each) {
      return stem == modifier ? each == modifier : each.starts_with(stem);
    });
  }
}

bool bind_from(std::span<const Semantics> table, Op& op, Opcode& opcode) {
  for (const Semantics& row : table) {
    if (op.is(row.pattern)) {
      for (const std::string_view modifier : split(row.pattern.substr(op.name().size()), '.')) {
        opcode.ignore(modifier);
      }
      opcode.ignore(row.optional);
      return row.bind(op);
    }
  }
  return false;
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

bool bind(Op& op) {
  Opcode opcode(op.opcode);
  const bool typed = !opcode.types().empty();
  if (typed) {
    op.type = opcode.types().front();
    op.source_type = opcode.types().back();
  }
  if (!takes_types(op, opcode)) {
    return false;
  }
  for (const Family& family : kFamilies) {
    if (op.is(family.patterns)) {
      return (typed || !family.needs_type) && family.bind(op, opcode) && opcode.understood();
    }
  }
  return typed && (bind_integer(op, opcode) || bind_float(op, opcode)) && opcode.understood();
}

}  // namespace gpusim::ptx
