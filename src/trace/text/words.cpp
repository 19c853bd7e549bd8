#include "trace/text/words.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/suggest.hpp"
#include "gpusim/error.hpp"

namespace gpusim {
namespace {

bool is_separator(char c) {
  return is_space(c) || c == '=' || c == ',' || c == ':' || c == ';';
}

bool ends_word(char c) {
  return is_separator(c) || c == '#' || c == '(' || c == ')' || c == '[' || c == ']';
}

}  // namespace

bool is_name(std::string_view word) {
  return !word.empty() && !is_digit(word.front()) &&
         to_lower(word).find_first_not_of("abcdefghijklmnopqrstuvwxyz_0123456789") ==
             std::string::npos;
}

bool Words::at_number() const {
  return !empty() && (is_digit(rest_.front()) || rest_.front() == '(' || rest_.front() == '-' ||
                      (named_ != nullptr && named_->find(next_name()) != nullptr));
}

bool Words::at_value(Variables variables) const {
  if (at_number()) {
    return true;
  }
  const std::string name = to_lower(next_name());
  return !name.empty() && std::ranges::find(variables, name) != variables.end();
}

std::string Words::peek() const {
  return to_lower(next_word());
}

std::string_view Words::take_keyword(Spellings table) {
  const auto index = take_from(table);
  return index ? table[*index].substr(0, table[*index].find(' ')) : "";
}

bool Words::take_symbol(char symbol) {
  const bool found = rest_.starts_with(symbol);
  skip(found ? 1 : 0);
  return found;
}

std::string_view Words::word(std::string_view what) {
  const std::string_view word = next_word();
  if (word.empty()) {
    expected(what);
  }
  skip(word.size());
  return word;
}

std::string Words::text(std::string_view what, std::string_view flags) {
  if (empty()) {
    expected(what);
  }
  std::string text;
  if (rest_.front() != '"') {
    text = rest_.substr(0, unquoted_length(flags));
    skip(text.size());
    return text;
  }
  for (std::size_t place = 1; place < rest_.size(); ++place) {
    const std::string_view next = rest_.substr(place, 4);
    const auto code =
        next.starts_with("\\x") && next.size() == 4 ? parse_hex(next.substr(2)) : std::nullopt;
    if (next.front() == '"') {
      skip(place + 1);
      return text;
    }
    if (code) {
      text += static_cast<char>(*code);
      place += 3;
    } else {
      place += next.starts_with("\\\"") || next.starts_with("\\\\") ? 1 : 0;
      text += rest_[place];
    }
  }
  throw InputError("the closing quote is missing from " + quote(rest_));
}

LaneExpression Words::expression(Variables variables) {
  LaneExpression expression = LaneExpression::take(rest_, variables, named_);
  skip(0);
  return expression;
}

std::int64_t Words::signed_number(std::string_view what) {
  if (!at_number()) {
    expected(what);
  }
  return static_cast<std::int64_t>(expression({}).evaluate({}).front());
}

std::uint64_t Words::number_up_to(std::uint64_t most, std::string_view what) {
  const std::string_view start = rest_;
  const auto value = static_cast<std::uint64_t>(signed_number(what));
  if (value > most) {
    const std::string_view typed = trim(start.substr(0, start.size() - rest_.size()));
    throw InputError(fmt::format("{} is from 0 to {}, not {}", what, most, quote(typed)));
  }
  return value;
}

Dim3 Words::size(std::string_view what) {
  const bool in_parentheses = take_symbol('(');
  const std::string_view start = rest_;
  std::vector<std::uint32_t> sides;
  do {
    const std::string word = peek();
    if (!sides.empty() && word.size() == 3 && word[0] == '0' && is_digit(word[1])) {
      const std::string_view typed = start.substr(0, start.size() - rest_.size() + word.size());
      throw InputError(fmt::format(
          "{} could be one number or two; write {} with no separator or no leading zero",
          quote(typed), what));
    }
    if (word.find('x') == std::string::npos || word.starts_with("0x") ||
        (at_number() && !is_digit(word.front()))) {
      sides.push_back(number<std::uint32_t>(what));
    } else {
      for (const std::string_view side : split(word, 'x')) {
        sides.push_back(Words(side).number<std::uint32_t>(what));
      }
      skip(word.size());
    }
  } while (take("x") || at_number());
  if (sides.size() > 3 || (in_parentheses && !take_symbol(')'))) {
    throw InputError(fmt::format("{} is one, two or three numbers, such as 32,8", what));
  }
  sides.resize(3, 1);
  return {sides[0], sides[1], sides[2]};
}

std::vector<Range> Words::ranges(std::uint64_t most, std::string_view what) {
  std::vector<Range> given;
  for (bool more = true; more;) {
    const std::string_view word = next_word();
    const std::size_t dash = word.find_first_of("-.");
    const auto first = parse_unsigned(word.substr(0, dash));
    const auto last = parse_unsigned(word.substr(word.find_last_of("-.") + 1));
    if (!first || !last || *first > *last || *last > most) {
      expected(fmt::format("{} from 0 to {}, or a range such as 0-3", what, most));
    }
    given.push_back({*first, *last});
    more = rest_.substr(word.size()).starts_with(',');
    skip(word.size());
    more = more && at_number();
  }
  std::ranges::sort(given);
  std::vector<Range> merged;
  for (const Range& range : given) {
    if (merged.empty() || range.first > merged.back().last) {
      merged.push_back(range);
    }
    merged.back().last = std::max(merged.back().last, range.last);
  }
  return merged;
}

void Words::expect_end() const {
  if (!empty()) {
    expected("the end of the line");
  }
}

void Words::expected(std::string_view what) const {
  throw InputError(
      fmt::format("expected {}, not {}", what, empty() ? "the end of the line" : quote(rest_)));
}

void Words::unknown(std::string_view what, std::initializer_list<Spellings> known) const {
  if (next_word().empty() || at_number()) {
    expected(what);
  }
  std::vector<std::string> candidates;
  for (const Spellings table : known) {
    for (const std::string_view spellings : table) {
      const std::vector<std::string_view> words = split_words(spellings);
      candidates.insert(candidates.end(), words.begin(), words.end());
    }
  }
  const std::string_view word = next_word().substr(0, 200);
  throw InputError(
      fmt::format("{} is not {}{}", quote(word), what, did_you_mean(word, candidates)));
}

std::string_view Words::next_word() const {
  return {rest_.begin(), std::ranges::find_if(rest_, ends_word)};
}

std::size_t Words::unquoted_length(std::string_view flags) const {
  const std::string_view word(rest_.begin(), std::ranges::find_if(rest_, is_space));
  std::ptrdiff_t depth = 0;
  for (std::size_t place = 1; place < word.size(); ++place) {
    const char c = word[place];
    depth += (c == '(' || c == '<' || c == '[') - (c == ')' || c == '>' || c == ']');
    if (depth > 0 || !is_separator(c) || c == '=' || is_separator(word[place - 1]) ||
        word.substr(place).starts_with("::")) {
      continue;
    }
    Words next(rest_.substr(place), named_);
    if (next.rest_.size() <= rest_.size() - word.size() || next.take(flags)) {
      return place;
    }
    const std::size_t setting = next.next_word().size();
    const bool is_assigned = next.rest_.substr(setting).starts_with('=');
    next.skip(setting);
    if (setting > 0 && (is_assigned || next.at_number())) {
      return place;
    }
  }
  return word.size();
}

std::string_view Words::next_name() const {
  const std::string_view word = next_word();
  return word.substr(0, word.find_first_of("+-*/%&|^<>"));
}

void Words::skip(std::size_t count) {
  rest_.remove_prefix(count);
  rest_ = {std::ranges::find_if_not(rest_, is_separator), rest_.end()};
  if (rest_.starts_with('#') || rest_.starts_with("//")) {
    rest_ = {};
  }
}

}  // namespace gpusim
