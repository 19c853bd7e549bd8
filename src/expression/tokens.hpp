#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace gpusim::expr {

enum class Dialect : std::uint8_t {
  /// C's comments and tokens. Errors quote the code.
  C,
  /// Only + - * / % << >> & ^ | and parentheses, inside a line of some other format, whose own
  /// syntax may follow. A word may contain dots, "--" is two signs, and errors take one line.
  Arithmetic,
};

/// A range of characters in the code, which must outlive it.
struct Span {
  std::string_view code;
  std::size_t begin = 0;
  std::size_t end = 0;

  std::string_view text() const { return {code.data() + begin, end - begin}; }
  /// Throws InputError with the cause, the line of code, and a caret under this range.
  [[noreturn]] void fail(const std::string& cause) const;
};

/// The names, numbers and symbols of some code, which are read only as far as they are asked for.
class Tokens {
 public:
  /// The code must outlive the tokens and their spans.
  explicit Tokens(std::string_view code, Dialect dialect = Dialect::C);

  Dialect dialect() const { return dialect_; }

  /// Past the last token, an empty one.
  Span peek(std::size_t ahead = 0) const { return ahead == 0 ? next_ : after(peek(ahead - 1)); }
  bool at(std::string_view text, std::size_t ahead = 0) const { return peek(ahead).text() == text; }
  bool at_name(std::size_t ahead = 0) const;
  bool done() const { return at(""); }
  /// The code from the next token on.
  std::string_view rest() const { return next_.code.substr(next_.begin); }

  Span take();
  bool take_if(std::string_view text);
  Span take_name();
  void expect(std::string_view text);
  void expect_end() const;
  [[noreturn]] void expected(const std::string& what) const;
  /// Throws InputError for a fault at the next token.
  [[noreturn]] void fail(const std::string& cause) const;

  /// From the start of `first` to the end of the last token taken.
  Span since(const Span& first) const { return {first.code, first.begin, taken_end_}; }

 private:
  Span after(const Span& token) const;

  Dialect dialect_;
  std::size_t taken_end_;
  Span next_;
};

}  // namespace gpusim::expr
