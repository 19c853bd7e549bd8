#include "toolchain/source_tokens.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace gpusim::toolchain {
namespace {

bool is_name_letter(char letter) {
  return static_cast<unsigned char>(letter) >= 0x80 || is_word_character(letter);
}

std::size_t length_through(std::string_view text, std::string_view end, std::size_t from) {
  const std::size_t place = text.find(end, from);
  return place == std::string_view::npos ? text.size() : place + end.size();
}

/// Up to the first `end` or end of a line that no backslash escapes.
std::size_t length_unescaped(std::string_view text, char end) {
  std::size_t place = 1;
  while (place < text.size() && text[place] != end && text[place] != '\n') {
    place += text.substr(place).starts_with("\\\r\n") ? 3 : 1 + (text[place] == '\\' ? 1 : 0);
  }
  return std::min(place + 1, text.size());
}

std::size_t length_of_token(std::string_view text) {
  if (text.starts_with("//") || text.front() == '#') {
    return length_unescaped(text, '\n');
  }
  if (text.starts_with("/*")) {
    return length_through(text, "*/", 2);
  }
  if (text.starts_with("R\"")) {
    return length_through(text, ")" + std::string(text.substr(2, text.find('(') - 2)) + '"', 2);
  }
  if (text.front() == '"' || text.front() == '\'') {
    return length_unescaped(text, text.front());
  }
  if (is_name_letter(text.front())) {
    const bool is_number = is_digit(text.front());
    const auto goes_on = [is_number](char each) {
      return is_name_letter(each) || (is_number && each == '\'');
    };
    return std::ranges::find_if_not(text, goes_on) - text.begin();
  }
  return text.starts_with("::") || text.starts_with("->") ? 2 : 1;
}

}  // namespace

bool SourceToken::is_name() const {
  return is_name_letter(text.front()) && !is_digit(text.front());
}

std::vector<SourceToken> tokens_of(std::string_view source) {
  std::vector<SourceToken> tokens;
  source = without_byte_order_mark(source);
  for (std::uint32_t line = 1; !source.empty();) {
    const std::string_view text = source.substr(0, length_of_token(source));
    if (!is_space(text[0]) && text[0] != '#' && !text.starts_with("//") &&
        !text.starts_with("/*")) {
      tokens.push_back({text, line});
    }
    line += static_cast<std::uint32_t>(std::ranges::count(text, '\n'));
    source.remove_prefix(text.size());
  }
  return tokens;
}

bool launches_kernels(std::string_view source) {
  const std::vector<SourceToken> tokens = tokens_of(source);
  const auto is_bracket = [](const SourceToken& token, std::string_view) { return token == "<"; };
  const auto three = std::search_n(tokens.begin(), tokens.end(), 3, std::string_view(), is_bracket);
  return three != tokens.end() && (three == tokens.begin() || *(three - 1) != "operator");
}

}  // namespace gpusim::toolchain
