#include "cli/result_files.hpp"

#include <fmt/core.h>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "cli/standard_output.hpp"
#include "config/files.hpp"
#include "gpusim/error.hpp"

namespace gpusim::cli {
namespace {

struct NamedOutput {
  const Option* option = nullptr;
  std::string typed;

  bool is_folder() const { return option->value == "FOLDER"; }
  /// Ends in a slash, since the name of a folder may.
  std::filesystem::path place() const {
    return is_standard_output(typed) ? "-" : resolved(typed) / "";
  }
};

std::vector<NamedOutput> outputs_named(const Options& options, const Arguments& arguments) {
  std::vector<NamedOutput> outputs;
  for (const Option& option : options) {
    if (!option.is_output) {
      continue;
    }
    const bool is_assignment = option.value.ends_with("=FILE");
    for (const std::string& value : arguments.values(option.long_name())) {
      outputs.push_back({&option, is_assignment ? value.substr(value.find('=') + 1) : value});
    }
  }
  return outputs;
}

bool clash(const NamedOutput& first, const NamedOutput& second) {
  const bool follow_each_other = first.option == second.option && is_standard_output(first.typed);
  const bool share_a_folder = first.is_folder() && second.is_folder();
  return first.place() == second.place() && first.typed != "/dev/null" && !follow_each_other &&
         !share_a_folder;
}

}  // namespace

void refuse_output_clashes(const Options& options, const Arguments& arguments) {
  const std::vector<NamedOutput> outputs = outputs_named(options, arguments);
  for (auto later = outputs.begin(); later != outputs.end(); ++later) {
    for (auto earlier = outputs.begin(); earlier != later; ++earlier) {
      if (clash(*earlier, *later)) {
        throw InputError(fmt::format("two outputs would both go to {}: --{} and --{}",
                                     quote(later->typed), earlier->option->long_name(),
                                     later->option->long_name()));
      }
    }
  }
}

ResultFiles::ResultFiles(const Arguments& arguments, const std::vector<std::string>& options,
                         std::vector<std::filesystem::path> inputs) {
  for (const std::string& config : arguments.values("config")) {
    append_range(inputs, config_files(config));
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
