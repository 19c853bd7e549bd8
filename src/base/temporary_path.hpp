#pragma once

#include <filesystem>
#include <string_view>

namespace gpusim {

/// An unused path. Whatever is made there, a file or a folder with all that it holds, is removed
/// with this object, unless it has been renamed by then.
class TemporaryPath {
 public:
  /// The name is `prefix` and then random digits.
  TemporaryPath(const std::filesystem::path& folder, std::string_view prefix);
  TemporaryPath(const TemporaryPath&) = delete;
  TemporaryPath& operator=(const TemporaryPath&) = delete;
  ~TemporaryPath();

  /// A hidden name in the target's folder, so that it can be renamed to the target.
  static TemporaryPath beside(const std::filesystem::path& target);

  const std::filesystem::path& path() const { return path_; }

  /// Makes an empty folder there. It is safe while another thread handles a terminating signal.
  void make_folder() const;

  struct Entry;

 private:
  std::filesystem::path path_;
  Entry* entry_;
};

/// Makes Ctrl-C and the other terminating signals remove every TemporaryPath, and so every
/// unfinished output, before they end the process. For a program's main function; the library never
/// installs a handler by itself.
void remove_unfinished_output_on_signals();

}  // namespace gpusim
