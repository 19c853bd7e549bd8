#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "trace/import/access_grouper.hpp"
#include "trace/import/bare_fields.hpp"
#include "trace/text/vocabulary.hpp"
#include "trace/text/words.hpp"

// A table of accesses whose first line names its columns.
namespace gpusim {
namespace {

enum class Column : std::uint8_t {
  Address,
  Operation,
  IsWrite,
  Bytes,
  Space,
  Pc,
  Block,
  Warp,
  Thread,
  Lane,
  Kernel,
  Stride,
  Mask,
};
constexpr auto kColumns = std::to_array<std::string_view>({
    "address addr vaddr paddr memaddr memoryaddress virtualaddress base",
    "op operation type kind rw readwrite access accesstype cmd command mode",
    "iswrite write isstore store",
    "bytes size width accesssize sizebytes",
    "space memoryspace memspace",
    "pc ip",
    "block blockid blockidx cta ctaid",
    "warp warpid",
    "thread threadid threadidx tid",
    "lane laneid",
    "kernel kernelname kernelid",
    "stride",
    "mask activemask",
});
constexpr std::uint64_t kMostBlocks = 0x7fffffff;
constexpr std::uint64_t kMostWarpsInBlock = 32;
constexpr std::size_t kMostTitleLines = 5;

/// None if a quote is left open.
std::vector<std::string> split_cells(std::string_view line, char separator) {
  if (separator == ' ') {
    const auto words = split_words(line);
    return {words.begin(), words.end()};
  }
  return split_record(line, separator).value_or(std::vector<std::string>());
}

/// Where a table's columns are.
struct Heading {
  explicit Heading(std::string_view line) {
    const std::size_t first_separator = line.find_first_of(",;\t");
    separator = first_separator == std::string_view::npos ? ' ' : line[first_separator];
    for (const std::string& cell : split_cells(line, separator)) {
      std::string name = to_lower(cell);
      std::erase_if(name, [](char c) { return c < 'a' || c > 'z'; });
      const auto column = Words(name).take_from(kColumns);
      has_numbers = has_numbers || Words(cell).at_number() || cell.find('=') != std::string::npos;
      if (column && !places[*column]) {
        places[*column] = width;
      } else if (!cell.empty()) {
        unused.push_back(quote(cell));
      }
      ++width;
    }
  }

  char separator = ',';
  std::size_t width = 0;
  std::array<std::optional<std::size_t>, kColumns.size()> places;
  std::vector<std::string> unused;
  bool has_numbers = false;
};

class Row {
 public:
  Row(std::string_view line, const Heading& heading)
      : heading_(heading), cells_(split_cells(line, heading.separator)) {}

  bool is_blank() const {
    return !cells_.empty() && std::ranges::all_of(cells_, &std::string::empty);
  }
  bool is_whole() const { return cells_.size() == heading_.width; }

  std::optional<std::string_view> operator[](Column column) const {
    const auto place = heading_.places[static_cast<std::size_t>(column)];
    if (!place || *place >= cells_.size()) {
      return std::nullopt;
    }
    return plain_cell(cells_[*place]);
  }

  AccessKind kind() const {
    AccessKind kind;
    if (const auto word = (*this)[Column::Operation]) {
      const auto operation = parse_operation(*word);
      if (!operation) {
        throw InputError("expected R, W, load, store or atomic, not " + quote(*word));
      }
      kind.operation = *operation;
    } else if (const auto flag = (*this)[Column::IsWrite]) {
      const std::string lower = to_lower(*flag);
      const bool writes =
          lower != "false" && (lower == "true" || parse_number(lower, 1, "a flag") == 1);
      kind.operation = writes ? Operation::Store : Operation::Load;
    }
    if (const auto word = (*this)[Column::Space]) {
      kind.space = Words(*word).choice<Space>("a memory space", vocabulary::kSpaces);
    }
    if (const auto word = (*this)[Column::Bytes]) {
      kind.bytes = static_cast<std::uint8_t>(parse_number(*word, 255, "a width"));
    }
    if (const auto word = (*this)[Column::Pc]) {
      kind.pc = static_cast<std::uint32_t>(AddressSpelling{is_plainly_hex(*word)}.parse(*word));
    }
    return kind;
  }

