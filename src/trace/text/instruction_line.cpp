#include "trace/text/instruction_line.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "isa/checks.hpp"
#include "isa/opcodes.hpp"
#include "trace/text/product_shape.hpp"
#include "trace/text/script.hpp"
#include "trace/text/vocabulary.hpp"

namespace gpusim {
namespace {

constexpr auto kOptions = std::to_array<std::string_view>(
    {"bytes width size", "dst dest into", "src uses after", "dependent chase", "independent",
     "cache", "arrive", "id", "threads", "pending", "opcode", "text", "pc", "line", "file",
     "control", "reads_constant", "sets"});

Register read_register(std::string_view typed, Names& names) {
  if (const auto number = parse_register(to_upper(typed))) {
    return *number;
  }
  const std::string name = to_lower(typed);
  const std::size_t digits = name.find_first_not_of("urp");
  if (name.empty() || (digits != std::string::npos && parse_unsigned(name.substr(digits)))) {
    throw InputError(quote(typed) +
                     " is not a register: those are R0-R254, UR0-UR62, P0-P6, UP0-UP6, or a name");
  }
  const auto place = std::ranges::find(names.registers, name) - names.registers.begin();
  if (place == kFirstImpliedRegister - kFirstNamedRegister) {
    throw InputError(
        fmt::format("a kernel may name {} registers, and {} is one more", place, quote(typed)));
  }
  if (place == std::ssize(names.registers)) {
    names.registers.push_back(name);
  }
  return static_cast<Register>(kFirstNamedRegister + place);
}

/// Reads "R2*4@1.reuse": four registers from R2, as operand b, kept for reuse.
Operand read_operand(std::string_view typed, std::size_t usual_slot, Names& names) {
  constexpr std::string_view kReuse = ".reuse";
  const bool reuse = to_lower(typed).ends_with(kReuse);
  typed.remove_suffix(reuse ? kReuse.size() : 0);
  const auto take_suffix = [&](char mark, std::size_t usual, std::string_view what) {
    const std::size_t place = typed.find(mark);
    if (place == std::string_view::npos) {
      return static_cast<std::uint8_t>(usual);
    }
    const std::string_view digits = typed.substr(place + 1);
    typed = typed.substr(0, place);
    return Words(digits).number<std::uint8_t>(what);
  };
  const std::uint8_t slot = take_suffix('@', usual_slot, "an operand's slot");
  const std::uint8_t count = take_suffix('*', 1, "a count of registers");
  return {read_register(typed, names), count, slot, reuse};
}

/// Adds to `operands`, since a line may have "src" or "dst" more than once.
void read_operands(Words& words, bool are_sources, Names& names, std::vector<Operand>& operands) {
  for (bool more = !words.take("none"); more;) {
    const std::string_view start = words.rest();
    const std::string_view typed = words.word("a register");
    operands.push_back(
        read_operand(typed, are_sources ? std::min<std::size_t>(operands.size(), 2) : 0, names));
    const auto is_option = [&](Words next) {
      return next.take_from(kOptions) || next.take_from(kExecutionOptions);
    };
    more = start.substr(typed.size()).starts_with(',') && !words.empty() && !is_option(words) &&
           !words.at_number();
  }
}

ControlFields read_control(Words& words) {
  return {words.number<std::uint8_t>("a stall count"), words.number<bool>("a yield flag"),
          words.number<std::uint8_t>("a write counter"),
          words.number<std::uint8_t>("a read counter"), words.number<std::uint8_t>("a wait mask")};
}

/// Reads the instruction's part of a line.
class LineParser {
 public:
  LineParser(Words& words, Names& names) : words_(words), names_(names) {}

  InstructionLine read() {
    take_space();
    read_operation();
    while (!words_.empty()) {
      if (!take_hopper_part() && !take_space() && !take_plain_operand() &&
          !read_option(words_.take_keyword(kOptions)) &&
          !take_execution_part(words_, names_.variables, line_.execution)) {
        fail_at_word();
      }
    }
    complete();
    return std::move(line_);
  }

 private:
  [[noreturn]] void fail_at_word() const {
    if (const auto& arguments = line_.execution.arguments) {
      words_.unknown("an argument or an option of " + quote(arguments->action().name()),
                     {kArgumentWords, kProductTypes, kExecutionOptions, kLaterExecutionOptions});
    }
    words_.unknown("an address, a memory space or an option",
                   {kOptions, kExecutionOptions, kLaterExecutionOptions, vocabulary::kSpaces});
  }

  bool take_hopper_part() {
    const Operation operation = instruction_.operation;
    if (operation == Operation::ResizeRegisters && words_.take("registers")) {
      instruction_.registers = words_.number<std::uint16_t>("a count of registers");
      return true;
    }
    return (operation == Operation::WarpgroupMma && shape_.take(words_)) ||
           take_argument(words_, names_, line_.execution);
  }

