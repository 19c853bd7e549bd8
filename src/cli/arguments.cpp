#include <fmt/core.h>

#include <algorithm>

#include "base/suggest.hpp"
#include "base/text.hpp"
#include "cli/command_line.hpp"
#include "config/value.hpp"
#include "gpusim/error.hpp"

namespace gpusim::cli {

Options operator+(Options first, const Options& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Options under_heading(std::string_view heading, Options options) {
  for (Option& option : options) {
    option.heading = heading;
  }
  return options;
}

Option as_output(Option option) {
  option.is_output = true;
  return option;
}

std::optional<std::string> Arguments::value(std::string_view option) const {
  const auto found = options.find(option);
  return found == options.end() ? std::nullopt : std::optional(found->second);
}

std::string Arguments::required(std::string_view option) const {
  if (!has(option)) {
    throw InputError(fmt::format("the option --{} is required", option));
  }
  return *value(option);
}

std::vector<std::string> Arguments::values(std::string_view option) const {
  std::vector<std::string> values;
  for (auto [entry, end] = options.equal_range(option); entry != end; ++entry) {
    values.push_back(entry->second);
  }
  return values;
}

std::optional<std::uint32_t> Arguments::number(std::string_view option, std::uint32_t least,
                                               std::uint32_t most) const {
  const std::optional<std::string> text = value(option);
  if (!text) {
    return std::nullopt;
  }
  const std::optional<std::uint64_t> number = parse_unsigned(*text);
  if (!number || *number < least || *number > most) {
    throw InputError(fmt::format("--{} cannot be {}: it takes a whole number from {} to {}", option,
                                 quote(*text), least, most));
  }
  return static_cast<std::uint32_t>(*number);
}

std::optional<std::uint64_t> Arguments::size(std::string_view option, std::uint64_t least,
                                             std::uint64_t most) const {
  const std::optional<std::string> text = value(option);
  if (!text) {
    return std::nullopt;
  }
  const std::string name = fmt::format("--{}", option);
  std::uint64_t field = 0;
  const Key key{
      name, &field, ValueKind::Size, {static_cast<double>(least), static_cast<double>(most)}};
  return static_cast<std::uint64_t>(parse_value(key, *text));
}

std::optional<std::string> Arguments::choice(std::string_view option,
                                             const std::vector<std::string>& choices) const {
  std::optional<std::string> text = value(option);
  if (text && std::find(choices.begin(), choices.end(), *text) == choices.end()) {
    throw InputError(fmt::format("--{} cannot be {}: it takes one of {}{}", option, quote(*text),
                                 join(choices, ", "), did_you_mean(*text, choices)));
  }
  return text;
}

void Arguments::refuse_together(std::string_view option,
                                const std::vector<std::string_view>& others) const {
  for (const std::string_view other : others) {
    if (has(option) && has(other)) {
      throw InputError(fmt::format("--{} and --{} cannot be used together", option, other));
    }
  }
}

void Arguments::refuse(const Options& group, std::string_view reason) const {
  for (const Option& option : group) {
    if (has(option.long_name())) {
      throw InputError(fmt::format("--{} {}", option.long_name(), reason));
    }
  }
}

}  // namespace gpusim::cli
