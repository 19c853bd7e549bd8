#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "gpusim/kernel_info.hpp"
#include "trace/text/expression.hpp"

namespace gpusim {

/// The numbers from `first` to `last`, both included.
struct Range {
  std::uint64_t first = 0;
  std::uint64_t last = 0;

  std::uint64_t size() const { return last - first + 1; }
  // NOLINTNEXTLINE(modernize-use-nullptr): clang 14 mistakes the generated "< 0".
  auto operator<=>(const Range&) const = default;
};

/// A table in which each entry lists the spellings of one word, with spaces between them.
using Spellings = std::span<const std::string_view>;

/// A letter or an underscore, and then any of those and digits.
bool is_name(std::string_view word);

/// Takes apart a line that a person wrote. Case does not matter, and "=", "," and ":" are as good
/// as spaces. Its InputErrors do not name the line: the caller adds that.
class Words {
 public:
  explicit Words(std::string_view line, const NamedValues* named = nullptr)
      : rest_(line), named_(named) {
    skip(0);
  }

  bool empty() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }
  /// A named value counts as a number.
  bool at_number() const;
  /// At a number or at one of `variables`.
  bool at_value(Variables variables) const;
  /// The next word, in lower case.
  std::string peek() const;

  /// Passes over the next word if it is one of `spellings`, which spaces separate.
  bool take(std::string_view spellings) { return take_from({&spellings, 1}).has_value(); }
  /// The same for a table whose entries are such spellings. Gives the entry's index, as a value of
  /// the enum that the table follows.
  template <typename Index = std::size_t>
  std::optional<Index> take_from(Spellings table) {
    const std::string word = peek();
    for (std::size_t index = 0; index < table.size(); ++index) {
      if (contains_word(table[index], word)) {
        skip(word.size());
        return static_cast<Index>(index);
      }
    }
    return std::nullopt;
  }
  /// The same, but gives the entry's first spelling; empty if the next word is not in the table.
  std::string_view take_keyword(Spellings table);
  bool take_symbol(char symbol);

  // Each takes a value. `what` names it, if the value is missing or out of range.
  std::string_view word(std::string_view what);
  /// In double quotes, where \", \\ and \xNN are escapes, or else up to the next space. A comma,
  /// colon or semicolon outside brackets ends it too if a space follows, or a setting with its
  /// value, or one of `flags`.
  std::string text(std::string_view what, std::string_view flags = "");
  LaneExpression expression(Variables variables);
  std::int64_t signed_number(std::string_view what);
  std::uint64_t number_up_to(std::uint64_t most, std::string_view what);
  template <typename Number = std::uint64_t>
  Number number(std::string_view what) {
    return static_cast<Number>(number_up_to(std::numeric_limits<Number>::max(), what));
  }
  template <typename Index>
  Index choice(std::string_view what, Spellings table) {
    if (const auto index = take_from<Index>(table)) {
      return *index;
    }
    unknown(what, {table});
  }
  /// "4", "4,2", "4x2x1" or "(4,2,1)".
  Dim3 size(std::string_view what);
  /// "3", "0-7", "0..7" or a list of those, sorted and merged.
  std::vector<Range> ranges(std::uint64_t most, std::string_view what);

  void expect_end() const;
  [[noreturn]] void expected(std::string_view what) const;
  /// Fails at the next word, suggesting the nearest of the spellings in some tables.
  [[noreturn]] void unknown(std::string_view what, std::initializer_list<Spellings> known) const;

 private:
  std::string_view next_word() const;
  std::size_t unquoted_length(std::string_view flags) const;
  /// The next word, up to any operator in it.
  std::string_view next_name() const;
  /// Passes over `count` characters, and then any separators and comment.
  void skip(std::size_t count);

  std::string_view rest_;
  const NamedValues* named_;
};

}  // namespace gpusim
