// The buffers that are written out after a launch. Everything here throws InputError.
#pragma once

#include <filesystem>
#include <list>
#include <string>
#include <vector>

#include "base/output_file.hpp"
#include "emulate/launch/inputs.hpp"

namespace gpusim::ptx {

class Dumps {
 public:
  /// Takes "[TYPE:]ARGUMENT=FILE" for each. Names and paths are checked now, before the kernel
  /// runs.
  Dumps(const std::vector<std::string>& texts, Inputs& inputs,
        const std::vector<std::filesystem::path>& input_files);

  void write();

 private:
  struct Dump {
    Dump(NamedArray source, const std::filesystem::path& path,
         const std::vector<std::filesystem::path>& input_files)
        : array(source), as_text(holds_text(path)), file(path, input_files) {}

    NamedArray array;
    bool as_text;
    OutputFile file;
  };

  std::list<Dump> dumps_;
};

}  // namespace gpusim::ptx
