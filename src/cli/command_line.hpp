#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpusim::cli {

constexpr int kExitDone = 0;
constexpr int kExitFailed = 1;    ///< Also for a result that is out of tolerance.
constexpr int kExitBadInput = 2;  ///< Also for bad usage.

struct Option {
  std::string_view name;   ///< "json" for --json; "output,o" adds -o.
  std::string_view value;  ///< What the help calls its value, such as "FILE"; empty for a flag.
  std::string_view help;
  bool repeats = false;
  bool is_output = false;
  std::string_view heading;  ///< Of its group in the help; empty for the main one.

  std::string long_name() const { return std::string(name.substr(0, name.find(','))); }
};
using Options = std::vector<Option>;

/// Joins groups of options, such as those of common_options.hpp.
Options operator+(Options first, const Options& second);
/// Makes a group that the help lists apart.
Options under_heading(std::string_view heading, Options options);
/// For an option that names where something is written. No two may name the same place.
Option as_output(Option option);

/// What followed a subcommand's name. Options are asked for by their long names.
struct Arguments {
  std::multimap<std::string, std::string, std::less<>> options;
  /// The words that belong to no option, and all that follow "--".
  std::vector<std::string> operands;
  /// What follows "--" instead, if the first operand is a program that gpusim is to run.
  std::vector<std::string> program_arguments;

  bool has(std::string_view option) const { return options.contains(option); }
  std::optional<std::string> value(std::string_view option) const;
  /// Throws InputError if the option was not given.
  std::string required(std::string_view option) const;
  /// Of an option that repeats, in the order given.
  std::vector<std::string> values(std::string_view option) const;
  /// Throws InputError unless the value is a whole number in the range.
  std::optional<std::uint32_t> number(std::string_view option, std::uint32_t least,
                                      std::uint32_t most) const;
  /// The same for bytes, which may have a unit: 48KiB.
  std::optional<std::uint64_t> size(std::string_view option, std::uint64_t least,
                                    std::uint64_t most) const;
  /// Throws InputError unless the value is one of the choices.
  std::optional<std::string> choice(std::string_view option,
                                    const std::vector<std::string>& choices) const;

  /// Throws InputError if `option` was given with any of the others.
  void refuse_together(std::string_view option, const std::vector<std::string_view>& others) const;
  /// Throws InputError, with the option's name before `reason`, if any of these was given.
  void refuse(const Options& group, std::string_view reason) const;
};

struct Subcommand {
  static constexpr std::size_t kAnyNumber = std::numeric_limits<std::size_t>::max();

  std::string_view name;
  std::string_view summary;      ///< A few words, for the list of subcommands.
  std::string_view usage;        ///< What follows the name, such as "TRACE [OPTIONS]".
  std::string_view description;  ///< For --help, as it is to be printed, with examples.
  Options options;
  struct {
    std::size_t least = 0;
    std::size_t most = 0;
  } operands;
  /// Writes results to std::cout and returns the exit status. InputError means kExitBadInput, and
  /// any other exception kExitFailed.
  int (*run)(const Arguments&) = nullptr;
  /// For a subcommand that runs programs. One that takes one operand then takes any number, which
  /// are the program's sources.
  bool (*is_program)(const std::string& operand) = nullptr;
};

/// Every subcommand also takes --help and --verbose. Throws InputError.
Arguments parse_arguments(const Subcommand& subcommand, const std::vector<std::string>& words);

std::string help_for(const Subcommand& subcommand);

/// The running executable, for the workflows that need its path or the files installed with it.
inline std::filesystem::path this_program() {
  return std::filesystem::read_symlink("/proc/self/exe");
}

}  // namespace gpusim::cli
