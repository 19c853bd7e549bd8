#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/output_file.hpp"
#include "emulate/launch/inputs.hpp"

namespace gpusim::ptx {

/// A buffer that is written out after the launch. Everything here throws InputError.
class Dump {
 public:
  /// Takes "[TYPE:]ARGUMENT=FILE". The name and the path are checked now, before the kernel runs.
  Dump(const std::string& text, Inputs& inputs,
       const std::vector<std::filesystem::path>& input_files);

  void write();

 private:
  std::filesystem::path target_;
  NamedArray array_;
  OutputFile file_;
};

}  // namespace gpusim::ptx
