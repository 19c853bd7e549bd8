#pragma once

#include <filesystem>
#include <fstream>
#include <string_view>
#include <vector>

#include "base/temporary_path.hpp"

namespace gpusim {

/// A file that appears whole or not at all: it is written under another name beside its target,
/// and takes the target's place on commit(). A device or a pipe is written directly, and "-" is
/// standard output.
class OutputFile {
 public:
  /// Throws InputError if the target cannot be written, or is one of `inputs`. Make it before the
  /// work starts, so that a bad path costs nothing.
  explicit OutputFile(const std::filesystem::path& target,
                      const std::vector<std::filesystem::path>& inputs = {});

  /// Write to one of these two: the stream, or the file at the path.
  std::ostream& stream();
  const std::filesystem::path& path() const { return path_; }
  /// True for standard output, a device or a pipe, where path() cannot be read back.
  bool is_direct() const { return path_ == target_; }

  /// Throws std::system_error if anything failed to be written, as on a full disk.
  void commit();

 private:
  bool finish_writing();

  std::filesystem::path target_;
  TemporaryPath unfinished_;
  std::filesystem::path path_;
  std::ofstream stream_;
};

/// Writes a whole file at once, through an OutputFile.
void write_file(const std::filesystem::path& target, std::string_view content,
                const std::vector<std::filesystem::path>& inputs = {});

/// The canonical form of a path, whether or not a file is there yet.
std::filesystem::path resolved(const std::filesystem::path& path);

/// Throws InputError if `target` is one of `inputs`, by whatever name.
void refuse_to_replace(const std::filesystem::path& target,
                       const std::vector<std::filesystem::path>& inputs);

}  // namespace gpusim
