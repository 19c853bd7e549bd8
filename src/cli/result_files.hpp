#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/output_file.hpp"
#include "cli/command_line.hpp"

namespace gpusim::cli {

/// Throws InputError if two of the options that are outputs name one place, by whatever names.
void refuse_output_clashes(const Options& options, const Arguments& arguments);

/// The files that options such as --json and --html ask for.
class ResultFiles {
 public:
  /// Refuses a bad path at once, and one that is an input or the config.
  ResultFiles(const Arguments& arguments, const std::vector<std::string>& options,
              std::vector<std::filesystem::path> inputs);

  /// Null if the option was not given.
  std::ostream* stream(const std::string& option);
  /// Makes the content only if the option was given.
  void write(const std::string& option, const std::function<std::string()>& content);
  void commit();

  /// Whether one of them is standard output, and so takes the place of the summary.
  bool takes_standard_output() const { return takes_standard_output_; }
  bool has_other_files() const { return files_.size() > (takes_standard_output_ ? 1 : 0); }

 private:
  std::map<std::string, OutputFile> files_;
  bool takes_standard_output_ = false;
};

}  // namespace gpusim::cli
