#include "sweep/job_script.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "render/wording.hpp"

namespace gpusim::sweep {
namespace {

/// As one word that the shell does nothing with.
std::string shell_word(std::string_view text) {
  std::string word = "'";
  for (const char character : text) {
    word += character == '\'' ? R"('\'')" : std::string(1, character);
  }
  return word + "'";
}

std::string option_word(std::string_view option, std::string_view value) {
  return fmt::format(" --{}={}", option, shell_word(value));
}

std::string options_of_study(const Study& study, const Store& store) {
  std::string words = option_word("store", std::filesystem::absolute(store.folder()).string()) +
                      option_word("caches", gpusim::name_of(study.caches));
  for (const std::string& choice : study.kernels) {
    words += option_word("kernel", choice);
  }
  for (const auto& [option, number] :
       {std::pair{"bytes", study.import.bytes}, std::pair{"lanes", study.import.lanes},
        std::pair{"warps", study.import.warps}}) {
    words += number ? option_word(option, std::to_string(*number)) : "";
  }
  return words;
}

std::string arguments_of_run(const Plan& plan, const Run& run) {
  const TracePath& trace = plan.workloads[run.workload].source;
  if (!std::filesystem::is_regular_file(trace.path) && !std::filesystem::is_directory(trace.path)) {
    throw InputError(
        fmt::format("a job cannot read the trace {}; put it in a file", quote(trace.written)));
  }
  const Config& config = plan.points[run.point].config;
  std::string words = shell_word(std::filesystem::absolute(trace.path).string()) +
                      option_word("config", config.preset());
  for (const std::string& assignment : overrides_of(config)) {
    words += option_word("set", assignment);
  }
  return words;
}

}  // namespace

std::string job_script(const std::filesystem::path& program, const Plan& plan, const Store& store,
                       std::span<const Task> tasks) {
  std::string script =
      fmt::format(R"(#!/bin/sh
# Written by gpusim sweep.
status=0
sweep() {{
  {} sweep{} --threads="${{SLURM_CPUS_PER_TASK:-1}}" "$@" || status=1
}}
case $SLURM_ARRAY_TASK_ID in
)",
                  shell_word(program.string()), options_of_study(plan.study, store));
  for (std::size_t task = 0; task < tasks.size(); ++task) {
    script += fmt::format("{})\n", task);
    for (const Run& run : tasks[task]) {
      script += fmt::format("  sweep {}\n", arguments_of_run(plan, run));
    }
    script += "  ;;\n";
  }
  return script + "esac\nexit $status\n";
}

}  // namespace gpusim::sweep
