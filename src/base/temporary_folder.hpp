#pragma once

#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "base/temporary_path.hpp"

namespace gpusim {

/// An empty folder in $TMPDIR, removed afterwards with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder() : name_(std::filesystem::temp_directory_path(), "gpusim-") {
    if (::mkdir(path().c_str(), S_IRWXU) != 0) {
      const int error = errno;
      throw std::system_error(error, std::generic_category(), "cannot make " + path().string());
    }
  }

  const std::filesystem::path& path() const { return name_.path(); }

 private:
  TemporaryPath name_;
};

}  // namespace gpusim
