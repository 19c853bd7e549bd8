#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "emulate/execute/semantics.hpp"
#include "emulate/link/operands.hpp"
#include "gpusim/error.hpp"

namespace gpusim::ptx {
namespace {

bool needs_machine_code(std::string_view opcode) {
  static const std::vector<std::string_view> families = split_words(
      "mbarrier. wgmma. setmaxnreg. tensormap. mapa. getctarank. barrier.cluster. cp.async.bulk. "
      "cp.async.mbarrier. cp.reduce. st.async. red.async. fence.mbarrier_init. "
      "fence.proxy.tensormap "
      "prefetch.tensormap");
  return std::ranges::any_of(families, [=](auto family) { return opcode.starts_with(family); });
}

using Kind = Binding::Kind;

FrameField field_of(const Binding& binding) {
  return {static_cast<std::uint32_t>(binding.value), static_cast<std::uint32_t>(binding.bytes)};
}

/// Asked before the operands are read, as those of an unknown instruction may have any syntax.
bool is_known(Op op) {
  op.in_frame = true;  // Only its address can tell whether a parameter may be written.
  try {
    return op.name() == "cp" || bind(op);
  } catch (const WrongOperands&) {
    return true;
  }
}

class Decoder {
 public:
  Decoder(const Routine& routine, Linker& linker, Function& function)
      : routine_(routine),
        linker_(linker),
        function_(function),
        cursor_(routine.body.value_or(std::span<const Token>()), linker.module().file),
        scopes_(function, linker),
        operands_(cursor_, scopes_, linker, function, listing_.ops) {}

  Listing decode() {
    declare_parameters();
    while (!cursor_.at_end()) {
      read_statement();
    }
    add({.role = Role::Return, .opcode = "ret", .location = location()});
    for (const Jump& jump : jumps_) {
      const Binding* label = scopes_.find(jump.label, jump.scope);
      if (label == nullptr || label->kind != Kind::Label) {
        throw InputError(linker_.module().file, jump.line,
                         fmt::format("there is no label {}", quote(jump.label)));
      }
      listing_.ops[jump.op].target = static_cast<std::uint32_t>(label->value);
    }
    return std::move(listing_);
  }

 private:
  struct Jump {
    std::size_t op;
    std::string_view label;
    std::size_t scope;
    std::uint32_t line;
  };

  std::uint32_t next_place() const { return static_cast<std::uint32_t>(listing_.ops.size()); }
  Location location() const { return source_.value_or(Location{0, cursor_.line()}); }

  void declare_parameters() {
    if (routine_.is_kernel) {
      for (std::size_t place = 0; place < routine_.parameters.size(); ++place) {
        const Buffer& buffer = *linker_.parameters()[place];
        scopes_.bind(routine_.parameters[place].name,
                     {Kind::Static, buffer.start, buffer.size, Space::Constant});
      }
      return;
    }
    for (const auto* list : {&routine_.results, &routine_.parameters}) {
      for (const Declaration& parameter : *list) {
        if (parameter.space != ".param") {
          cursor_.fail(fmt::format("{} must be passed in .param space", quote(parameter.name)));
        }
        function_.passed.push_back(field_of(scopes_.declare(parameter, cursor_)));
      }
    }
  }

  void read_statement() {
    if (cursor_.accept("{")) {
      scopes_.open();
    } else if (cursor_.accept("}")) {
      scopes_.close();
    } else if (cursor_.peek(1) == ":") {
      read_label();
    } else if (cursor_.accept(".loc")) {
      read_location();
    } else if (cursor_.accept(".pragma")) {
      if (cursor_.peek() == "\"nounroll\"") {
        listing_.keep_rolled.insert(next_place());
      }
      cursor_.skip_statement();
    } else if (cursor_.peek().starts_with('.')) {
      read_declarations();
    } else if (!cursor_.accept(";")) {
      read_instruction();
    }
  }

  void read_declarations() {
    const auto spaces = {".reg", ".local", ".param", ".shared", ".const", ".global"};
    cursor_.accept(".extern");
    if (std::ranges::find(spaces, cursor_.peek()) == spaces.end()) {
      const std::string_view directive = cursor_.next();
      cursor_.fail(fmt::format("the directive {} is not supported", quote(directive)));
    }
    read_variables(cursor_, [this](const Declaration& each) { scopes_.declare(each, cursor_); });
  }

  void read_label() {
    const std::string_view name = cursor_.name();
    cursor_.expect(":");
    Binding label{Kind::Label, next_place()};
    if (cursor_.accept(".branchtargets")) {
      label.kind = Kind::LabelList;
      do {
        label.labels.push_back(cursor_.name());
      } while (cursor_.accept(","));
    } else if (cursor_.accept(".callprototype") || cursor_.accept(".calltargets")) {
      cursor_.skip_statement();
    }
    scopes_.bind(name, std::move(label));
  }

