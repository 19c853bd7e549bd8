#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <unordered_map>

#include "gpusim/error.hpp"
#include "isa/checks.hpp"
#include "isa/opcodes.hpp"
#include "trace/formats.hpp"
#include "trace/import/accel_sim_header.hpp"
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

/// An inactive lane shows address 0, which in shared and local memory is also a real offset. There
/// a 0 counts if all lanes have it, or if it continues the stride of the others.
LaneMask active_lanes(const LaneArray& addresses, bool zero_is_valid) {
  LaneMask mask = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    mask |= addresses[lane] != 0 ? 1U << lane : 0;
  }
  if (!zero_is_valid || mask == kAllLanes) {
    return mask;
  }
  if (mask == 0) {
    return kAllLanes;
  }
  // Most patterns start at lane 0, so leading zeros count too unless a stride rules them out.
  const int first = std::countr_zero(mask);
  const auto stride = stride_of({.mask = mask, .offsets = &addresses});
  if (!stride) {
    return mask | first_lanes(first);
  }
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    mask |= addresses[first] + (lane - Address(first)) * *stride == 0 ? 1U << lane : 0;
  }
  return mask;
}

/// The records of one launch.
class LoggedKernel {
 public:
  LoggedKernel(TraceWriter& trace, const std::optional<KernelInfo>& launch, const LineReader& lines)
      : kernel_(trace, launch.value_or(assumed_launch())),
        has_launch_(launch.has_value()),
        lines_(lines) {}

  void read(std::string_view record) {
    const WarpId warp = warp_of(record);
    const std::size_t addresses_start = record.rfind(kSeparator);
    const std::string_view head = record.substr(0, addresses_start);
    Tokens tokens(record.substr(addresses_start + kSeparator.size()), lines_);
    LaneArray addresses{};
    for (Address& address : addresses) {
      address = tokens.hex("one of the record's 32 addresses");
    }
    if (!tokens.empty()) {
      tokens.expected("the end of the record");
    }
    append(warp, instruction_for(head.substr(head.rfind(kSeparator) + kSeparator.size())),
           addresses);
  }

  void finish() {
    if (!copy_destinations_.empty()) {
      lines_.fail("the log is cut off between the two records of an LDGSTS");
    }
    if (!has_launch_) {
      kernel_.info().notes.push_back(
          {.text = "The log has no LAUNCH line: the grid and the block are as large as the records "
                   "need, with 32 registers a thread and no shared memory."});
    } else if (slots_.size() < kernel_.info().grid.volume()) {
      kernel_.info().notes.push_back(
          {Note::Level::Warning, fmt::format("The log has records from only {} of the grid's {}.",
                                             with_thousands(slots_.size()),
                                             count_of(kernel_.info().grid.volume(), "block"))});
    }
    kernel_.finish();
  }

 private:
  /// A record names a warp's slot on its SM. A block's slots are numbered as they first appear.
  WarpId warp_of(std::string_view record) {
    KernelInfo& info = kernel_.info();
    const Dim3 place = dim3_field(record, "CTA", lines_);
    const std::uint64_t block =
        has_launch_
            ? block_index(place, info.grid, lines_)
            : blocks_.try_emplace({place.x, place.y, place.z}, blocks_.size()).first->second;
    std::vector<std::uint32_t>& slots = slots_[block];
    const std::uint32_t slot = number_field(record, "warp", lines_);
    const auto warp = static_cast<std::uint32_t>(std::ranges::find(slots, slot) - slots.begin());
    if (warp == slots.size()) {
      slots.push_back(slot);
    }
    if (!has_launch_) {
      info.grid.x = static_cast<std::uint32_t>(blocks_.size());
      info.block.x = std::clamp((warp + 1) * kWarpSize, info.block.x, 32 * kWarpSize);
    }
    if (warp >= warps_per_block(info)) {
      lines_.fail(fmt::format("'warp {}' is one more than the {} of its block", slot,
                              count_of(warps_per_block(info), "warp")));
    }
    return {block, warp};
  }

  std::uint32_t instruction_for(std::string_view opcode) {
    if (const auto found = instructions_.find(opcode); found != instructions_.end()) {
      return found->second;
    }
    if (split_words(opcode).size() != 1) {
      lines_.fail("expected an opcode before the addresses, not " + quote(opcode));
    }
    Instruction instruction = decode_opcode(opcode);
    instruction.pc = static_cast<std::uint32_t>(instructions_.size() * kInstructionBytes);
    if (!instruction.opcode_known) {
      instruction.operation = Operation::Load;
      instruction.space = Space::Global;
      instruction.bytes = 4;
    }
    if (accesses_memory(instruction.operation)) {
      instruction.address_sets = std::max<std::uint8_t>(instruction.address_sets, 1);
    }
    return instructions_[std::string(opcode)] = kernel_.add_instruction(std::move(instruction));
  }