  bool take_space() {
    const auto space = words_.take_from<Space>(vocabulary::kSpaces);
    space_ = space ? space : space_;
    return space.has_value();
  }

  /// One of our words, a SASS opcode, or either with a space or a vector length after a dot.
  void read_operation() {
    if (words_.take("wgmma.fence")) {
      instruction_ = decode_opcode("WARPGROUP.ARRIVE");
      has_opcode_ = true;
      return;
    }
    if (take_action(words_, line_.execution)) {
      set_operation(line_.execution.arguments->action().operation);
      return;
    }
    if (const auto operation = words_.take_from<Operation>(vocabulary::kOperations)) {
      set_operation(*operation);
      return;
    }
    const Words start = words_;
    const std::string_view typed = words_.word("an operation");
    std::vector<std::string> pieces;
    unsigned vector_length = 1;
    for (const std::string_view piece : split(typed, '.')) {
      if (const auto space = Words(piece).take_from<Space>(vocabulary::kSpaces)) {
        space_ = space;
      } else if (piece == "v2" || piece == "v4") {
        vector_length = piece == "v2" ? 2 : 4;
      } else {
        pieces.emplace_back(piece);
      }
    }
    const std::string rest = join(pieces, ".");
    if (const auto operation = Words(rest).take_from<Operation>(vocabulary::kOperations)) {
      set_operation(*operation);
    } else if (is_known_opcode(to_upper(rest))) {
      instruction_ = decode_opcode(is_known_opcode(rest) ? rest : to_upper(rest));
      has_opcode_ = true;
    } else {
      start.unknown("an operation or a SASS opcode", {vocabulary::kOperations, kActionWords});
    }
    instruction_.bytes = static_cast<std::uint8_t>(instruction_.bytes * vector_length);
  }

  void set_operation(Operation operation) {
    instruction_.operation = operation;
    instruction_.unit = Unit::Float;
    if (operation == Operation::MatrixLoad || operation == Operation::MatrixStore) {
      instruction_.space = Space::Shared;
      instruction_.bytes = 16;
    } else if (accesses_memory(operation)) {
      instruction_.space = Space::Global;
      instruction_.bytes = 4;
    } else if (operation == Operation::AsyncStore) {
      instruction_.bytes = 4;
    }
    if (words_.rest().starts_with("()")) {  // As in __syncthreads().
      words_.take_symbol('(');
      words_.take_symbol(')');
    }
  }

  /// The unit of "compute", or the number after "compute", "barrier", "setmaxnreg" or a wait.
  bool take_plain_operand() {
    if (usual_address_sets(instruction_.operation) > 0) {
      return false;
    }
    if (instruction_.operation == Operation::Compute && !has_opcode_) {
      if (const auto unit = words_.take_from<Unit>(vocabulary::kUnits)) {
        instruction_.unit = *unit;
        return true;
      }
    }
    if (!words_.at_number()) {
      return false;
    }
    if (instruction_.operation == Operation::Barrier) {
      read_option("id");
    } else if (instruction_.operation == Operation::WaitGroup ||
               instruction_.operation == Operation::WaitForMma) {
      read_option("pending");
    } else if (instruction_.operation == Operation::ResizeRegisters) {
      instruction_.registers = words_.number<std::uint16_t>("a count of registers");
    } else if (line_.execution.repeats) {
      return false;
    } else {
      line_.execution.repeats = words_.number<std::uint32_t>("a count");
    }
    return true;
  }

  /// Takes the value of one of kOptions; false for any other keyword.
  bool read_option(std::string_view option) {
    if (option == "bytes") {
      instruction_.bytes = words_.number<std::uint8_t>("a width in bytes");
    } else if (option == "dst") {
      read_operands(words_, false, names_, instruction_.destinations);
    } else if (option == "src") {
      read_operands(words_, true, names_, instruction_.sources);
    } else if (option == "cache") {
      instruction_.cache_policy =
          words_.choice<CachePolicy>("a cache policy", vocabulary::kCachePolicies);
    } else if (option == "arrive") {
      instruction_.barrier.waits = false;
    } else if (option == "id") {
      instruction_.barrier.number = words_.number<std::uint8_t>("a barrier's number");
    } else if (option == "threads") {
      instruction_.barrier.threads = words_.number<std::uint32_t>("a count of threads");
    } else if (option == "pending") {
      instruction_.pending_groups = words_.number<std::uint8_t>("a count of groups");
    } else if (option == "opcode") {
      instruction_.opcode = words_.text("an opcode");
      has_opcode_ = true;
    } else if (option == "text") {
      instruction_.text = words_.text("a disassembly");
    } else if (option == "pc") {
      instruction_.pc = words_.number<std::uint32_t>("a PC");
      line_.has_pc = true;
    } else if (option == "line") {
      instruction_.source_line = words_.number<std::uint32_t>("a source line");
    } else if (option == "file") {
      instruction_.source_file = words_.number<std::uint32_t>("a source file's number");
    } else if (option == "control") {
      instruction_.control = read_control(words_);
    } else if (option == "reads_constant") {
      instruction_.constant_address = words_.number<std::uint32_t>("a constant address");
    } else if (option == "sets") {
      sets_ = words_.number<std::uint8_t>("a count of address sets");
    }
    line_.dependent |= option == "dependent";
    line_.names_registers |= option == "dst" || option == "src" || option == "independent";
    return !option.empty();
  }

