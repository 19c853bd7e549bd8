#include "trace/import/table_dialects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/text.hpp"
#include "isa/checks.hpp"

namespace gpusim {
namespace {

using Rows = std::span<const std::string_view>;

/// " L 04a0c100,4"
bool is_lackey_row(std::string_view row) {
  const std::vector<std::string_view> words = split_words(row);
  if (words.size() != 2 || !contains_word("I L S M", words[0])) {
    return false;
  }
  const std::vector<std::string_view> parts = split(words[1], ',');
  return parts.size() == 2 && parse_hex(parts[0]) && parse_unsigned(parts[1]);
}

/// A damaged row must not make the others decimal, but a list may mix its spellings.
bool is_lackey(Rows rows) {
  const auto is_other_access = [](std::string_view row) {
    const std::vector<std::string_view> words = split_words(row);
    return words.size() > 1 && parse_operation(words[0]) && !contains_word("I L S M", words[0]);
  };
  return is_lackey_row(rows.front()) && std::ranges::none_of(rows, is_other_access);
}

/// "0x401a10: W 0x7ffc00001000", to which one version adds a width and a value.
bool is_pinatrace_row(const std::vector<std::string_view>& words) {
  return words.size() >= 3 && words[0].ends_with(':') && contains_word("R W", words[1]) &&
         parse_hex(words[0].substr(0, words[0].size() - 1)) &&
         parse_hex(words[2]) > kMaxAccessBytes && to_lower(words[2]).starts_with("0x");
}

/// "0x30001000 READ 12". The last column never falls, and has a value that is no width.
bool is_dramsim(Rows rows) {
  std::uint64_t latest = 0;
  bool has_odd_value = false;
  for (const std::string_view row : rows) {
    const std::vector<std::string> words = TableLayout().cells_of(row);
    const auto cycle = words.size() == 3 ? parse_whole_number(words[2]) : std::nullopt;
    if (!cycle || words[1].size() < 4 || !parse_operation(words[1])) {
      break;  // It is refused when it is read.
    }
    if (*cycle < std::exchange(latest, *cycle)) {
      return false;
    }
    has_odd_value = has_odd_value || !std::has_single_bit(*cycle);
  }
  return has_odd_value;
}

}  // namespace

std::optional<TableDialect> dialect_of(Rows rows) {
  if (rows.empty()) {
    return std::nullopt;
  }
  if (is_lackey(rows)) {
    return TableDialect{
        "op,address:hex,bytes",
        "The lines were read as Valgrind lackey's, whose addresses are hexadecimal. "
        "If they are decimal, give --columns op,address:dec,bytes."};
  }
  if (const auto words = split_words(rows.front()); is_pinatrace_row(words)) {
    return TableDialect{
        words.size() == 3 ? "pc:hex,op,address:hex" : "pc:hex,op,address:hex,bytes,...",
        "The lines were read as those of Pin's pinatrace, which start with the PC."};
  }
  if (is_dramsim(rows)) {
    return TableDialect{"address:hex,op,cycle",
                        "The lines were read as DRAMsim3's, with hexadecimal addresses, and their "
                        "cycles were not used. If the last column is a width, give --columns "
                        "address,op,bytes."};
  }
  return std::nullopt;
}

TableRows rows_with_columns(std::string_view columns, Rows rows) {
  TableLayout layout = TableLayout::of_option(columns);
  // CSV comes first, since its cells may be empty or hold spaces.
  if (const char separator = rows.empty() ? ' ' : separator_of(rows.front()); separator != ' ') {
    layout.separator = separator;
    TableRows reader(layout, rows);
    if (reader.can_read(rows.front())) {
      return reader;
    }
  }
  layout.separator = TableLayout::kAnySeparator;
  return {layout, rows};
}

std::string columns_advice(Rows rows) {
  constexpr auto kUsual = std::to_array<TableDialect>({
      {"address:hex", ""},
      {"op,address:hex", ""},
      {"address:hex,op", ""},
      {"op:0=R:1=W:2=I,address:hex", " (Dinero's)"},
      {"_,address,write_address", " (Ramulator's CPU trace)"},
      {"thread,address", ""},
      {"address,bytes", ""},
      {"address,is_write", ""},
      {"op,address,bytes", ""},
      {"op,address:hex,bytes", ""},
      {"op,address,cycle", ""},
      {"address,op,bytes", ""},
      {"address,op,cycle", ""},
      {"pc,op,address", ""},
      {"thread,op,address", ""},
      {"cycle,op,address", ""},
      {"cycle,address,op", ""},
      {"block,thread,address", ""},
      {"block,thread,op,address", ""},
  });
  std::vector<std::string> fitting;
  for (const TableDialect& usual : kUsual) {
    TableRows reader = rows_with_columns(usual.columns, rows);
    if (std::ranges::all_of(rows, [&](std::string_view row) { return reader.can_read(row); })) {
      fitting.push_back(fmt::format("--columns {}{}", usual.columns, usual.note));
    }
  }
  return fitting.empty() ? "; --columns reads a table of any other form"
                         : "; the file can be read with " + join(fitting, ", or with ");
}

}  // namespace gpusim
