#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpusim {

constexpr bool is_space(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

/// Whether it can be part of a C identifier.
constexpr bool is_word_character(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

std::string_view trim(std::string_view text);
/// Removes a UTF-8 byte-order mark from the front.
std::string_view without_byte_order_mark(std::string_view text);
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
/// The pieces between separators, trimmed; empty ones are kept.
std::vector<std::string_view> split(std::string_view text, char separator);
/// The pieces between runs of white space.
std::vector<std::string_view> split_words(std::string_view text);
/// The cells of a CSV record, trimmed and without their quotes; nothing if a quote is still open.
std::optional<std::vector<std::string>> split_record(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view part, std::string_view replacement);
/// Whether `word` is one of the words of `list`, which has single spaces between them.
bool contains_word(std::string_view list, std::string_view word);
bool contains_ignoring_case(std::string_view text, std::string_view part);

// Each of these takes the whole text, or gives nothing; nothing too if the value does not fit.
/// Decimal, or hexadecimal after "0x".
std::optional<std::uint64_t> parse_unsigned(std::string_view text);
/// The same, with an optional sign.
std::optional<std::int64_t> parse_signed(std::string_view text);
/// Hexadecimal, with or without "0x".
std::optional<std::uint64_t> parse_hex(std::string_view text);
/// A decimal number, which may have a fraction and an exponent; also "inf" and "nan".
std::optional<double> parse_floating(std::string_view text);
/// The first and the last number of "7", "3-5" or, with no end, "100-".
std::optional<std::pair<std::uint64_t, std::uint64_t>> parse_number_range(std::string_view text);

/// Untrusted text made safe for a terminal: control characters and bytes that are not UTF-8
/// become \xNN.
std::string printable(std::string_view text);
/// Printable, in single quotes, and cut short if long: the text at fault, for an error message.
std::string quote(std::string_view text);
/// Text made safe inside an HTML or SVG element, or inside a quoted attribute.
std::string escape_markup(std::string_view text);
/// The C++ name behind a mangled one; any other name is returned as it is.
std::string demangle(const std::string& name);
/// 1234567 as "1,234,567".
std::string with_thousands(std::uint64_t number);
/// "1 kernel", "1,200 kernels".
std::string count_of(std::uint64_t number, std::string_view noun);

}  // namespace gpusim
