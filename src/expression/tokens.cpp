#include "expression/tokens.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim::expr {
namespace {

constexpr std::string_view kNoBreakSpace = "\xc2\xa0";

bool starts_word(char c, Dialect dialect) {
  return is_word_character(c) || (c == '.' && dialect == Dialect::Arithmetic);
}

bool continues_utf8(char c) {
  return (static_cast<unsigned char>(c) & 0xc0) == 0x80;
}

std::string shown(std::string_view code) {
  std::string text(code);
  std::replace_if(text.begin(), text.end(), is_space, ' ');
  return printable(text);
}

std::size_t columns_of(std::string_view code) {
  const std::string text = shown(code);
  return text.size() - std::count_if(text.begin(), text.end(), continues_utf8);
}

/// The length of the white space or the comment at the front.
std::size_t gap_length(std::string_view rest, Dialect dialect) {
  if (is_space(rest.front()) || dialect == Dialect::Arithmetic) {
    return is_space(rest.front()) ? 1 : 0;
  }
  if (rest.starts_with("//")) {
    return std::min(rest.find('\n'), rest.size());
  }
  if (rest.starts_with("/*")) {  // Pasted lines may end inside a comment.
    return std::min(rest.find("*/", 2), rest.size() - 2) + 2;
  }
  return rest.starts_with(kNoBreakSpace) ? kNoBreakSpace.size() : 0;
}

/// A string or a character, which ends with its line at the latest.
std::size_t quoted_length(std::string_view rest) {
  std::size_t end = 1;
  while (end < rest.size() && rest[end] != rest.front() && rest[end] != '\n') {
    end += rest[end] == '\\' ? 2 : 1;
  }
  return end < rest.size() && rest[end] == rest.front() ? end + 1 : std::min(end, rest.size());
}

std::size_t token_length(std::string_view rest, Dialect dialect) {
  const auto run_of = [rest](auto continues) -> std::size_t {
    return std::find_if_not(rest.begin() + 1, rest.end(), continues) - rest.begin();
  };
  const bool is_c = dialect == Dialect::C;
  if (starts_word(rest.front(), dialect)) {
    const bool takes_dots = !is_c || is_digit(rest.front());
    return run_of([=](char c) {
      return is_word_character(c) || (takes_dots && (c == '.' || (is_c && c == '\'')));
    });
  }
  if (is_c && (rest.front() == '"' || rest.front() == '\'')) {
    return quoted_length(rest);
  }
  if (is_c && (rest.starts_with("<<=") || rest.starts_with(">>="))) {
    return 3;
  }
  const std::string_view pairs =
      is_c ? "<< >> <= >= == != && || ++ -- -> :: += -= *= /= %= &= |= ^=" : "<< >> //";
  const bool may_be_pair =
      rest.size() > 1 && (rest[1] == rest[0] || rest[1] == '=' || rest[1] == '>');
  return may_be_pair && contains_word(pairs, rest.substr(0, 2)) ? 2 : run_of(continues_utf8);
}

}  // namespace

void Span::fail(const std::string& cause) const {
  constexpr std::size_t kMostBefore = 44;
  constexpr std::size_t kMostAfter = 26;
  std::string_view before = code.substr(0, begin);
  before.remove_prefix(before.rfind('\n') + 1);
  std::string_view after = code.substr(begin, code.find('\n', begin) - begin);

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

Tokens::Tokens(std::string_view code, Dialect dialect)
    : dialect_(dialect),
      taken_end_(dialect == Dialect::C ? code.size() - without_byte_order_mark(code).size() : 0),
      next_(after({code, 0, taken_end_})) {}

Span Tokens::after(const Span& token) const {
  for (std::size_t begin = token.end; begin < token.code.size();) {
    const std::string_view rest = token.code.substr(begin);
    const std::size_t gap = gap_length(rest, dialect_);
    if (gap == 0) {
      return {token.code, begin, begin + token_length(rest, dialect_)};
    }
    begin += gap;
  }
  return {token.code, token.end, token.end};
}

bool Tokens::at_name(std::size_t ahead) const {
  const std::string_view text = peek(ahead).text();
  return !text.empty() && starts_word(text.front(), dialect_) && !is_digit(text.front());
}

Span Tokens::take() {
  taken_end_ = next_.end;
  return std::exchange(next_, after(next_));
}

bool Tokens::take_if(std::string_view text) {
  if (!at(text)) {
    return false;
  }
  take();
  return true;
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
  const bool is_c = dialect_ == Dialect::C;
  const std::string end = is_c ? "the end" : "the end of the line";
  fail("expected " + what + ", not " + (done() ? end : quote(is_c ? next_.text() : rest())));
}

void Tokens::fail(const std::string& cause) const {
  if (dialect_ == Dialect::C) {
    next_.fail(cause);
  }
  throw InputError(cause);
}

}  // namespace gpusim::expr
