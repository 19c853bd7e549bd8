#pragma once

#include <filesystem>

#include "base/temporary_path.hpp"

namespace gpusim {

/// An empty folder in $TMPDIR, removed afterwards with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder() : name_(std::filesystem::temp_directory_path(), "gpusim-") {
    name_.make_folder();
  }

  const std::filesystem::path& path() const { return name_.path(); }

 private:
  TemporaryPath name_;
};

}  // namespace gpusim
