#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "trace/import/table_dialects.hpp"
#include "trace/text/words.hpp"

// A table of accesses, whose columns are named by a heading or by --columns, or are another tool's.
namespace gpusim {
namespace {

constexpr std::size_t kMostTitleLines = 5;

bool is_heading(std::string_view line) {
  const TableLayout layout = TableLayout::of_heading(line);
  const bool has_numbers = std::ranges::any_of(layout.cells_of(line), [](const std::string& cell) {
    return Words(cell).at_number() || cell.find('=') != std::string::npos;
  });
  const bool is_sentence = layout.separator == ' ' && layout.unused.size() * 2 >= layout.width;
  const auto& kernel = layout[Column::Kernel];
  const bool starts_kernel =
      line.starts_with("kernel ") && (layout.separator == ' ' || !kernel || kernel->place != 0);
  return layout[Column::MainAddress] && !has_numbers && !is_sentence && !starts_kernel;
}

/// The place of the line that names the columns. A title may come first.
std::optional<std::size_t> find_heading(const std::vector<std::string_view>& lines) {
  for (std::size_t place = 0; place < lines.size() && place <= kMostTitleLines; ++place) {
    if (is_heading(lines[place])) {
      return place;
    }
    if (is_digit(lines[place].front()) || is_text_trace(lines[place])) {
      break;
    }
  }
  return std::nullopt;
}

/// numpy.savetxt writes its heading as a comment. One counts only if all the first rows fit it.
std::optional<TableRows> rows_under_comment(std::string_view start) {
  std::string_view comment;
  for (const std::string_view line : split(start.substr(0, kMostRecognisedBytes), '\n')) {
    if (!is_blank_or_comment(line)) {
      break;
    }
    comment = line.starts_with('#') ? trim(line.substr(1)) : comment;
  }
  if (!is_heading(comment) || is_text_trace(start)) {
    return std::nullopt;
  }
  const std::vector<std::string_view> sample = first_rows(start);
  TableLayout layout = TableLayout::of_heading(comment);
  layout.separator = sample.empty() ? ' ' : separator_of(sample.front());
  TableRows rows(layout, sample);
  const bool fits =
      layout.width > 1 && std::ranges::all_of(sample, [&](auto row) { return rows.can_read(row); });
  return fits ? std::optional(std::move(rows)) : std::nullopt;
}

/// How many lines of title and heading come before the rows that --columns describes.
std::size_t count_headings(std::string_view columns, const std::vector<std::string_view>& lines) {
  if (const auto heading = find_heading(lines)) {
    return *heading + 1;
  }
  // A line with a number is never skipped, as it may be a damaged row.
  const auto is_text = [&](std::size_t place) {
    const auto starts_number = [](const std::string& cell) { return is_digit(cell.front()); };
    return std::ranges::none_of(TableLayout().cells_of(replace_all(lines[place], "\"", " ")),
                                starts_number) &&
           !rows_with_columns(columns, std::span(lines).subspan(place, 1)).can_read(lines[place]);
  };
  std::size_t count = 0;
  while (count + 1 < lines.size() && count <= kMostTitleLines && is_text(count)) {
    ++count;
  }
  return count;
}

void read_rows(TableRows rows, std::size_t headings, TextInput& input, TraceWriter& trace) {
  const TableLayout& layout = rows.layout();
  rows.add_notes(trace);
  if (!layout.unused.empty()) {
    trace.add_note(
        {.text = fmt::format("These columns were not used: {}.", join(layout.unused, ", "))});
  }
  BareKernels kernels(trace, input.options,
                      layout[Column::BlockY] || layout[Column::BlockZ] || layout[Column::ThreadY] ||
                          layout[Column::ThreadZ]);
  for_each_line(input.lines, [&](std::string_view line) {
    if (headings > 0) {
      --headings;
    } else if (const auto row = rows.read(line)) {
      kernels.add(*row, rows.kernel());
    }
  });
  try {
    kernels.finish();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", input.lines.name(), error.what()));
  }
}

}  // namespace

bool is_address_table(std::string_view start) {
  return find_heading(first_rows(start)) || rows_under_comment(start);
}

void read_address_table(TextInput& input, TraceWriter& trace) {
  const auto sample = first_rows(input.lines.peek());
  const auto heading = find_heading(sample);
  if (!heading) {
    read_rows(*rows_under_comment(input.lines.peek()), 0, input, trace);
    return;
  }
  if (*heading > 0) {
    trace.add_note({.text = fmt::format("The table's title was skipped: {}.", quote(sample[0]))});
  }
  read_rows({TableLayout::of_heading(sample[*heading]), std::span(sample).subspan(*heading + 1)},
            *heading + 1, input, trace);
}

bool is_other_table(std::string_view start) {
  const auto lines = first_rows(start);
  if (lines.size() < 2 || is_text_trace(start)) {
    return false;
  }
  const TableLayout layout = TableLayout::of_heading(lines.front());
  return std::ranges::all_of(std::span(lines).subspan(1), [&](std::string_view line) {
    const std::vector<std::string> cells = layout.cells_of(line);
    return cells.size() == layout.width && std::ranges::any_of(cells, [](const std::string& cell) {
             return parse_hex(cell).has_value();
           });
  });
}

void refuse_other_table(TextInput& input, TraceWriter&) {
  const auto lines = first_rows(input.lines.peek());
  input.lines.fail("the heading names no address: " + quote(lines.front()) +
                   columns_advice(std::span(lines).subspan(1)));
}

bool is_known_table(std::string_view start) {
  return dialect_of(first_rows(start)).has_value();
}

void read_known_table(TextInput& input, TraceWriter& trace) {
  const auto sample = first_rows(input.lines.peek());
  const TableDialect dialect = *dialect_of(sample);
  trace.add_note({.text = std::string(dialect.note)});
  read_rows(rows_with_columns(dialect.columns, sample), 0, input, trace);
}

bool starts_with_columns(std::string_view start, std::string_view columns) {
  const auto lines = first_rows(start);
  const auto sample = std::span(lines).subspan(count_headings(columns, lines));
  TableRows rows = rows_with_columns(columns, sample);
  return !sample.empty() && rows.can_read(sample.front());
}

void read_table_with_columns(TextInput& input, TraceWriter& trace) {
  const std::string& columns = *input.options.columns;
  const auto lines = first_rows(input.lines.peek());
  const std::size_t headings = count_headings(columns, lines);
  if (headings > 0) {
    trace.add_note({.text = fmt::format("--columns took the place of {}, from {} on.",
                                        count_of(headings, "line"), quote(lines[0]))});
  }
  read_rows(rows_with_columns(columns, std::span(lines).subspan(headings)), headings, input, trace);
}

}  // namespace gpusim