  void append(WarpId warp, std::uint32_t index, const LaneArray& addresses) {
    const Instruction& instruction = kernel_.code().instructions[index];
    const LaneMask live = has_launch_
                              ? first_lanes(kernel_.info().block.volume() - warp.warp * kWarpSize)
                              : kAllLanes;
    const bool is_offset =
        instruction.space != Space::Global && instruction.space != Space::Texture;
    const LaneMask mask = active_lanes(addresses, is_offset) & (is_offset ? live : kAllLanes);
    std::array<LaneAddresses, 2> sets{{{.mask = mask, .offsets = &addresses}}};
    if (instruction.address_sets < 2) {
      sets[0].mask &= instruction.operation == Operation::MatrixLoad
                          ? addressing_lanes(instruction.opcode)
                          : kAllLanes;
      kernel_.append(warp, index, mask, std::span(sets).first(instruction.address_sets));
      return;
    }
    // An asynchronous copy has two records: the shared destination, then the global source.
    const auto [held, is_first] = copy_destinations_.try_emplace(warp, addresses);
    if (!is_first) {
      sets[1] = {.mask = mask | (active_lanes(held->second, true) & live),
                 .offsets = &held->second};
      kernel_.append(warp, index, sets[1].mask, sets);
      copy_destinations_.erase(held);
    }
  }

  KernelWriter kernel_;
  bool has_launch_;
  const LineReader& lines_;
  std::map<std::array<std::uint32_t, 3>, std::uint64_t> blocks_;
  std::unordered_map<std::uint64_t, std::vector<std::uint32_t>> slots_;
  std::map<std::string, std::uint32_t, std::less<>> instructions_;
  std::map<WarpId, LaneArray> copy_destinations_;
};

/// Pairs records with their LAUNCH lines, which another thread prints, sometimes early.
class Log {
 public:
  Log(const LineReader& lines, TraceWriter& trace) : lines_(lines), trace_(trace) {}

  void read(std::string_view record) {
    if (record.find(" - LAUNCH") != std::string_view::npos) {
      const std::uint64_t id = number_field(record, "grid launch id", lines_);
      if (!launches_.try_emplace(id, read_launch(record, lines_)).second) {
        lines_.fail(fmt::format("'grid launch id {}' is repeated", id));
      }
      return;
    }
    const std::uint64_t id = number_field(record, "grid_launch_id", lines_);
    if (!kernel_ || id != id_) {
      start_kernel(id);
    }
    kernel_->read(record);
  }

  /// Ends the open kernel, and writes the launches before `id` that had no record.
  void finish_before(std::uint64_t id) {
    if (kernel_) {
      kernel_->finish();
      kernel_.reset();
    }
    while (!launches_.empty() && launches_.begin()->first < id) {
      LoggedKernel(trace_, launches_.extract(launches_.begin()).mapped(), lines_).finish();
    }
  }

 private:
  void start_kernel(std::uint64_t id) {
    if (kernel_ && id < id_) {
      lines_.fail(
          fmt::format("a record with 'grid_launch_id {}' follows those of launch {}", id, id_));
    }
    // Ids start from 0, but in some logs those of the LAUNCH lines are one higher.
    if (!kernel_ && !launches_.empty() && !launches_.contains(0) && launches_.contains(id + 1)) {
      launch_lead_ = 1;
    }
    finish_before(id + launch_lead_);
    const auto launch = launches_.extract(id + launch_lead_);
    kernel_.emplace(trace_, launch ? std::optional(launch.mapped()) : std::nullopt, lines_);
    id_ = id;
  }

  const LineReader& lines_;
  TraceWriter& trace_;
  std::map<std::uint64_t, KernelInfo> launches_;
  std::uint64_t launch_lead_ = 0;
  std::uint64_t id_ = 0;
  std::optional<LoggedKernel> kernel_;
};

}  // namespace

bool is_nvbit_log(std::string_view start) {
  return start.find(kRecordStart) != std::string_view::npos;
}

void read_nvbit_log(TextInput& input, TraceWriter& trace) {
  LineReader& lines = input.lines;
  const auto first_text = first_lines(lines.peek());
  const std::string opening = quote(first_text.empty() ? "" : first_text.front());
  Log log(lines, trace);
  bool has_records = false;
  while (const auto line = lines.next()) {
    if (const std::size_t start = line->find(kRecordStart); start != std::string_view::npos) {
      log.read(line->substr(start));
      has_records = true;
    } else if (line->find("CTX", line->find("MEMTRACE:")) != std::string_view::npos) {
      lines.fail("a record's words are not one plain space apart: " + quote(*line));
    }
  }
  if (!has_records) {
    throw InputError(lines.name(), 1,
                     "this is not a trace in any format that gpusim reads: " + opening);
  }
  log.finish_before(~std::uint64_t{0});
  trace.add_note({.text =
                      "An NVBit log has only memory instructions, with no registers: timing "
                      "assumes that none waits for another, and that nothing lies between them. "
                      "A shared or local address of 0 counts as a lane if it fits the pattern."});
}

}  // namespace gpusim
