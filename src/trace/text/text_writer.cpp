#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <iterator>
#include <set>

#include "base/bits.hpp"
#include "base/text.hpp"
#include "isa/opcodes.hpp"
#include "trace/formats.hpp"
#include "trace/kernel_walk.hpp"
#include "trace/text/actions.hpp"
#include "trace/text/argument_text.hpp"
#include "trace/text/map_line.hpp"
#include "trace/text/vocabulary.hpp"

namespace gpusim {
namespace {

using vocabulary::name_of;

/// What Words::text() reads back.
std::string in_quotes(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    escaped += c == '"' || c == '\\' ? "\\" : "";
    escaped += c;
  }
  return '"' + printable(escaped) + '"';
}

/// Builds a line from words, some of which are there only if they say something.
class Line {
 public:
  template <typename... Values>
  Line& add(fmt::format_string<Values...> format, Values&&... values) {
    text_ += text_.empty() ? "" : " ";
    fmt::format_to(std::back_inserter(text_), format, std::forward<Values>(values)...);
    return *this;
  }

  template <typename... Values>
  Line& add_if(bool wanted, fmt::format_string<Values...> format, Values&&... values) {
    return wanted ? add(format, std::forward<Values>(values)...) : *this;
  }

  void print(std::ostream& output) const { output << text_ << '\n'; }