  /// With a block, a warp or a thread is numbered within it; without, through the grid.
  void place(BareAccess& access) const {
    const auto block = (*this)[Column::Block];
    const std::uint64_t warps = block ? kMostWarpsInBlock : kMostBlocks;
    std::optional<std::uint64_t> warp;
    if (const auto word = (*this)[Column::Thread]) {
      const std::uint64_t thread = parse_number(*word, warps * kWarpSize - 1, "a thread");
      warp = thread / kWarpSize;
      access.lane = thread % kWarpSize;
    }
    if (const auto word = (*this)[Column::Warp]) {
      warp = parse_number(*word, warps - 1, "a warp");
    }
    if (const auto word = (*this)[Column::Lane]) {
      access.lane = parse_number(*word, kWarpSize - 1, "a lane");
    }
    if (block) {
      access.warp = {parse_number(*block, kMostBlocks - 1, "a block"),
                     static_cast<std::uint32_t>(warp.value_or(0))};
    } else if (warp) {
      access.warp = {*warp / AccessGrouper::kWarpsPerBlock,
                     static_cast<std::uint32_t>(*warp % AccessGrouper::kWarpsPerBlock)};
    }
  }

 private:
  const Heading& heading_;
  std::vector<std::string> cells_;
};

void add_row(const Row& row, const AddressSpelling& spelling, AccessGrouper& grouper) {
  BareAccess access{.kind = row.kind(),
                    .address = spelling.parse(row[Column::Address].value_or(""))};
  row.place(access);
  const auto stride_cell = row[Column::Stride];
  const auto mask_cell = row[Column::Mask];
  if (!stride_cell && !mask_cell) {
    grouper.add(access);
    return;
  }
  const auto stride = parse_signed(stride_cell.value_or(""));
  const auto mask = parse_hex(mask_cell.value_or("0"));
  if (!stride || !mask || *mask > kAllLanes) {
    throw InputError(
        fmt::format("expected a whole warp's stride and hexadecimal mask, not {} and {}",
                    quote(stride_cell.value_or("")), quote(mask_cell.value_or(""))));
  }
  grouper.add_strided(access, static_cast<Address>(*stride),
                      mask_cell ? std::optional(static_cast<LaneMask>(*mask)) : std::nullopt);
}

/// The place of the line that names the columns. A title may come first.
std::optional<std::size_t> find_heading(const std::vector<std::string_view>& lines) {
  for (std::size_t place = 0; place < lines.size() && place <= kMostTitleLines; ++place) {
    const Heading heading(lines[place]);
    const bool is_sentence = heading.separator == ' ' && heading.unused.size() * 2 >= heading.width;
    const bool starts_kernel = lines[place].starts_with("kernel ") &&
                               (heading.separator == ' ' ||
                                heading.places[static_cast<std::size_t>(Column::Kernel)] != 0U);
    if (heading.places[static_cast<std::size_t>(Column::Address)] && !heading.has_numbers &&
        !is_sentence && !starts_kernel) {
      return place;
    }
    if (is_digit(lines[place].front()) || is_text_trace(lines[place])) {
      break;
    }
  }
  return std::nullopt;
}

}  // namespace

bool is_address_table(std::string_view start) {
  return find_heading(first_lines(start)).has_value();
}

void read_address_table(TextInput& input, TraceWriter& trace) {
  const auto sample = first_lines(input.lines.peek());
  const std::size_t title_lines = find_heading(sample).value_or(0);
  const Heading heading(sample.at(title_lines));
  if (title_lines > 0) {
    trace.add_note({.text = fmt::format("The table's title was skipped: {}.", quote(sample[0]))});
  }
  const AddressSpelling spelling{std::ranges::any_of(sample, [&](std::string_view line) {
    return is_plainly_hex(Row(line, heading)[Column::Address].value_or(""));
  })};
  spelling.note_in(trace);
  if (!heading.unused.empty()) {
    trace.add_note(
        {.text = fmt::format("These columns were not used: {}.", join(heading.unused, ", "))});
  }
  std::size_t lines_read = 0;
  std::string kernel;
  std::optional<AccessGrouper> grouper;
  for_each_line(input.lines, [&](std::string_view line) {
    const Row row(line, heading);
    if (lines_read++ <= title_lines || row.is_blank()) {
      return;
    }
    if (!row.is_whole()) {
      throw InputError(
          fmt::format("expected {}, not {}", count_of(heading.width, "cell"), quote(line)));
    }
    if (const std::string_view name = row[Column::Kernel].value_or("addresses");
        !grouper || name != kernel) {
      if (grouper) {
        grouper->finish();
      }
      kernel = name;
      grouper.emplace(trace, kernel, input.options);
    }
    add_row(row, spelling, *grouper);
  });
  if (grouper) {
    grouper->finish();
  }
}

}  // namespace gpusim
