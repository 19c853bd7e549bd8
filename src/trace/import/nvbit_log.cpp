#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "gpusim/error.hpp"
#include "isa/checks.hpp"
#include "trace/formats.hpp"
#include "trace/import/accel_sim_header.hpp"
#include "trace/import/nvbit_kernel.hpp"
#include "trace/import/tokens.hpp"

namespace gpusim {
namespace {

constexpr std::string_view kRecordStart = "MEMTRACE: CTX";
constexpr std::string_view kSeparator = " - ";

/// The text between " - KEY " and the next separator, or `next_key` if one is given.
std::string_view field(std::string_view record, std::string_view key, const LineReader& lines,
                       std::string_view next_key = "") {
  const std::string opening = fmt::format("{}{} ", kSeparator, key);
  const std::size_t start = record.find(opening);
  if (start == std::string_view::npos) {
    lines.fail(fmt::format("the record has no '{}': {}", key, quote(record)));
  }
  record.remove_prefix(start + opening.size());
  return record.substr(0, record.find(fmt::format("{}{}", kSeparator, next_key)));
}

std::uint32_t number_field(std::string_view record, std::string_view key, const LineReader& lines) {
  return Tokens(field(record, key, lines), lines).decimal("a number");
}

Dim3 dim3_field(std::string_view record, std::string_view key, const LineReader& lines) {
  const std::string_view text = field(record, key, lines);
  const auto value = parse_dim3(text);
  if (!value) {
    lines.fail(fmt::format("expected x,y,z after '{}', not {}", key, quote(text)));
  }
  return *value;
}

KernelInfo read_launch(std::string_view record, const LineReader& lines) {
  KernelInfo info{.name = std::string(field(record, "Kernel name", lines, "grid launch id")),
                  .grid = dim3_field(record, "grid size", lines),
                  .block = dim3_field(record, "block size", lines),
                  .registers_per_thread = number_field(record, "nregs", lines),
                  .shared_bytes = number_field(record, "shmem", lines)};
  info.stream = Tokens(field(record, "cuda stream id", lines), lines).signed_decimal("a stream");
  if (const auto fault = launch_fault(info)) {
    lines.fail(*fault);
  }
  return info;
}

/// Sorts records by launch. Threads of the host print them, and the LAUNCH lines, in any order.
class Log {
 public:
  explicit Log(const LineReader& lines) : lines_(lines), records_{lines.name()} {}

  bool has_launches() const { return !launch_lines_.empty(); }
  bool has_records() const { return !launches_.empty(); }

  void read(std::string_view text) {
    if (text.find(" - LAUNCH") != std::string_view::npos) {
      const std::uint64_t id = number_field(text, "grid launch id", lines_);
      if (!launch_lines_.try_emplace(id, read_launch(text, lines_)).second) {
        lines_.fail(fmt::format("'grid launch id {}' is repeated", id));
      }
      return;
    }
    auto& stretches = launches_[number_field(text, "grid_launch_id", lines_)].stretches;
    const std::uint64_t place = records_.spool.size();
    if (stretches.empty() || stretches.back().second != place) {
      stretches.emplace_back(place, place);
    }
    ++stretches.back().second;
    records_.spool.push_back(read_record(text));
  }

  void write(TraceWriter& trace) {
    const std::uint64_t lead = lead_of_launch_lines();
    for (auto& [id, info] : launch_lines_) {
      launches_[id - lead].info = std::move(info);
    }
    for (const auto& entry : launches_) {
      write_nvbit_kernel(entry.second, records_, trace);
    }
  }

 private:
  NvbitRecord read_record(std::string_view text) {
    NvbitRecord record{lines_.line_number(), dim3_field(text, "CTA", lines_),
                       number_field(text, "warp", lines_)};
    const std::size_t addresses_start = text.rfind(kSeparator);
    Tokens tokens(text.substr(addresses_start + kSeparator.size()), lines_);
    for (Address& address : record.addresses) {
      address = tokens.hex("one of the record's 32 addresses");
    }
    if (!tokens.empty()) {
      tokens.expected("the end of the record");
    }
    const std::string_view head = text.substr(0, addresses_start);
    record.opcode = number_of(head.substr(head.rfind(kSeparator) + kSeparator.size()));
    return record;
  }

  std::uint64_t number_of(std::string_view opcode) {
    if (const auto found = opcode_numbers_.find(opcode); found != opcode_numbers_.end()) {
      return found->second;
    }
    if (split_words(opcode).size() != 1) {
      lines_.fail("expected an opcode before the addresses, not " + quote(opcode));
    }
    records_.opcodes.emplace_back(opcode);
    return opcode_numbers_[records_.opcodes.back()] = records_.opcodes.size() - 1;
  }

  /// Ids start from 0, but in some logs those of the LAUNCH lines are one higher.
  std::uint64_t lead_of_launch_lines() const {
    const auto matches = [&](std::uint64_t lead) {
      return std::ranges::count_if(
          launches_, [&](const auto& entry) { return launch_lines_.contains(entry.first + lead); });
    };
    const bool wins_tie = launch_lines_.contains(1) && matches(1) > 0;
    return !launch_lines_.contains(0) && matches(1) + (wins_tie ? 1 : 0) > matches(0) ? 1 : 0;
  }

  const LineReader& lines_;
  NvbitRecords records_;
  std::map<std::string, std::uint64_t, std::less<>> opcode_numbers_;
  std::map<std::uint64_t, KernelInfo> launch_lines_;
  /// By the id that their records have.
  std::map<std::uint64_t, NvbitLaunch> launches_;
};

/// With TOOL_VERBOSE, "MEMTRACE: CTX 0x1, Inspecting CUfunction 0x2 name f at address 0x3".
bool is_verbose_line(std::string_view text) {
  const std::size_t context_end = text.find_first_of(", ", kRecordStart.size() + 1);
  return context_end != std::string_view::npos && text[context_end] == ',' &&
         text.find(" - grid_launch_id ") == std::string_view::npos &&
         text.find(" - LAUNCH") == std::string_view::npos;
}

}  // namespace

bool is_nvbit_log(std::string_view start) {
  return start.find(kRecordStart) != std::string_view::npos;
}

void read_nvbit_log(TextInput& input, TraceWriter& trace) {
  LineReader& lines = input.lines;
  const auto first_text = first_lines(lines.peek());
  const std::string opening = quote(first_text.empty() ? "" : first_text.front());
  Log log(lines);
  while (const auto line = lines.next()) {
    if (const std::size_t start = line->find(kRecordStart); start != std::string_view::npos) {
      if (!is_verbose_line(line->substr(start))) {
        log.read(line->substr(start));
      }
    } else if (line->find("CTX", line->find("MEMTRACE:")) != std::string_view::npos) {
      lines.fail("a record's words are not one plain space apart: " + quote(*line));
    }
  }
  if (!log.has_records() && log.has_launches()) {
    lines.fail(
        "the log has launches but no record of an access, which starts 'MEMTRACE: CTX 0x... - "
        "grid_launch_id'; if an edited tool prints a table instead, keep only its rows and name "
        "their columns with --columns");
  }
  if (!log.has_records()) {
    throw InputError(lines.name(), 1,
                     "this is not a trace in any format that gpusim reads: " + opening +
                         "; if it is a table of addresses, name its columns with --columns");
  }
  log.write(trace);
  trace.add_note({.text =
                      "An NVBit log has only memory instructions, with no registers: timing "
                      "assumes that none waits for another, and that nothing lies between them. "
                      "A shared or local address of 0 counts as a lane if it fits the pattern."});
}

}  // namespace gpusim
