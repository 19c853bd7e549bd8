#include "gpusim/trace_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "isa/opcodes.hpp"
#include "trace/text/instruction_line.hpp"
#include "trace/text/script.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim {
namespace {

/// Calls `work`, and puts the line before the message of any InputError.
auto quoting(std::string_view line, const auto& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError(fmt::format("in {}: {}", quote(line), error.what()));
  }
}

std::vector<std::string> variables_with(std::span<const LineValue> values) {
  constexpr std::size_t kMostValues = 32;
  if (values.size() > kMostValues) {
    throw InputError(fmt::format("a line has at most {} values", kMostValues));
  }
  std::vector<std::string> variables(kVariableNames.begin(), kVariableNames.end());
  for (const LineValue& each : values) {
    if (!is_name(each.name) || std::ranges::count(variables, to_lower(each.name)) > 0) {
      throw InputError(quote(each.name) + " is not a name, or already stands for a value");
    }
    variables.push_back(to_lower(each.name));
  }
  return variables;
}

}  // namespace

class WarpBuilder::Kernel {
 public:
  Kernel(TraceWriter& trace, KernelInfo launch)
      : writer_(trace, std::move(launch), AppendOrder::WarpByWarp) {}

  KernelWriter& writer() { return writer_; }

  void finish() {
    warnings_.add_to(writer_.info());
    writer_.finish();
  }

  void add_map(std::string_view line) {
    quoting(line, [&] {
      Words words(line);
      writer_.append_tensor_map(read_map_line(words, names_.maps));
    });
  }

  void execute(WarpId warp, std::string_view line, std::span<const LineValue> values) {
    quoting(line, [&] {
      const ExecutedLine& known = executed_line(line, values);
      if (!std::ranges::equal(known.value_names, values, {}, {}, &LineValue::name)) {
        throw InputError("the values have other names, or another order, than the first time");
      }
      run_line(known.statement, warp, transformed(values, &LineValue::value), writer_, warnings_);
    });
  }

  void append(WarpId warp, std::string_view line, LaneMask lanes,
              std::initializer_list<const WarpAddresses*> addresses) {
    const Definition& definition = definition_of(line);
    const Instruction& instruction = writer_.code().instructions[definition.place];
    const unsigned wanted = instruction.address_sets;
    const bool takes_arguments = wanted > 0 && is_hopper_operation(instruction.operation);
    if (addresses.size() != wanted || takes_arguments) {
      constexpr std::array kFunctions{"run", "access", "copy"};
      throw InputError(fmt::format("{} is for {}(), not {}()", quote(line),
                                   takes_arguments ? "execute" : kFunctions.at(wanted),
                                   kFunctions.at(addresses.size())));
    }
    lanes &= first_lanes(writer_.info().block.volume() - std::uint64_t{warp.warp} * kWarpSize);
    std::array<LaneAddresses, 2> sets;
    std::ranges::transform(addresses, sets.begin(), [&](const WarpAddresses* set) {
      return LaneAddresses{.mask = lanes & definition.addressing_lanes, .offsets = set};
    });
    writer_.append(warp, definition.place, lanes, std::span(sets).first(wanted));
  }

 private:
  struct Definition {
    std::uint32_t place = 0;
    LaneMask addressing_lanes = kAllLanes;
  };

  struct ExecutedLine {
    Statement statement;
    std::vector<std::string> value_names;
  };

  Definition define(std::string_view line, InstructionLine& read) {
    Instruction& instruction = read.instruction;
    if (!read.has_pc) {
      instruction.pc =
          static_cast<std::uint32_t>(kInstructionBytes * writer_.code().instructions.size());
    }
    if (instruction.text.empty()) {
      instruction.text = line;
    }
    return {writer_.add_instruction(instruction), addressing_lanes(instruction.opcode)};
  }