 private:
  std::string text_;
};

void print_notes(const std::vector<Note>& notes, std::ostream& output) {
  for (const Note& note : notes) {
    Line()
        .add("note {} {}", name_of(vocabulary::kNoteLevels, note.level), in_quotes(note.text))
        .print(output);
  }
}

void print_event(const Event& event, std::ostream& output) {
  using enum Event::Kind;
  const Event::Kind kind = event.kind;
  const bool moves = kind == Copy || kind == Prefetch;
  const bool has_range = moves || kind == Memset || kind == Allocate;
  const bool copies_to_host = kind == Copy && event.direction == CopyDirection::DeviceToHost;
  Line()
      .add("{}", name_of(vocabulary::kEvents, kind))
      .add_if(moves, "{}", name_of(vocabulary::kDirections, event.direction))
      .add_if(has_range || kind == Free, "{:#x}", event.address)
      .add_if(has_range, "{}", event.bytes)
      .add_if(event.source != 0 || copies_to_host, "from={:#x}", event.source)
      .add_if(kind == Record || kind == Wait || kind == SynchronizeMarker, "event={}", event.marker)
      .add_if(kind == Priority, "{}", event.priority)
      .add_if(kind == OutsideRange, "{}", event.launches)
      .add_if((event.stream != 0 && kind != GraphEnd) || kind == SynchronizeStream, "stream={}",
              event.stream)
      .add_if(event.pinned, "pinned")
      .add_if(event.managed, "managed")
      .add_if(kind == Allocate && !event.name.empty(), "name={}", in_quotes(event.name))
      .print(output);
}

std::string operand_list(const std::vector<Operand>& operands, bool are_sources) {
  std::vector<std::string> names;
  for (const Operand& operand : operands) {
    const std::size_t usual_slot = are_sources ? std::min<std::size_t>(names.size(), 2) : 0;
    names.push_back(register_name(operand.first) +
                    (operand.count != 1 ? fmt::format("*{}", operand.count) : "") +
                    (operand.slot != usual_slot ? fmt::format("@{}", operand.slot) : "") +
                    (operand.reuse ? ".reuse" : ""));
  }
  return join(names, ",");
}

void print_definition(std::size_t index, const Instruction& it, std::ostream& output) {
  const ControlFields control = it.control.value_or(ControlFields{});
  Line()
      .add("define {} {}", index, name_of(vocabulary::kOperations, stored_operation(it.operation)))
      .add_if(it.space != Space::None, "{}", name_of(vocabulary::kSpaces, it.space))
      .add("opcode={} pc={:#x}", in_quotes(it.opcode), it.pc)
      .add_if(it.bytes != 0, "bytes={}", it.bytes)
      .add_if(accesses_memory(it.operation) && it.address_sets == 0, "sets=0")
      .add_if(it.cache_policy != CachePolicy::Default, "cache={}",
              name_of(vocabulary::kCachePolicies, it.cache_policy))
      .add_if(!it.destinations.empty(), "dst={}", operand_list(it.destinations, false))
      .add_if(!it.sources.empty(), "src={}", operand_list(it.sources, true))
      .add_if(it.constant_address.has_value(), "reads_constant={:#x}",
              it.constant_address.value_or(0))
      .add_if(it.control.has_value(), "control={},{:d},{},{},{}", control.stall, control.yield,
              control.write_counter, control.read_counter, control.wait_mask)
      .add_if(it.barrier.number != 0, "id={}", it.barrier.number)
      .add_if(it.barrier.threads != 0, "threads={}", it.barrier.threads)
      .add_if(!it.barrier.waits, "arrive")
      .add_if(it.pending_groups != 0, "pending={}", it.pending_groups)
      .add_if(it.registers != 0, "registers={}", it.registers)
      .add_if(it.source_file != 0, "file={}", it.source_file)
      .add_if(it.source_line != 0, "line={}", it.source_line)
      .add_if(!it.text.empty(), "text={}", in_quotes(it.text))
      .print(output);
}

void add_addresses(Line& line, const LaneAddresses& set) {
  if (set.mask == 0) {
    line.add("0");
    return;
  }
  std::vector<Address> addresses;
  Address sign_bits = 0;
  for (const unsigned lane : SetBits(set.mask)) {
    sign_bits |= addresses.emplace_back(set[lane]);
  }
  const auto stride = stride_of(set);
  if (stride && static_cast<std::int64_t>(sign_bits) >= 0) {
    line.add("{:#x} stride={}", addresses.front() - *stride * std::countr_zero(set.mask),
             static_cast<std::int64_t>(*stride));
  } else {
    line.add("[{:#x}]", fmt::join(addresses, " "));
  }
}

void add_sets(Line& line, const Execution& execution, const Instruction& instruction) {
  for (const LaneAddresses& set : execution.address_sets) {
    line.add_if(&set != execution.address_sets.data(), "{}",
                instruction.operation == Operation::AsyncStore ? "mbarrier" : "to");
    add_addresses(line, set);
    line.add_if(set.mask != (execution.mask & addressing_lanes(instruction.opcode)), "only={:08x}",
                set.mask);
  }
}

void print_access(const Execution& execution, const KernelReader& kernel, bool shows_mask,
                  std::ostream& output) {
  const Instruction& instruction = kernel.code().instructions[execution.instruction];
  Line line;
  line.add("run {}", execution.instruction);
  if (const auto action = action_text(execution, instruction.operation, kernel.tensor_maps())) {
    line.add("{}", *action);
  } else {
    add_sets(line, execution, instruction);
  }
  line.add_if(shows_mask, "mask={:08x}", execution.mask)
      .add(" # {}", printable(instruction.opcode))
      .print(output);
}

void print_executions(const KernelReader& kernel, std::ostream& output) {
  std::optional<WarpId> warp;
  for (ExecutionCursor cursor(kernel); !cursor.done();) {
    const Execution first = *cursor;
    if (warp != first.warp) {
      warp = first.warp;
      Line().add("\nblock {} warp {}", first.warp.block, first.warp.warp).print(output);
    }
    const bool shows_mask =
        first.mask != kAllLanes || kernel.info().block.volume() % kWarpSize != 0;
    if (!first.address_sets.empty()) {
      print_access(first, kernel, shows_mask, output);
      cursor.advance();
      continue;
    }
    std::uint32_t end = first.instruction;
    for (; !cursor.done() && cursor->warp == first.warp && cursor->instruction == end &&
           cursor->mask == first.mask && cursor->address_sets.empty();
         cursor.advance()) {
      ++end;
    }
    Line()
        .add("run {}{}", first.instruction,
             end - 1 > first.instruction ? fmt::format("-{}", end - 1) : "")
        .add_if(shows_mask, "mask={:08x}", first.mask)
        .print(output);
  }
}

void print_kernel(const KernelReader& kernel, bool programmatic, std::ostream& output) {
  const KernelInfo& info = kernel.info();
  Line()
      .add("\nkernel {} number={}", in_quotes(info.name), info.number)
      .add("grid={},{},{}", info.grid.x, info.grid.y, info.grid.z)
      .add("block={},{},{}", info.block.x, info.block.y, info.block.z)
      .add_if(info.cluster != Dim3{}, "cluster={},{},{}", info.cluster.x, info.cluster.y,
              info.cluster.z)
      .add("registers={} shared={}", info.registers_per_thread, info.shared_bytes)
      .add_if(info.architecture != 0, "architecture={}", info.architecture)
      .add_if(info.stream != 0, "stream={}", info.stream)
      .add_if(programmatic, "programmatic")
      .print(output);
  print_notes(info.notes, output);
  for (const std::string& file : kernel.code().source_files) {
    Line().add("source {}", in_quotes(file)).print(output);
  }
  for (std::size_t index = 0; index < kernel.tensor_maps().size(); ++index) {
    Line()
        .add("map {} {}", converted_map_name(index), map_settings_text(kernel.tensor_maps()[index]))
        .print(output);
  }
  for (std::size_t index = 0; index < kernel.code().instructions.size(); ++index) {
    print_definition(index, kernel.code().instructions[index], output);
  }
  print_executions(kernel, output);
}

void print_events(const TraceFile& trace, std::ostream& output) {
  // The streams whose next kernel is programmatic. A graph's branches are apart from the streams.
  std::set<std::pair<bool, std::uint64_t>> programmatic;
  bool in_graph = false;
  for (const Event& event : trace.events()) {
    if (event.kind == Event::Kind::Launch) {
      print_kernel(trace.open_kernel(event.kernel),
                   programmatic.erase({in_graph, event.stream}) > 0, output);
    } else if (event.kind == Event::Kind::Programmatic) {
      programmatic.emplace(in_graph, event.stream);
    } else {
      print_event(event, output);
    }
    if (event.kind == Event::Kind::GraphBegin || event.kind == Event::Kind::GraphEnd) {
      in_graph = event.kind == Event::Kind::GraphBegin;
      programmatic.erase(programmatic.lower_bound({true, 0}), programmatic.end());
    }
  }
}

}  // namespace

void write_text_trace(const TraceFile& trace, std::ostream& output) {
  std::uint32_t version = 1;
  for (const Event& event : trace.events()) {
    version = std::max(version, format_version_for(event));
  }
  for (std::size_t index = 0; index < trace.kernel_count(); ++index) {
    const KernelReader kernel = trace.open_kernel(index);
    version =
        std::max(version, format_version_for(kernel.info(), kernel.code(), kernel.tensor_maps()));
  }
  Line().add("version {}", version).print(output);
  if (const Provenance& from = trace.provenance(); from != Provenance{}) {
    Line()
        .add("recorded gpu={} driver={} tool={}", in_quotes(from.gpu), in_quotes(from.driver),
             in_quotes(from.tool))
        .print(output);
  }
  print_notes(trace.notes(), output);
  print_events(trace, output);
}

}  // namespace gpusim
