#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "isa/alu/types.hpp"

namespace gpusim::ptx {

using namespace alu;

/// Reads "s32" or "f16x2".
std::optional<Type> parse_type(std::string_view name);

/// A word, with any dots in it ("ld.global.f32", "%tid.x"), a string, or one punctuation mark.
struct Token {
  std::string_view text;
  std::uint32_t line = 0;
};

/// The tokens view the text. Throws InputError.
std::vector<Token> tokenize(std::string_view text, const std::string& file);

/// Reads tokens in turn. Whatever does not find what it needs throws InputError.
class Cursor {
 public:
  Cursor(std::span<const Token> tokens, const std::string& file) : tokens_(tokens), file_(&file) {}

  bool at_end() const { return place_ == tokens_.size(); }
  /// Empty past the end.
  std::string_view peek(std::size_t ahead = 0) const;
  bool at_number() const;
  /// Of the token that was read last.
  std::uint32_t line() const;

  std::string_view next();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  std::string_view name();
  std::uint32_t count();
  /// An integer, or a float as the bits of `type`.
  Word literal(Type type);
  /// Any number of "+N" and "-N".
  Word displacement();

  void skip_line();
  void skip_statement();
  /// Reads all that comes before `text`, and returns it.
  std::span<const Token> up_to(std::string_view text);
  /// Reads from a "{" to its "}", and returns what lies between.
  std::span<const Token> braces();

  /// Makes failures from here on name the line of source that the PTX came from.
  void blame(const std::string& file, std::uint32_t line) { source_ = {file, line}; }
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  std::span<const Token> tokens_;
  const std::string* file_;
  std::size_t place_ = 0;
  std::optional<std::pair<std::string, std::uint32_t>> source_;
};

}  // namespace gpusim::ptx
