#include "validate/locale_number.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim {
namespace {

bool all_digits(std::string_view text) {
  return std::all_of(text.begin(), text.end(), is_digit);
}

/// The digits of a whole number whose groups, if any, are well formed. India's are of two digits.
std::optional<std::string> ungroup(std::string text, char group_mark) {
  for (const std::string_view mark : {" ", "'", "\u00a0", "\u202f", "\u2009", "\u2019"}) {
    text = replace_all(text, mark, {&group_mark, 1});
  }
  const std::vector<std::string_view> groups = split(text, group_mark);
  std::string digits;
  for (std::size_t place = 0; place < groups.size(); ++place) {
    const std::string_view group = groups[place];
    const std::size_t fewest = place == 0 ? 1 : place + 1 == groups.size() ? 3 : 2;
    const bool well_sized = groups.size() == 1 || (group.size() >= fewest && group.size() <= 3);
    if (group.empty() || !all_digits(group) || !well_sized) {
      return std::nullopt;
    }
    digits += group;
  }
  return groups.size() > 1 && digits.front() == '0' ? std::nullopt : std::optional(digits);
}

std::optional<Reading> read_with(char decimal_mark, std::string_view text) {
  const std::size_t exponent_at = text.find_first_of("eE");
  const std::optional<std::int64_t> exponent =
      exponent_at == std::string_view::npos ? 0 : parse_signed(text.substr(exponent_at + 1));
  text = text.substr(0, exponent_at);
  const std::size_t mark = text.find(decimal_mark);
  const std::string_view fraction = mark == std::string_view::npos ? "" : text.substr(mark + 1);
  const std::optional<std::string> whole =
      ungroup(std::string(text.substr(0, mark)), decimal_mark == '.' ? ',' : '.');
  if (!exponent || !whole || !all_digits(fraction)) {
    return std::nullopt;
  }
  const std::optional<double> value =
      parse_floating(fmt::format("{}.{}0e{}", *whole, fraction, *exponent));
  if (!value) {
    return std::nullopt;
  }
  const double last_digit = static_cast<double>(*exponent) - static_cast<double>(fraction.size());
  return Reading{*value, std::pow(10.0, last_digit) / 2};
}

}  // namespace

void LocaleNumbers::observe(std::string_view text) {
  if (text.find_first_of(".,") == std::string_view::npos) {
    return;
  }
  const bool with_point = read_with('.', text).has_value();
  const bool with_comma = read_with(',', text).has_value();
  saw_point_ = saw_point_ || (with_point && !with_comma);
  saw_comma_ = saw_comma_ || (with_comma && !with_point);
}

Reading LocaleNumbers::read(std::string_view text, bool whole) const {
  const std::optional<Reading> with_point = read_with('.', text);
  const std::optional<Reading> with_comma = read_with(',', text);
  if (!with_point && !with_comma) {
    throw InputError(quote(text) + " is not a number of zero or more");
  }
  if (!with_point || !with_comma || with_point->value == with_comma->value) {
    return with_point ? *with_point : *with_comma;
  }
  if (saw_point_ != saw_comma_) {
    return saw_point_ ? *with_point : *with_comma;
  }
  if (whole) {
    return with_point->value > with_comma->value ? *with_point : *with_comma;
  }
  throw InputError(fmt::format(
      "{} could be {} or {}, and the file's other numbers do not tell which; export it with "
      "--print-units base",
      quote(text), with_point->value, with_comma->value));
}

}  // namespace gpusim
