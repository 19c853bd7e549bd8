#include "cli/result_files.hpp"

#include <algorithm>

#include "cli/standard_output.hpp"
#include "config/files.hpp"

namespace gpusim::cli {

ResultFiles::ResultFiles(const Arguments& arguments, const std::vector<std::string>& options,
                         std::vector<std::filesystem::path> inputs) {
  for (const std::string& config : arguments.values("config")) {
    std::ranges::copy(config_files(config), std::back_inserter(inputs));
  }
  for (const std::string& option : options) {
    const std::optional<std::string> path = arguments.value(option);
    if (!path) {
      continue;
    }
    const std::string target = is_standard_output(*path) ? "-" : *path;
    files_.try_emplace(option, target, inputs);
    takes_standard_output_ = takes_standard_output_ || target == "-";
  }
}

std::ostream* ResultFiles::stream(const std::string& option) {
  const auto found = files_.find(option);
  return found == files_.end() ? nullptr : &found->second.stream();
}

void ResultFiles::write(const std::string& option, const std::function<std::string()>& content) {
  if (std::ostream* const out = stream(option)) {
    *out << content();
  }
}

void ResultFiles::commit() {
  // Real files first: a pipe that has closed must not cost them.
  for (const bool direct : {false, true}) {
    for (auto& [option, file] : files_) {
      if (file.is_direct() == direct) {
        file.commit();
      }
    }
  }
}

}  // namespace gpusim::cli
