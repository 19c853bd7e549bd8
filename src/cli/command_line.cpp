// The one file that includes Boost.Program_options, whose headers are slow to compile.

#include "cli/command_line.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <set>
#include <sstream>

#include "base/lists.hpp"
#include "base/suggest.hpp"
#include "base/text.hpp"
#include "cli/nvcc_flags.hpp"
#include "gpusim/error.hpp"

namespace gpusim::cli {
namespace {

namespace po = boost::program_options;

constexpr unsigned kHelpWidth = 100;

Options options_of(const Subcommand& subcommand) {
  return subcommand.options + Options{{"verbose,v", "", "say what is being done, and how fast"},
                                      {"help,h", "", "show this help"}};
}

po::options_description describe(const Options& options, std::string_view heading = "") {
  po::options_description description(std::string(heading), kHelpWidth);
  for (const Option& option : options) {
    const std::string name(option.name);
    const std::string help =
        fmt::format("{}{}", option.help, option.repeats ? " (repeatable)" : "");
    if (option.value.empty()) {
      description.add_options()(name.c_str(), help.c_str());
    } else {
      description.add_options()(name.c_str(),
                                po::value<std::string>()->value_name(std::string(option.value)),
                                help.c_str());
    }
  }
  return description;
}

Options group_of(Options options, std::string_view heading) {
  std::erase_if(options, [heading](const Option& option) { return option.heading != heading; });
  return options;
}

std::vector<po::option> split_into_options(const Options& options,
                                           const std::vector<std::string>& words) {
  // An abbreviation that works today would break in a script as soon as an option is added.
  const int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
  const po::options_description description = describe(options);
  try {
    return po::command_line_parser(words).options(description).style(style).run().options;
  } catch (const po::unknown_option& error) {
    const auto names =
        transformed(options, [](const auto& each) { return "--" + each.long_name(); });
    const std::string typed = error.get_option_name();
    const bool is_long = typed.starts_with("--");
    throw InputError("unknown option " + quote(typed) +
                     (is_long ? did_you_mean(typed.substr(0, typed.find('=')), names) : ""));
  } catch (const po::error& error) {
    throw InputError(printable(error.what()));
  }
}

/// Moves the operands that followed "--" to the program's arguments. The program itself may be the
/// first of them.
void take_program_arguments(const std::vector<std::string>& words, Arguments& arguments) {
  const auto dashes = std::ranges::find(words, "--");
  const std::ptrdiff_t after = dashes == words.end() ? 0 : words.end() - dashes - 1;
  std::vector<std::string>& operands = arguments.operands;
  const auto first = operands.end() - std::min(after, std::ssize(operands) - 1);
  arguments.program_arguments.assign(first, operands.end());
  operands.erase(first, operands.end());
}

void check_operands(const Subcommand& subcommand, const std::vector<std::string>& operands,
                    bool are_sources) {
  const std::string usage = fmt::format("usage: gpusim {} {}", subcommand.name, subcommand.usage);
  if (operands.size() < subcommand.operands.least) {
    throw InputError("too few arguments; " + usage);
  }
  if (operands.size() > subcommand.operands.most && !are_sources) {
    throw InputError(fmt::format("unexpected argument {}; {}",
                                 quote(operands[subcommand.operands.most]), usage));
  }
}

}  // namespace

Arguments parse_arguments(const Subcommand& subcommand, const std::vector<std::string>& words) {
  const Options options = options_of(subcommand);
  const bool compiles = std::ranges::count(options, "flag", &Option::name) > 0;
  Arguments arguments;
  for (const po::option& word :
       split_into_options(options, compiles ? with_nvcc_flags_passed(words) : words)) {
    const std::string value = word.value.empty() ? "" : word.value.front();
    if (word.string_key.empty()) {
      arguments.operands.push_back(value);
    } else if (value.starts_with("--") && word.original_tokens.size() > 1) {
      throw InputError(
          fmt::format("--{} needs a value, but is followed by {}", word.string_key, quote(value)));
    } else {
      arguments.options.emplace(word.string_key, value);
    }
  }
  for (const Option& option : options) {
    if (!option.repeats && arguments.options.count(option.long_name()) > 1) {
      throw InputError(fmt::format("--{} was given more than once", option.long_name()));
    }
  }
  const bool is_program = subcommand.is_program != nullptr && !arguments.operands.empty() &&
                          subcommand.is_program(arguments.operands.front());
  if (is_program) {
    take_program_arguments(words, arguments);
  }
  if (!arguments.has("help")) {
    check_operands(subcommand, arguments.operands, is_program && subcommand.operands.most == 1);
  }
  return arguments;
}

std::string help_for(const Subcommand& subcommand) {
  const Options options = options_of(subcommand);
  po::options_description all = describe(group_of(options, ""), "Options");
  std::set<std::string_view> listed = {""};
  for (const Option& option : options) {
    if (listed.insert(option.heading).second) {
      all.add(describe(group_of(options, option.heading), option.heading));
    }
  }
  std::ostringstream help;
  help << "Usage: gpusim " << subcommand.name << ' ' << subcommand.usage << "\n\n"
       << trim(subcommand.description) << "\n\n"
       << all;
  return help.str();
}

}  // namespace gpusim::cli
