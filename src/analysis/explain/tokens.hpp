#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace gpusim::explain {

/// A stretch of some code that the user typed.
struct Span {
  std::shared_ptr<const std::string> code;
  std::size_t begin = 0;
  std::size_t end = 0;

  std::string_view text() const { return std::string_view(*code).substr(begin, end - begin); }
  /// Throws InputError with the cause, the line of code, and a caret under this stretch.
  [[noreturn]] void fail(const std::string& cause) const;
};

/// The names, numbers and symbols of a piece of C, without its comments.
class Tokens {
 public:
  explicit Tokens(std::string code);

  /// Past the last token, an empty one.
  const Span& peek(std::size_t ahead = 0) const;
  bool at(std::string_view text, std::size_t ahead = 0) const { return peek(ahead).text() == text; }
  bool at_name(std::size_t ahead = 0) const;
  bool done() const { return at(""); }

  Span take();
  bool take_if(std::string_view text);
  Span take_name();
  void expect(std::string_view text);
  void expect_end() const;
  [[noreturn]] void expected(const std::string& what) const;

  /// From the start of `first` to the end of the last token taken.
  Span since(const Span& first) const;

 private:
  std::vector<Span> tokens_;
  std::size_t next_ = 0;
};

}  // namespace gpusim::explain
