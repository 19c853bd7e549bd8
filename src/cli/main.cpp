#include <fmt/core.h>

#include <iostream>

#include "base/host_memory.hpp"
#include "base/output_file.hpp"
#include "base/suggest.hpp"
#include "base/text.hpp"
#include "cli/log.hpp"
#include "cli/result_files.hpp"
#include "cli/standard_output.hpp"
#include "cli/subcommands.hpp"
#include "gpusim/error.hpp"

namespace gpusim::cli {
namespace {

std::string general_help() {
  std::string help =
      "gpusim simulates a GPU's memory system, cycle by cycle, from a CUDA program or its "
      "trace.\n\n"
      "Usage: gpusim COMMAND [ARGUMENTS]\n\nCommands:\n";
  for (const Subcommand& subcommand : subcommands()) {
    help += fmt::format("  {:<13}{}\n", subcommand.name, subcommand.summary);
  }
  return help + "\n'gpusim COMMAND --help' describes one; 'gpusim --version' gives the version.\n";
}

Subcommand find_subcommand(const std::string& name) {
  std::vector<std::string> names;
  for (const Subcommand& subcommand : subcommands()) {
    if (subcommand.name == name) {
      return subcommand;
    }
    names.emplace_back(subcommand.name);
  }
  std::error_code unreadable;
  if (std::filesystem::exists(name, unreadable)) {
    throw InputError(fmt::format("{} is no command; to simulate it, use 'gpusim run {}'",
                                 quote(name), printable(name)));
  }
  throw InputError(fmt::format("unknown command {}{}; 'gpusim --help' lists them", quote(name),
                               name.starts_with('-') ? "" : did_you_mean(name, names)));
}

int dispatch(const std::vector<std::string>& words) {
  if (words.empty()) {
    std::cerr << general_help();
    return kExitBadInput;
  }
  const std::string& first = words.front();
  if (first == "--version" || first == "version") {
    std::cout << "gpusim " GPUSIM_VERSION "\n";
    return kExitDone;
  }
  if (first == "--help" || first == "-h" || first == "help") {
    std::cout << (words.size() == 1 ? general_help() : help_for(find_subcommand(words[1])));
    return kExitDone;
  }
  const Subcommand subcommand = find_subcommand(first);
  const Arguments arguments = parse_arguments(subcommand, {words.begin() + 1, words.end()});
  if (arguments.has("help")) {
    std::cout << help_for(subcommand);
    return kExitDone;
  }
  if (arguments.has("verbose")) {
    show_details();
  }
  refuse_output_clashes(subcommand.options, arguments);
  return subcommand.run(arguments);
}

/// Results so far go out first, so that the error is the last thing on the screen.
int fail(std::string_view message, int status) {
  std::cout.flush();
  log_error(message);
  return status;
}

int run_program(const std::vector<std::string>& words) {
  remove_unfinished_output_on_signals();
  gpusim::use_huge_pages();
  StandardOutput output;
  try {
    const int status = dispatch(words);
    output.finish();
    return status;
  } catch (const InputError& error) {
    return fail(error.what(), kExitBadInput);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", kExitFailed);
  } catch (const std::system_error& error) {
    const bool reader_left = output.reader_left() && error.code() == std::errc::broken_pipe;
    return reader_left ? kExitDone : fail(error.what(), kExitFailed);
  } catch (const std::exception& error) {
    return fail(error.what(), kExitFailed);
  }
}

}  // namespace
}  // namespace gpusim::cli

int main(int argc, char** argv) {
  return gpusim::cli::run_program({argv + 1, argv + argc});
}
