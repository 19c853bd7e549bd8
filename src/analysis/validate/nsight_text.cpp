#include "validate/nsight_text.hpp"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "base/text.hpp"

namespace gpusim {
namespace {

using WordSpan = std::span<const std::string_view>;

std::string joined(WordSpan words) {
  return fmt::format("{}", fmt::join(words, " "));
}

bool is_number_or_missing(std::string_view word) {
  return is_digit(word.front()) || is_missing(word) || word == "(!)";
}

/// Where a kernel's name ends, in a line with no "(grid)x(block)". Old versions go on with the
/// date, the context or the block's size, which are after the name's last bracket.
std::size_t end_of_bare_name(std::string_view line) {
  const std::size_t bracket = line.find_last_of(")>");
  return line.find(", ", bracket == std::string_view::npos ? 0 : bracket);
}

}  // namespace

void NsightText::read_line() {
  // A page or an editor may have changed the spaces.
  const std::string plain = replace_all(file_.text(), "\u00a0", " ");
  const std::vector<std::string_view> words = split_words(plain);
  const std::string line = joined(words);
  if (line.empty() || line.starts_with("==") || read_launch(line)) {
    return;
  }
  if (line.starts_with("Device ") && line.find(", CC ") != std::string::npos) {
    read_fields(line);
  } else if (has_started_) {
    // A total may be followed by its instances, in brackets.
    const auto end = std::find_if(words.begin() + 1, words.end(), [](std::string_view word) {
      return word != "(!)" && (word.front() == '(' || word.front() == '{');
    });
    read_row({words.begin(), end});
  }
}

bool NsightText::read_launch(std::string_view line) {
  constexpr std::size_t kNone = std::string_view::npos;
  const std::size_t times = line.rfind(")x(");
  const std::size_t grid = times == kNone ? kNone : line.rfind(" (", times);
  const std::size_t block_end = grid == kNone ? kNone : line.find(')', times + 1);
  const std::size_t fields_start = block_end == kNone ? end_of_bare_name(line) : block_end + 1;
  const std::string_view fields = line.substr(std::min(fields_start, line.size()));
  const bool is_summary = contains_ignoring_case(fields, " invocations") &&
                          (block_end != kNone || fields.find(", Grid Size ") != kNone);
  const bool is_launch = fields.find("Context ") != kNone && fields.find(", Stream ") != kNone;
  if (!is_summary && !is_launch && (block_end == kNone || !fields.empty())) {
    return false;
  }
  has_started_ = true;
  is_summary_ = is_summary;
  profile_.start_kernel(std::string(line.substr(0, block_end == kNone ? fields_start : grid)));
  if (block_end != kNone) {
    profile_.read_attribute("Grid Size", line.substr(grid + 1, times - grid));
    profile_.read_attribute("Block Size", line.substr(times + 2, block_end - times - 1));
  }
  read_fields(fields);
  return true;
}

/// Such as "Device 0, CC 9.0, Invocations 3", or in old versions "Grid Size 4, 3 invocations".
void NsightText::read_fields(std::string_view fields) {
  const std::string separated = replace_all(fields, ", ", "\n");
  for (const std::string_view field : split(separated, '\n')) {
    const std::size_t space = field.rfind(' ');
    if (space == std::string_view::npos) {
      continue;
    }
    const std::string_view first = field.substr(0, space);
    const std::string_view last = field.substr(space + 1);
    if (has_started_ || first == "CC") {
      last == "invocations" ? profile_.read_attribute(last, first)
                            : profile_.read_attribute(first, last);
    }
  }
}

void NsightText::read_row(const std::vector<std::string_view>& words) {
  const WordSpan row(words);
  if (words.front() == "device__attribute_display_name") {
    profile_.read_attribute(words.front(), joined(row.subspan(1)));
    return;
  }
  const auto first_value = std::find_if(row.begin() + 1, row.end(), is_number_or_missing);
  const WordSpan label = row.first(first_value - row.begin());
  const WordSpan values = row.subspan(label.size());
  // The unit's column may be empty, so the name says whether its last word is a unit.
  const bool has_unit = label.size() > 1 && !ProfileBuilder::is_wanted(joined(label));
  const std::string name = joined(label.first(label.size() - (has_unit ? 1 : 0)));
  const bool is_row = !values.empty() && std::ranges::all_of(values, is_number_or_missing);
  const bool is_whole = is_row && (!is_summary_ || values.size() == 3 || is_missing(values.back()));
  if (is_whole) {
    profile_.read_value(name, is_summary_ ? std::string(values.back()) : joined(values),
                        has_unit ? std::string(label.back()) : "");
  } else if (meaning_of(name) && (is_row || name.find("__") != std::string::npos)) {
    // Advice may start with a label such as "Duration", but never with a counter's own name.
    file_.fail(fmt::format("this row should end with {}: {}",
                           is_summary_ ? "a minimum, a maximum and an average" : "a value",
                           quote(trim(file_.text()))));
  }
}

}  // namespace gpusim
