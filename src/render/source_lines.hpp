#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace gpusim {

/// Finds the source that a trace names. A trace may come from anywhere, so only files with the
/// suffix of source code are read.
class SourceLines {
 public:
  /// A file is sought under each folder by ever shorter suffixes of its path, then at that path.
  explicit SourceLines(std::vector<std::filesystem::path> folders) : folders_(std::move(folders)) {}

  /// Printable and trimmed; empty if the file or the line cannot be found.
  std::string line(const std::string& file, std::uint32_t number);
  /// Whether it has the suffix of source code and was not found, so that a folder could supply it.
  bool is_missing(const std::string& file);
  /// Empty if it cannot be found.
  std::filesystem::path find(const std::filesystem::path& recorded) const;

 private:
  /// Nothing if the file was not found.
  using Lines = std::optional<std::vector<std::string>>;

  const Lines& lines_of(const std::string& file);

  std::vector<std::filesystem::path> folders_;
  std::map<std::string, Lines> files_;
};

}  // namespace gpusim
