#include "trace/import/table_rows.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "isa/opcodes.hpp"
#include "trace/text/vocabulary.hpp"
#include "trace/text/words.hpp"

namespace gpusim {
namespace {

constexpr std::uint64_t kMostRowBytes = 4096;
constexpr std::uint64_t kMostGridHeight = 65535;
constexpr std::size_t kMostKnownOperations = 1024;

/// A tool built on NVBit may log the opcode, such as "LDG.E.64".
std::optional<AccessKind> parse_opcode(std::string_view word) {
  const Instruction instruction = decode_opcode(word);
  if (!instruction.opcode_known || instruction.operation < Operation::Load ||
      instruction.operation > Operation::Reduction) {
    return std::nullopt;
  }
  return AccessKind{instruction.operation, instruction.space, instruction.bytes};
}

}  // namespace

TableRows::TableRows(TableLayout layout, std::span<const std::string_view> sample)
    : layout_(std::move(layout)) {
  if (Base& base = layout_[Column::MainAddress]->base; base == Base::Unstated) {
    first_addresses_ = sample_of(Column::MainAddress, sample);
    append_range(first_addresses_, sample_of(Column::WriteAddress, sample));
    base = likely_base(first_addresses_);
  }
  if (auto& written = layout_[Column::WriteAddress]; written && written->base == Base::Unstated) {
    written->base = layout_[Column::MainAddress]->base;
  }
  if (auto& pc = layout_[Column::Pc]; pc && pc->base == Base::Unstated) {
    // A PC only tells instructions apart, so one that is further down must not be refused.
    pc->base = likely_base(sample_of(Column::Pc, sample)) == Base::Hex ? Base::Hex : pc->base;
  }
}

std::optional<BareRow> TableRows::read(std::string_view line) {
  cells_ = layout_.cells_of(line);
  if (line.find_first_not_of(",;\t\" ") == std::string_view::npos &&
      std::ranges::all_of(cells_, &std::string::empty)) {
    return std::nullopt;
  }
  if (!layout_.allows(cells_.size())) {
    throw InputError(
        fmt::format("expected {}, not {}", count_of(layout_.width, "cell"), quote(line)));
  }
  BareRow row{.kind = kind(), .address = address(Column::MainAddress), .place = place()};
  row.bytes = number(Column::Bytes, kMostRowBytes, "a width");
  if (!cell(Column::WriteAddress).value_or("").empty()) {
    row.written = address(Column::WriteAddress);
  }
  if (layout_[Column::Stride] || layout_[Column::Mask]) {
    read_stride(row);
  }
  return row;
}

bool TableRows::can_read(std::string_view line) {
  try {
    read(line);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

void TableRows::add_notes(TraceWriter& trace) const {
  TableLayout unsettled = layout_;
  if (auto& written = unsettled[Column::WriteAddress]) {
    written->base = Base::Unstated;
  }
  note_base(first_addresses_, unsettled.as_option(), trace);
}

std::vector<std::string> TableRows::sample_of(Column column,
                                              std::span<const std::string_view> sample) {
  std::vector<std::string> words;
  for (const std::string_view line : sample.first(layout_[column] ? sample.size() : 0)) {
    cells_ = layout_.cells_of(line);
    if (const auto word = cell(column); word && !word->empty()) {
      words.emplace_back(*word);
    }
  }
  return words;
}

std::optional<std::string_view> TableRows::cell(Column column) const {
  const auto& format = layout_[column];
  if (!format || format->place >= cells_.size()) {
    return std::nullopt;
  }
  return plain_cell(cells_[format->place]);
}

std::optional<std::uint64_t> TableRows::number(Column column, std::uint64_t most,
                                               std::string_view what) const {
  const auto word = cell(column);
  return word ? std::optional(parse_number(*word, layout_[column]->base, most, what))
              : std::nullopt;
}

Address TableRows::address(Column column) const {
  const std::string_view word = cell(column).value_or("");
  const Base base = layout_[column]->base;
  if (base == Base::Hex || parse_unsigned(word) || !parse_hex(word)) {
    return parse_address(word, base);
  }
  if (base == Base::Unstated) {
    return parse_address(word, Base::Hex);
  }
  throw InputError(
      fmt::format("expected a decimal or 0x address, not {}; for hexadecimal, give --columns {}",
                  quote(word), replace_all(layout_.as_option(), "@", ":hex")));
}

AccessKind TableRows::operation() {
  const std::string_view word = *cell(Column::Operation);
  if (const auto known = known_operations_.find(word); known != known_operations_.end()) {
    return known->second;
  }
  const auto whole = parse_whole_number(word);
  const auto code = layout_.operation_codes.find(whole ? std::to_string(*whole) : to_lower(word));
  auto meaning = parse_operation(code != layout_.operation_codes.end() ? code->second : word);
  meaning = meaning ? meaning : parse_opcode(word);
  if (!meaning) {
    throw InputError(
        fmt::format("expected R, W, load, store or atomic, not {}; --columns can give a file's own "
                    "codes, as in op:0=R:1=W",
                    quote(word)));
  }
  if (known_operations_.size() < kMostKnownOperations) {
    known_operations_.emplace(word, *meaning);
  }
  return *meaning;
}

AccessKind TableRows::kind() {
  AccessKind kind;
  if (layout_[Column::Operation]) {
    kind = operation();
  } else if (const auto flag = cell(Column::IsWrite)) {
    const std::string lower = to_lower(*flag);
    const bool writes =
        lower != "false" && (lower == "true" || number(Column::IsWrite, 1, "a flag") == 1U);
    kind.operation = writes ? Operation::Store : Operation::Load;
  }
  if (const auto word = cell(Column::Space)) {
    kind.space = Words(*word).choice<Space>("a memory space", vocabulary::kSpaces);
  }
  if (layout_[Column::Pc]) {
    kind.pc = static_cast<std::uint32_t>(address(Column::Pc));
  }
  return kind;
}

/// With a block, a warp or a thread is numbered within it; without, through the grid.
BareRow::Place TableRows::place() const {
  constexpr std::uint64_t kMostThreads = kMostBareWarpsInBlock * kWarpSize;
  const auto has_any = [&](std::initializer_list<Column> columns) {
    return std::ranges::any_of(columns, [&](Column each) { return layout_[each].has_value(); });
  };
  BareRow::Place place;
  const bool has_thread = has_any({Column::Thread, Column::ThreadY, Column::ThreadZ});
  const bool by_global_id =
      layout_[Column::GlobalThread] && !has_thread && !has_any({Column::Warp, Column::Lane});
  if (has_any({Column::Block, Column::BlockY, Column::BlockZ}) && !by_global_id) {
    place.block = {number(Column::Block, kMostBareBlocks - 1, "a block").value_or(0),
                   number(Column::BlockY, kMostGridHeight - 1, "a block's y").value_or(0),
                   number(Column::BlockZ, kMostGridHeight - 1, "a block's z").value_or(0)};
  }
  const std::uint64_t warps = place.block ? kMostBareWarpsInBlock : kMostBareBlocks;
  if (has_thread || by_global_id) {
    const Column x = by_global_id ? Column::GlobalThread : Column::Thread;
    place.thread = {number(x, warps * kWarpSize - 1, "a thread").value_or(0),
                    number(Column::ThreadY, kMostThreads - 1, "a thread's y").value_or(0),
                    number(Column::ThreadZ, kMostThreads - 1, "a thread's z").value_or(0)};
    place.block_size = {number(Column::BlockWidth, kMostThreads, "a block's width").value_or(0),
                        number(Column::BlockHeight, kMostThreads, "a block's height").value_or(0)};
  }
  place.warp = number(Column::Warp, warps - 1, "a warp");
  place.lane = number(Column::Lane, kWarpSize - 1, "a lane");
  return place;
}

void TableRows::read_stride(BareRow& row) const {
  const std::string_view stride_cell = cell(Column::Stride).value_or("");
  const bool negative = stride_cell.starts_with('-');
  const auto stride =
      layout_[Column::Stride]
          ? parse_whole_number(stride_cell.substr(negative || stride_cell.starts_with('+') ? 1 : 0),
                               layout_[Column::Stride]->base)
          : std::nullopt;
  const auto mask_cell = cell(Column::Mask);
  const bool mask_is_decimal = mask_cell && layout_[Column::Mask]->base == Base::Decimal;
  const auto mask =
      parse_whole_number(mask_cell.value_or("0"), mask_is_decimal ? Base::Decimal : Base::Hex);
  if (!stride || !mask || *mask > kAllLanes) {
    throw InputError(
        fmt::format("expected a whole warp's stride and hexadecimal mask, not {} and {}",
                    quote(stride_cell), quote(mask_cell.value_or(""))));
  }
  row.stride = negative ? 0 - *stride : *stride;
  row.mask = mask_cell ? std::optional(static_cast<LaneMask>(*mask)) : std::nullopt;
}

}  // namespace gpusim