  const Definition& definition_of(std::string_view line) {
    if (const auto found = definitions_.find(line); found != definitions_.end()) {
      return found->second;
    }
    InstructionLine read = quoting(line, [&] {
      Words words(line);
      return read_definition_line(words, names_);
    });
    return definitions_.emplace(line, define(line, read)).first->second;
  }

  const ExecutedLine& executed_line(std::string_view line, std::span<const LineValue> values) {
    if (const auto found = executed_lines_.find(line); found != executed_lines_.end()) {
      return found->second;
    }
    names_.variables = variables_with(values);
    Words words(line);
    InstructionLine read = read_executed_line(words, names_);
    if (read.dependent) {
      throw InputError("'dependent' is for a text trace; name the registers with 'src' and 'dst'");
    }
    const std::uint32_t place = define(line, read).place;
    ExecutedLine made{
        {.execution = std::move(read.execution), .first = place, .count = 1, .last_time = place},
        transformed(values, [](const LineValue& each) { return std::string(each.name); })};
    return executed_lines_.emplace(line, std::move(made)).first->second;
  }

  KernelWriter writer_;
  Names names_;
  HopperWarnings warnings_;
  std::map<std::string, Definition, std::less<>> definitions_;
  std::map<std::string, ExecutedLine, std::less<>> executed_lines_;
};

WarpAddresses strided_addresses(std::uint64_t base, std::int64_t stride) {
  WarpAddresses addresses = strided_offsets(static_cast<Address>(stride));
  for (Address& address : addresses) {
    address += base;
  }
  return addresses;
}

std::uint64_t WarpBuilder::first_thread() const {
  return block_ * kernel_->writer().info().block.volume() + std::uint64_t{warp_} * kWarpSize;
}

std::uint32_t WarpBuilder::rank() const {
  const KernelInfo& launch = kernel_->writer().info();
  return rank_in(launch.cluster, coordinates_in(launch.grid, block_));
}

void WarpBuilder::run(std::string_view instruction, std::uint32_t lanes) {
  kernel_->append({block_, warp_}, instruction, lanes, {});
}

void WarpBuilder::access(std::string_view instruction, const WarpAddresses& addresses,
                         std::uint32_t lanes) {
  kernel_->append({block_, warp_}, instruction, lanes, {&addresses});
}

void WarpBuilder::copy(std::string_view instruction, const WarpAddresses& global,
                       const WarpAddresses& shared, std::uint32_t lanes) {
  kernel_->append({block_, warp_}, instruction, lanes, {&global, &shared});
}

void WarpBuilder::execute(std::string_view line, std::initializer_list<LineValue> values) {
  kernel_->execute({block_, warp_}, line, values);
}

TraceBuilder::TraceBuilder() : writer_(std::make_unique<TraceWriter>()) {}

TraceBuilder::~TraceBuilder() = default;

void TraceBuilder::add_kernel(KernelInfo launch,
                              const std::function<void(WarpBuilder&)>& each_warp) {
  add_kernel(std::move(launch), {}, each_warp);
}

void TraceBuilder::add_kernel(KernelInfo launch, const std::vector<std::string>& tensor_maps,
                              const std::function<void(WarpBuilder&)>& each_warp) {
  if (launch.registers_per_thread == 0) {
    launch.registers_per_thread = kAssumedRegisters;
  }
  WarpBuilder::Kernel kernel(*writer_, launch);
  for (const std::string& map : tensor_maps) {
    kernel.add_map(map);
  }
  for (std::uint64_t block = 0; block < launch.grid.volume(); ++block) {
    for (std::uint32_t warp = 0; warp < warps_per_block(launch); ++warp) {
      WarpBuilder builder(kernel, block, warp);
      each_warp(builder);
    }
  }
  kernel.finish();
}

Trace TraceBuilder::finish() {
  return Trace(std::exchange(writer_, std::make_unique<TraceWriter>())->finish("built in code"));
}

}  // namespace gpusim
