#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "base/text.hpp"
#include "trace/line_reader.hpp"

namespace gpusim {

/// Takes the words and numbers of a machine-written line in turn, at hundreds of megabytes a
/// second. `what` names a field for the error that follows if it is missing or malformed.
class Tokens {
 public:
  /// `line` must be, or be part of, the one that `lines` gave last.
  Tokens(std::string_view line, const LineReader& lines)
      : next_(line.data()), end_(line.data() + line.size()), lines_(lines) {
    skip_spaces();
  }

  bool empty() const { return next_ == end_; }
  std::string_view rest() const { return {next_, static_cast<std::size_t>(end_ - next_)}; }

  /// The text that has been taken since rest() was `earlier`.
  std::string_view taken_from(std::string_view earlier) const {
    return trim(earlier.substr(0, earlier.size() - rest().size()));
  }

  /// Passes over `words` if the rest starts with exactly those.
  bool take(std::string_view words) {
    if (!starts_with(words) || !ends_word(next_ + words.size())) {
      return false;
    }
    next_ += words.size();
    skip_spaces();
    return true;
  }

  /// The same, if they are all of the rest.
  bool take_all(std::string_view words) { return rest().size() == words.size() && take(words); }

  std::string_view word(const char* what) {
    const char* const start = next_;
    while (!ends_word(next_)) {
      ++next_;
    }
    const std::string_view taken(start, static_cast<std::size_t>(next_ - start));
    end_field(start, !taken.empty(), what);
    return taken;
  }

  /// With or without "0x".
  std::uint64_t hex(const char* what, unsigned most_digits = 16) {
    const char* const start = next_;
    if (end_ - next_ > 2 && next_[0] == '0' && (next_[1] | 0x20) == 'x') {
      next_ += 2;
    }
    const char* const digits = next_;
    const char* cursor = next_;
    std::uint64_t value = 0;
    for (; cursor != end_ && digit_value(*cursor) < 16; ++cursor) {
      value = value * 16 + digit_value(*cursor);
    }
    next_ = cursor;
    end_field(start, cursor != digits && cursor - digits <= most_digits, what);
    return value;
  }

  /// A number that may be negative, modulo 2^64.
  std::uint64_t signed_decimal(const char* what) {
    const bool negative = *next_ == '-';
    const char* const digits = next_ + static_cast<int>(negative);
    const char* cursor = digits;
    const std::uint64_t value = take_up_to_eight_digits(cursor);
    if (cursor == digits || !ends_plainly(cursor)) [[unlikely]] {
      return unusual_decimal(what);
    }
    return negative ? 0 - value : value;
  }

  std::uint32_t decimal(const char* what, std::uint32_t most = 0xffffffff) {
    const char* const start = next_;
    const bool one_digit = is_digit(*start) && ends_plainly(start + 1);
    const std::uint64_t value = one_digit ? *start - '0' : signed_decimal(what);
    if (value > most) {
      fail(start, what);
    }
    return static_cast<std::uint32_t>(value);
  }

  /// Fails at the next word, which is not `what`.
  [[noreturn]] void expected(const char* what) const { fail(next_, what); }

 private:
  static unsigned digit_value(char c) {
    static constexpr auto kValues = [] {
      std::array<std::uint8_t, 256> values{};
      values.fill(16);
      for (std::uint8_t digit = 0; digit < 16; ++digit) {
        values["0123456789abcdef"[digit]] = digit;
        values["0123456789ABCDEF"[digit]] = digit;
      }
      return values;
    }();
    return kValues[static_cast<unsigned char>(c)];
  }

  static std::uint64_t eight_bytes_at(const char* place) {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, place, sizeof bytes);
    return bytes;
  }

  /// Eight bytes at a time, which for a few dozen is quicker than a call.
  bool starts_with(std::string_view words) const {
    if (words.size() < 8 || words.size() > rest().size()) {
      return rest().starts_with(words);
    }
    const auto difference_at = [&](std::size_t place) {
      return eight_bytes_at(next_ + place) ^ eight_bytes_at(words.data() + place);
    };
    std::uint64_t differences = difference_at(words.size() - 8);
    for (std::size_t place = 0; differences == 0 && place + 8 < words.size(); place += 8) {
      differences = difference_at(place);
    }
    return differences == 0;
  }

  /// One that is long, malformed, or followed by more than a single space.
  [[gnu::noinline]] std::uint64_t unusual_decimal(const char* what) {
    const char* const start = next_;
    const bool negative = next_ != end_ && *next_ == '-';
    const char* const digits = next_ + static_cast<int>(negative);
    const char* cursor = digits;
    std::uint64_t value = end_ - cursor >= 8 ? take_up_to_eight_digits(cursor) : 0;
    for (; cursor != end_ && is_digit(*cursor); ++cursor) {
      value = value * 10 + static_cast<unsigned>(*cursor - '0');
    }
    next_ = cursor;
    const std::string_view number(digits, static_cast<std::size_t>(cursor - digits));
    constexpr std::size_t kDigitsThatAlwaysFit = 19;
    end_field(start,
              !number.empty() && (number.size() <= kDigitsThatAlwaysFit || parse_unsigned(number)),
              what);
    return negative ? 0 - value : value;
  }

  /// Does them all at once, since a loop over random deltas mispredicts where each one ends. It
  /// may look past the end of the line, which LineReader allows.
  static std::uint64_t take_up_to_eight_digits(const char*& cursor) {
    constexpr std::uint64_t kEachByte = 0x0101010101010101;
    std::uint64_t values = eight_bytes_at(cursor);
    values ^= kEachByte * '0';
    const std::uint64_t above_nine = ((values + kEachByte * 0x76) | values) & (kEachByte * 0x80);
    const int count = std::countr_zero(above_nine) / 8;
    cursor += count;
    // With zeros in front, neighbours are joined into pairs, fours and then all eight.
    values = count == 0 ? 0 : values << (64 - 8 * count);
    values = (values * 10 + (values >> 8)) & 0x00ff00ff00ff00ff;
    values = (values * 100 + (values >> 16)) & 0x0000ffff0000ffff;
    return (values * 10000 + (values >> 32)) & 0xffffffff;
  }

  bool ends_word(const char* place) const { return place == end_ || is_space(*place); }

  /// Moves on past a field that ends at `stop`, if the line ends there or a single space follows.
  bool ends_plainly(const char* stop) {
    if (stop < end_ && stop[0] == ' ' && stop[1] > ' ') {
      next_ = stop + 1;
      return true;
    }
    next_ = stop == end_ ? stop : next_;
    return stop == end_;
  }

  void skip_spaces() {
    const char* cursor = next_;
    while (cursor != end_ && is_space(*cursor)) {
      ++cursor;
    }
    next_ = cursor;
  }

  void end_field(const char* start, bool well_formed, const char* what) {
    if (well_formed && ends_plainly(next_)) [[likely]] {
      return;
    }
    if (!well_formed || !ends_word(next_)) {
      fail(start, what);
    }
    skip_spaces();
  }

  [[noreturn, gnu::noinline]] void fail(const char* start, const char* what) const {
    const auto words = split_words({start, static_cast<std::size_t>(end_ - start)});
    lines_.fail(words.empty() ? std::string("the line is cut off before ") + what
                              : std::string("expected ") + what + ", not " + quote(words.front()));
  }

  const char* next_;
  const char* end_;
  const LineReader& lines_;
};

}  // namespace gpusim