  /// Code from a system header takes the line that it was inlined at, or else the last one seen.
  void read_location() {
    const auto read_place = [this] {
      const std::optional<std::uint32_t> file = linker_.source_file(cursor_.count());
      const std::uint32_t line = cursor_.count();
      cursor_.count();
      return file && line != 0 ? std::optional(Location{*file, line}) : std::nullopt;
    };
    std::optional<Location> place = read_place();
    if (!place && cursor_.peek(1) == "function_name") {
      cursor_.up_to("inlined_at");
      cursor_.next();
      place = read_place();
    }
    cursor_.skip_line();
    if (place) {
      source_ = place;
      cursor_.blame(linker_.file_name(place->file), place->line);
    }
  }

  void read_instruction() {
    Op op;
    if (cursor_.accept("@")) {
      const bool negated = cursor_.accept("!");
      op.guard = Guard{operands_.read_register(), negated};
    }
    op.opcode = cursor_.name();
    op.location = location();
    if (needs_machine_code(op.opcode)) {
      refuse(op, "is not supported by the PTX interpreter. " + linker_.machine_code_advice());
    }
    op.product.architecture = linker_.module().architecture();
    if (op.name() == "bra") {
      add_branch(op, cursor_.name());
      cursor_.expect(";");
    } else if (op.name() == "brx") {
      read_branch_table(op);
    } else if (op.name() == "call") {
      read_call(op);
    } else {
      read_ordinary(op);
    }
  }

  void read_ordinary(Op& op) {
    if (!is_known(op)) {
      refuse(op, "is not supported");
    }
    op.in_frame = !routine_.is_kernel && op.opcode.find(".param") != std::string::npos;
    operands_.read_all(op);
    if (op.addresses.size() == 2 && !op.operands.empty() && is_constant(op.operands[0])) {
      op.bytes = static_cast<std::uint32_t>(function_.constant(op.operands[0]));
      const Slot next = op.operands[std::min<std::size_t>(op.operands.size() - 1, 1)];
      op.mode = !is_constant(next) && function_.register_bits[next] == 1 ? 1 : 0;
    }
    try {
      if (!bind(op)) {
        refuse(op, "is not supported in this form");
      }
    } catch (const WrongOperands&) {
      refuse(op, "is not supported with these operands");
    }
    add(std::move(op));
  }

  [[noreturn]] void refuse(const Op& op, std::string_view why) const {
    cursor_.fail(fmt::format("the instruction {} {}", quote(op.opcode), why));
  }

  void add_branch(Op op, std::string_view label) {
    op.role = Role::Branch;
    jumps_.push_back({listing_.ops.size(), label, scopes_.current(), cursor_.line()});
    add(std::move(op));
  }

  /// Becomes a comparison and a branch for each entry.
  void read_branch_table(const Op& op) {
    const Slot index = operands_.read_value(op);
    cursor_.expect(",");
    const Binding* table = scopes_.find(cursor_.name());
    if (table == nullptr || table->kind != Kind::LabelList || op.guard) {
      refuse(op, "is not supported with these operands");
    }
    cursor_.expect(";");
    for (std::size_t entry = 0; entry < table->labels.size(); ++entry) {
      Op branch = op;
      branch.guard = {operands_.compute(op, "setp.eq.u32", 1, {index, scopes_.constant(entry)})};
      add_branch(branch, table->labels[entry]);
    }
  }

  void read_passed(Op& op) {
    while (!cursor_.accept(")")) {
      const std::string_view name = cursor_.next();
      const Binding* binding = scopes_.find(name);
      if (binding == nullptr || binding->kind != Kind::Frame) {
        cursor_.fail(fmt::format("{} must be passed in .param space", quote(name)));
      }
      op.passed.push_back(field_of(*binding));
      cursor_.accept(",");
    }
  }

  void read_call(Op& op) {
    if (cursor_.accept("(")) {
      read_passed(op);
      cursor_.expect(",");
    }
    op.mode = static_cast<std::uint32_t>(op.passed.size());
    op.operands = {operands_.read_value(op)};
    if (cursor_.accept(",") && cursor_.accept("(")) {
      read_passed(op);
    }
    cursor_.skip_statement();
    op.role = Role::Call;
    add(std::move(op));
  }

  /// A call, a barrier or an exchange between lanes that has a guard is branched around instead.
  void add(Op op) {
    if (op.guard && (op.role >= Role::Call || op.partners == Partners::Named)) {
      listing_.ops.push_back({.guard = Guard{op.guard->predicate, !op.guard->negated},
                              .role = Role::Branch,
                              .target = next_place() + 2,
                              .opcode = "bra",
                              .location = op.location});
      op.guard.reset();
    }
    listing_.ops.push_back(std::move(op));
  }

  const Routine& routine_;
  Linker& linker_;
  Function& function_;
  Listing listing_;
  Cursor cursor_;
  Scopes scopes_;
  OperandReader operands_;
  std::vector<Jump> jumps_;
  std::optional<Location> source_;
};

}  // namespace

Listing decode(const Routine& routine, Linker& linker, Function& function) {
  return Decoder(routine, linker, function).decode();
}

}  // namespace gpusim::ptx
