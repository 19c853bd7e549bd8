#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/text_file.hpp"

namespace gpusim {

/// Reads a TextFile, or the text that a .tracez file stands for, line by line in bounded memory.
class LineReader {
 public:
  /// This many bytes after a line may be read, whatever they hold.
  static constexpr std::size_t kSlack = 16;

  explicit LineReader(File file);
  LineReader(const LineReader&) = delete;
  LineReader& operator=(const LineReader&) = delete;

  const std::string& name() const { return file_.file().name(); }
  /// Of the line that next() last gave, from 1.
  std::uint64_t line_number() const { return line_number_; }

  /// The text that is buffered and not yet read: at first, enough to tell the format by.
  std::string_view peek() const { return {&buffer_[start_], end_ - start_}; }
  /// The next line, trimmed, which lasts until the next call. Nothing at the end.
  std::optional<std::string_view> next();
  /// The next bytes, whatever they are; none at the end.
  std::string_view next_bytes();

  /// Throws an InputError about the current line.
  [[noreturn, gnu::noinline]] void fail(const std::string& cause) const;

 private:
  /// Reads more, keeping what is unread; false if there is no more.
  [[gnu::noinline]] bool refill();

  TextFile file_;
  std::unique_ptr<std::streambuf> tracez_;
  std::streambuf* text_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  bool ended_ = false;
  bool lone_returns_ = false;
  std::uint64_t line_number_ = 0;
};

}  // namespace gpusim
