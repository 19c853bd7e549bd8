#include "base/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <limits>

namespace gpusim {
namespace {

bool has_hex_prefix(std::string_view text) {
  return text.starts_with("0x") || text.starts_with("0X");
}

std::optional<std::uint64_t> parse_digits(std::string_view text, int base) {
  std::uint64_t value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value, base);
  if (error != std::errc() || stop != end) {
    return std::nullopt;
  }
  return value;
}

/// The length of the printable UTF-8 character that starts `text`; 0 if there is none.
std::size_t printable_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) {
    return lead >= 0x20 && lead != 0x7f ? 1 : 0;
  }
  std::size_t length = 2;
  length += lead >= 0xe0 ? 1 : 0;
  length += lead >= 0xf0 ? 1 : 0;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) {
    return 0;
  }
  std::uint32_t code = lead & (0x7fU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) {
      return 0;
    }
    code = (code << 6) | (next & 0x3f);
  }
  const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  const bool control = code < 0xa0;
  // These are the line separators and the bidirectional overrides.
  const bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return overlong || surrogate || control || reorders || code > 0x10ffff ? 0 : length;
}

std::string shift_letters(std::string_view text, char from, char to) {
  std::string result(text);
  for (char& c : result) {
    if (c >= from && c <= from + ('z' - 'a')) {
      c = static_cast<char>(c - from + to);
    }
  }
  return result;
}

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && is_space(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view kMark = "\xef\xbb\xbf";
  return text.starts_with(kMark) ? text.substr(kMark.size()) : text;
}

std::string to_lower(std::string_view text) {
  return shift_letters(text, 'A', 'a');
}

std::string to_upper(std::string_view text) {
  return shift_letters(text, 'a', 'A');
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (true) {
    const std::size_t end = text.find(separator);
    pieces.push_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) {
      return pieces;
    }
    text.remove_prefix(end + 1);
  }
}

std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  for (text = trim(text); !text.empty();) {
    const auto length = std::find_if(text.begin(), text.end(), is_space) - text.begin();
    words.push_back(text.substr(0, length));
    text = trim(text.substr(length));
  }
  return words;
}

std::optional<std::vector<std::string>> split_record(std::string_view text, char separator) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (std::size_t place = 0; place < text.size(); ++place) {
    const char character = text[place];
    if (quoted && text.substr(place).starts_with("\"\"")) {
      cells.back() += text[place++];
    } else if (character == '"' && (quoted || cells.back().empty())) {
      quoted = !quoted;
    } else if (character == separator && !quoted) {
      cells.emplace_back();
    } else if (!cells.back().empty() || !is_space(character)) {
      cells.back() += character;
    }
  }
  for (std::string& cell : cells) {
    cell = std::string(trim(cell));
  }
  return quoted ? std::nullopt : std::optional(std::move(cells));
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  return fmt::format("{}", fmt::join(pieces, separator));
}

bool contains_word(std::string_view list, std::string_view word) {
  for (std::size_t start = 0, end = 0; start + word.size() <= list.size(); start = end + 1) {
    for (end = start; end < list.size() && list[end] != ' ';) {
      ++end;
    }
    if (!word.empty() && list[start] == word.front() && list.substr(start, end - start) == word) {
      return true;
    }
  }
  return false;
}

std::string replace_all(std::string_view text, std::string_view part,
                        std::string_view replacement) {
  std::string result;
  for (std::size_t at = text.find(part); at != std::string_view::npos; at = text.find(part)) {
    result.append(text.substr(0, at)).append(replacement);
    text.remove_prefix(at + part.size());
  }
  return result.append(text);
}

bool contains_ignoring_case(std::string_view text, std::string_view part) {
  return to_lower(text).find(to_lower(part)) != std::string::npos;
}

std::optional<std::uint64_t> parse_unsigned(std::string_view text) {
  return has_hex_prefix(text) ? parse_hex(text) : parse_digits(text, 10);
}

std::optional<std::int64_t> parse_signed(std::string_view text) {
  const bool negative = text.starts_with('-');
  const auto magnitude = parse_unsigned(negative || text.starts_with('+') ? text.substr(1) : text);
  const std::uint64_t limit = std::numeric_limits<std::int64_t>::max();
  if (!magnitude || *magnitude > limit + (negative ? 1 : 0)) {
    return std::nullopt;
  }
  return static_cast<std::int64_t>(negative ? 0 - *magnitude : *magnitude);
}

std::optional<std::uint64_t> parse_hex(std::string_view text) {
  return parse_digits(has_hex_prefix(text) ? text.substr(2) : text, 16);
}

std::optional<std::pair<std::uint64_t, std::uint64_t>> parse_number_range(std::string_view text) {
  const std::vector<std::string_view> ends = split(text, '-');
  const auto first = parse_unsigned(ends.front());
  const auto last = ends.back().empty() ? UINT64_MAX : parse_unsigned(ends.back());
  if (ends.size() > 2 || !first || !last || *first > *last) {
    return std::nullopt;
  }
  return std::pair(*first, *last);
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    result += length > 0 ? text.substr(0, length)
                         : fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string quote(std::string_view text) {
  constexpr std::size_t kLongest = 120;
  return fmt::format("'{}{}'", printable(text.substr(0, kLongest)),
                     text.size() > kLongest ? "..." : "");
}

std::string escape_markup(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    const bool special = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    safe += special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return safe;
}

std::string with_thousands(std::uint64_t number) {
  return fmt::format("{}", fmt::group_digits(number));
}

std::string count_of(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", with_thousands(number), noun, number == 1 ? "" : "s");
}

}  // namespace gpusim
