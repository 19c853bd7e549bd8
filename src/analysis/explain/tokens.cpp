#include "explain/tokens.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim::explain {
namespace {

constexpr std::string_view kNoBreakSpace = "\xc2\xa0";

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

bool continues_character(char c) {
  return (static_cast<unsigned char>(c) & 0xc0) == 0x80;
}

std::string shown(std::string_view code) {
  std::string text(code);
  std::replace_if(text.begin(), text.end(), is_space, ' ');
  return printable(text);
}

std::size_t columns_of(std::string_view code) {
  const std::string text = shown(code);
  return text.size() - std::count_if(text.begin(), text.end(), continues_character);
}

/// The length of the white space or the comment at the front.
std::size_t gap_length(std::string_view rest) {
  if (rest.starts_with("//")) {
    return std::min(rest.find('\n'), rest.size());
  }
  if (rest.starts_with("/*") && rest.find("*/", 2) != std::string_view::npos) {
    return rest.find("*/", 2) + 2;
  }
  if (rest.starts_with(kNoBreakSpace)) {
    return kNoBreakSpace.size();
  }
  return is_space(rest.front()) ? 1 : 0;
}

std::size_t token_length(std::string_view rest) {
  for (const std::string_view pair : {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--"}) {
    if (rest.starts_with(pair)) {
      return pair.size();
    }
  }
  const auto continues = [first = rest.front()](char c) {
    if (!is_word_character(first)) {
      return continues_character(c);
    }
    return is_word_character(c) || (is_digit(first) && (c == '.' || c == '\''));
  };
  return std::find_if_not(rest.begin() + 1, rest.end(), continues) - rest.begin();
}

}  // namespace

void Span::fail(const std::string& cause) const {
  constexpr std::size_t kMostBefore = 44;
  constexpr std::size_t kMostAfter = 26;
  const std::string_view all = *code;
  std::string_view before = all.substr(0, begin);
  before.remove_prefix(before.rfind('\n') + 1);
  std::string_view after = all.substr(begin, all.find('\n', begin) - begin);

  const std::string opening = before.size() > kMostBefore ? "  ..." : "  ";
  before.remove_prefix(before.size() - std::min(before.size(), kMostBefore));
  const std::size_t room = kMostBefore + kMostAfter - before.size();
  const std::string closing = after.size() > room ? "..." : "";
  after = after.substr(0, room);

  std::string marker(std::max<std::size_t>(1, columns_of(after.substr(0, end - begin))), '~');
  marker.front() = '^';
  throw InputError(cause + "\n" + opening + shown(before) + shown(after) + closing + "\n" +
                   std::string(opening.size() + columns_of(before), ' ') + marker);
}

Tokens::Tokens(std::string code) {
  const auto shared = std::make_shared<const std::string>(std::move(code));
  std::size_t last_end = 0;
  for (std::string_view rest = without_byte_order_mark(*shared); !rest.empty();) {
    std::size_t length = gap_length(rest);
    if (length == 0) {
      length = token_length(rest);
      last_end = shared->size() - rest.size() + length;
      tokens_.push_back({shared, last_end - length, last_end});
    }
    rest.remove_prefix(length);
  }
  tokens_.push_back({shared, last_end, last_end});
}

const Span& Tokens::peek(std::size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

bool Tokens::at_name(std::size_t ahead) const {
  const std::string_view text = peek(ahead).text();
  return !text.empty() && is_word_character(text.front()) && !is_digit(text.front());
}

Span Tokens::take() {
  Span token = peek();
  next_ += done() ? 0 : 1;
  return token;
}

bool Tokens::take_if(std::string_view text) {
  const bool found = at(text);
  next_ += found ? 1 : 0;
  return found;
}

Span Tokens::take_name() {
  if (!at_name()) {
    expected("a name");
  }
  return take();
}

void Tokens::expect(std::string_view text) {
  if (!take_if(text)) {
    expected(quote(text));
  }
}

void Tokens::expect_end() const {
  if (!done()) {
    expected("an operator or the end");
  }
}

void Tokens::expected(const std::string& what) const {
  peek().fail("expected " + what + ", not " + (done() ? "the end" : quote(peek().text())));
}

Span Tokens::since(const Span& first) const {
  return {first.code, first.begin, tokens_[next_ - 1].end};
}

}  // namespace gpusim::explain
