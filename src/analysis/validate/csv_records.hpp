#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "base/text_file.hpp"

namespace gpusim {

/// A CSV file that may have other text around its table, read a line at a time.
class CsvRecords {
 public:
  /// Throws InputError, as do the others.
  explicit CsvRecords(const std::filesystem::path& path);

  /// Moves on to the next line; false at the end of the file.
  bool next_line();
  const std::string& name() const { return name_; }
  const std::string& text() const { return text_; }
  std::uint64_t line() const { return line_; }

  /// The record that starts on this line. A quoted cell may take it on through further lines.
  std::vector<std::string> record(char separator);

  [[noreturn]] void fail(const std::string& cause) const;

 private:
  std::string name_;
  TextFile bytes_;
  std::string text_;
  std::uint64_t line_ = 0;
};

}  // namespace gpusim
