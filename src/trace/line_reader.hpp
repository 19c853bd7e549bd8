#pragma once

#include <array>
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

  /// A place between two lines of a plain file.
  struct Bookmark {
    std::uint64_t offset = 0;
    std::uint64_t lines = 0;  ///< That are passed over to get there.
    /// What follows. It often lasts up to the next skip, and the file need then not be read.
    std::array<char, 176> text{};
    std::size_t text_size = 0;
  };

  explicit LineReader(File file);
  /// Reads a plain file from `offset`, and numbers the lines from there. `file` must outlive this.
  LineReader(const File& file, std::uint64_t offset);
  LineReader(const LineReader&) = delete;
  LineReader& operator=(const LineReader&) = delete;

  const File& file() const { return file_; }
  const std::string& name() const { return file_.name(); }
  /// Of the line that next() last gave, from 1.
  std::uint64_t line_number() const { return line_number_; }

  /// The text that is buffered and not yet read: at first, enough to tell the format by.
  std::string_view peek() const { return {&buffer_[start_], end_ - start_}; }
  /// The next line, trimmed, which lasts until the next call. Nothing at the end.
  std::optional<std::string_view> next();
  /// The next bytes, whatever they are; none at the end.
  std::string_view next_bytes();

  /// Whether the text is the file's own bytes, and can be read from any offset.
  bool is_plain() const { return text_ == nullptr; }
  // These are for a plain file.
  /// Of the line that next() last gave.
  std::uint64_t line_offset() const { return line_offset_; }
  bool next_starts_with(std::string_view text);
  /// The present place, for a reader of the same file that is at the line with this number here.
  Bookmark bookmark(std::uint64_t from_line) const;
  void skip_to(const Bookmark& place);

  /// Throws an InputError about the current line.
  [[noreturn, gnu::noinline]] void fail(const std::string& cause) const;

 private:
  /// Reads more, keeping what is unread; false if there is no more.
  [[gnu::noinline]] bool refill();
  bool holds_own_bytes() const;

  std::optional<TextFile> decoded_;
  const File& file_;
  std::unique_ptr<std::streambuf> tracez_;
  std::streambuf* text_ = nullptr;
  std::string buffer_;
  std::uint64_t buffer_offset_ = 0;  ///< In the text.
  std::uint64_t line_offset_ = 0;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  bool ended_ = false;
  bool lone_returns_ = false;
  std::uint64_t line_number_ = 0;
};

}  // namespace gpusim
