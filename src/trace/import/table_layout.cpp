#include "trace/import/table_layout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/suggest.hpp"
#include "base/text.hpp"

namespace gpusim {
namespace {

/// Only their letters count. The first of each is the one in the manual.
constexpr auto kColumnNames = std::to_array<std::string_view>({
    "address addr vaddr paddr memaddr memoryaddress virtualaddress base readaddress readaddr",
    "write_address writeaddress writeaddr writeback",
    "op operation type kind rw readwrite access accesstype cmd command mode",
    "is_write iswrite write isstore store",
    "bytes size width accesssize sizebytes",
    "space memoryspace memspace",
    "pc ip",
    "block blockid blockidx cta ctaid bid blockidxx blockx ctaidx ctax bx",
    "blockIdx.y blockidxy blockidy blocky ctaidy ctay by",
    "blockIdx.z blockidxz blockidz blockz ctaidz ctaz bz",
    "thread threadid threadidx tid threadidxx threadx tidx tx",
    "threadIdx.y threadidxy threadidy thready tidy ty",
    "threadIdx.z threadidxz threadidz threadz tidz tz",
    "blockDim.x blockdimx ntidx",
    "blockDim.y blockdimy ntidy",
    "gid globalid globalthread globalthreadid globaltid gtid",
    "warp warpid warpidx",
    "lane laneid laneidx",
    "kernel kernelname kernelid",
    "stride",
    "mask activemask",
});
static_assert(kColumnNames.size() == std::tuple_size_v<decltype(TableLayout::formats)>);

std::string letters_of(std::string_view name) {
  std::string letters = to_lower(name);
  std::erase_if(letters, [](char c) { return c < 'a' || c > 'z'; });
  return letters;
}

std::optional<Column> column_named(std::string_view letters) {
  const auto* const found = std::ranges::find_if(
      kColumnNames, [&](std::string_view names) { return contains_word(names, letters); });
  return found == kColumnNames.end()
             ? std::nullopt
             : std::optional(static_cast<Column>(found - kColumnNames.begin()));
}

std::string usual_name(std::string_view names) {
  return std::string(names.substr(0, names.find(' ')));
}

Base base_named(std::string_view word) {
  if (contains_word("hex hexadecimal 16 x", word)) {
    return Base::Hex;
  }
  return contains_word("dec decimal 10 d", word) ? Base::Decimal : Base::Unstated;
}

/// Takes the base from the end of a heading such as "address (hex)".
Base take_base(std::string& letters) {
  for (const std::string_view word : {"hex", "hexadecimal", "dec", "decimal"}) {
    if (letters.ends_with(word)) {
      letters.resize(letters.size() - word.size());
      return base_named(word);
    }
  }
  return Base::Unstated;
}

/// Takes what follows a colon: a base, or for the operation "CODE=MEANING".
void qualify(TableLayout& layout, Column column, std::string_view qualifier) {
  const std::string word = to_lower(qualifier);
  const std::vector<std::string_view> sides = split(word, '=');
  if (column != Column::Operation) {
    layout[column]->base = base_named(word);
    if (layout[column]->base == Base::Unstated) {
      throw InputError("--columns: a base is 'hex' or 'dec', not " + quote(qualifier));
    }
  } else if (sides.size() == 2 && parse_operation(sides[1])) {
    layout.operation_codes[std::string(sides[0])] = sides[1];
  } else {
    throw InputError("--columns: an operation's code is given as in 'op:0=R:1=W', not " +
                     quote(qualifier));
  }
}

void add_column(TableLayout& layout, std::string_view item) {
  const std::vector<std::string_view> parts = split(item, ':');
  const std::size_t place = layout.width++;
  if (contains_word("_ - skip cycle time", to_lower(parts[0]))) {
    return;
  }
  const auto column = column_named(letters_of(parts[0]));
  if (!column) {
    std::vector<std::string> names;
    std::ranges::transform(kColumnNames, std::back_inserter(names), usual_name);
    throw InputError(fmt::format("--columns: {} is not a column{}; they are {}, and _ to skip one",
                                 quote(parts[0]), did_you_mean(parts[0].substr(0, 200), names),
                                 join(names, ", ")));
  }
  if (layout[*column]) {
    throw InputError(fmt::format("--columns names {} twice", quote(parts[0])));
  }
  layout[*column] = {place};
  for (const std::string_view qualifier : std::span(parts).subspan(1)) {
    qualify(layout, *column, qualifier);
  }
}

}  // namespace

TableLayout TableLayout::of_heading(std::string_view line) {
  TableLayout layout{.separator = separator_of(line)};
  for (const std::string& cell : layout.cells_of(line)) {
    std::string letters = letters_of(cell);
    const Base base = take_base(letters);
    if (const auto column = column_named(letters); column && !layout[*column]) {
      layout[*column] = {layout.width, base};
    } else if (!cell.empty()) {
      layout.unused.push_back(quote(cell));
    }
    ++layout.width;
  }
  return layout;
}

TableLayout TableLayout::of_option(std::string_view columns) {
  TableLayout layout;
  std::vector<std::string_view> items =
      columns.find(',') == std::string_view::npos ? split_words(columns) : split(columns, ',');
  if (!items.empty() && items.back() == "...") {
    layout.has_more_cells = true;
    items.pop_back();
  }
  for (const std::string_view item : items) {
    add_column(layout, item);
  }
  if (!layout[Column::MainAddress]) {
    throw InputError("--columns must name an address, as in op,address:hex; " + quote(columns) +
                     " does not");
  }
  return layout;
}

std::vector<std::string> TableLayout::cells_of(std::string_view line) const {
  if (separator != ' ' && separator != kAnySeparator) {
    return split_record(line, separator).value_or(std::vector<std::string>());
  }
  std::string spaced(line);
  if (separator == kAnySeparator) {
    const auto separates = [](char c) {
      return c == ',' || c == ';' || c == ':' || c == '|' || c == '=';
    };
    std::ranges::replace_if(spaced, separates, ' ');
  }
  const std::vector<std::string_view> words = split_words(spaced);
  return {words.begin(), words.end()};
}

bool TableLayout::allows(std::size_t cells) const {
  // Ramulator's lines end with a write-back only if there is one.
  const auto& written = (*this)[Column::WriteAddress];
  const std::size_t least = width - (written && written->place + 1 == width ? 1 : 0);
  return cells >= least && (cells <= width || has_more_cells);
}

std::string TableLayout::as_option() const {
  std::vector<std::string> items(width, "_");
  for (std::size_t column = 0; column < formats.size(); ++column) {
    if (const auto& format = formats[column]) {
      items[format->place] = usual_name(kColumnNames[column]);
      const bool is_address = static_cast<Column>(column) == Column::MainAddress;
      items[format->place] += is_address ? "@" : "";
      items[format->place] += !is_address && format->base == Base::Hex ? ":hex" : "";
    }
  }
  for (const auto& [code, meaning] : operation_codes) {
    items[(*this)[Column::Operation]->place] += fmt::format(":{}={}", printable(code), meaning);
  }
  return join(items, ",") + (has_more_cells ? ",..." : "");
}

char separator_of(std::string_view line) {
  const std::size_t first = line.find_first_of(",;\t");
  return first == std::string_view::npos ? ' ' : line[first];
}

}  // namespace gpusim