  void complete() {
    const Operation operation = instruction_.operation;
    // In "cp.async global A to shared B", the spaces only say what is so anyway.
    if (space_ && operation != Operation::AsyncCopy && !is_hopper_operation(operation)) {
      instruction_.space = *space_;
    }
    if (line_.execution.peer && instruction_.space == Space::Shared) {
      instruction_.space = Space::Cluster;
    }
    instruction_.address_sets = sets_.value_or(usual_address_sets(operation));
    if (const auto fault = instruction_fault(instruction_)) {
      throw InputError(*fault);
    }
    if (line_.dependent && line_.names_registers) {
      throw InputError("'dependent' is for a line that names no registers");
    }
    if (!has_opcode_) {
      instruction_.opcode = implied_opcode();
    }
    if (orders_grids(operation) && decode_opcode(instruction_.opcode).operation != operation) {
      throw InputError(fmt::format("that operation's opcode is {}, not {}",
                                   usual_opcode(instruction_), quote(instruction_.opcode)));
    }
  }

  std::string implied_opcode() const {
    const Operation operation = instruction_.operation;
    if (operation == Operation::WarpgroupMma) {
      return shape_.opcode();
    }
    if (const unsigned count = instruction_.registers;
        operation == Operation::ResizeRegisters && (count < 24 || count > 256 || count % 8 != 0)) {
      throw InputError("'setmaxnreg' needs a multiple of 8 from 24 to 256");
    }
    const auto& arguments = line_.execution.arguments;
    return arguments ? arguments->opcode() : usual_opcode(instruction_);
  }

  Words& words_;
  Names& names_;
  InstructionLine line_;
  Instruction& instruction_ = line_.instruction;
  std::optional<Space> space_;
  std::optional<std::uint8_t> sets_;
  ProductShape shape_;
  bool has_opcode_ = false;
};

/// One elected thread issues a copy or arrives at an mbarrier, and the whole warp waits.
void choose_lanes(ExecutionForm& execution) {
  const Action& action = execution.arguments->action();
  const bool is_copy = action.operation == Operation::BulkCopy;
  if (is_copy && std::popcount(execution.mask.value_or(1)) > 1) {
    throw InputError("one lane issues a copy; 'repeat' makes several");
  }
  const bool signals = action.operation == Operation::Mbarrier &&
                       !action.needed.has(Argument::Phase) &&
                       (execution.arguments->variables() & kLaneVariables) == 0;
  if (!execution.mask && (is_copy || signals)) {
    execution.mask = 1;
  }
}

}  // namespace

bool starts_instruction(Words words) {
  words.take_from(vocabulary::kSpaces);
  const std::string word = words.peek();
  Words head(std::string_view(word).substr(0, word.find('.')));
  return words.take_from(vocabulary::kOperations) || words.take_from(kActionWords) ||
         head.take_from(vocabulary::kOperations) || head.take_from(vocabulary::kSpaces) ||
         is_known_opcode(to_upper(word));
}

bool is_instruction_option(std::string_view word) {
  const std::initializer_list<Spellings> tables{
      kOptions,      kExecutionOptions,   kLaterExecutionOptions, kArgumentWords,
      kProductTypes, vocabulary::kSpaces, vocabulary::kUnits};
  // A wgmma looks for its "a" and "b" before anything else.
  return word.size() > 1 && std::ranges::any_of(tables, [&](Spellings table) {
           return Words(word).take_from(table).has_value();
         });
}

InstructionLine read_executed_line(Words& words, Names& names) {
  InstructionLine line = LineParser(words, names).read();
  const Operation operation = line.instruction.operation;
  if (!line.execution.arguments &&
      (operation == Operation::BulkCopy || operation == Operation::Mbarrier)) {
    throw InputError("expected an action, such as 'tma.load' or 'mbarrier.wait'");
  }
  check_addresses(line.execution, line.instruction);
  if (line.execution.arguments) {
    choose_lanes(line.execution);
  }
  return line;
}

InstructionLine read_definition_line(Words& words, Names& names) {
  InstructionLine line = LineParser(words, names).read();
  const ExecutionForm& execution = line.execution;
  if (!execution.addresses.empty() || (execution.arguments && !execution.arguments->empty()) ||
      execution.mask || execution.repeats || execution.peer || execution.condition ||
      execution.commits || line.dependent) {
    throw InputError(
        "addresses, arguments, lanes, repeats and 'dependent' do not belong in a definition");
  }
  return line;
}

}  // namespace gpusim
