#include "config/gpgpusim_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim {
namespace {

bool is_option_name(std::string_view word) {
  return word.size() > 1 && word[0] == '-' &&
         std::isalpha(static_cast<unsigned char>(word[1])) != 0;
}

/// The words of a line, without its comment. A Markdown fence counts as one.
std::vector<std::string_view> words_of_line(std::string_view line) {
  return split_words(line.substr(0, line.starts_with("```") ? 0 : line.find('#')));
}

}  // namespace

bool is_gpgpusim_config(std::string_view text) {
  for (const std::string_view line : split(text, '\n')) {
    if (const std::vector<std::string_view> words = words_of_line(line); !words.empty()) {
      return is_option_name(words.front());
    }
  }
  return false;
}

GpgpusimOptions::GpgpusimOptions(std::string_view text, std::string file) : file_(std::move(file)) {
  Option* last = nullptr;
  bool in_quotes = false;  // A quoted value may go on over several lines.
  std::uint64_t number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    for (const std::string_view word : words_of_line(line)) {
      if (!in_quotes && is_option_name(word)) {
        const std::string name(word.substr(1));
        last = &(options_[to_lower(name)] = {.name = name, .line = number});
        continue;
      }
      if (last == nullptr || (!in_quotes && !last->value.empty())) {
        throw InputError(file_, number,
                         quote(word) + " is not an option of GPGPU-Sim, nor the one value of one");
      }
      in_quotes = in_quotes != (std::ranges::count(word, '"') % 2 == 1);
      last->value += replace_all(word, "\"", "");
    }
  }
  if (in_quotes) {
    fail(*last, "its quote is never closed");
  }
}

const GpgpusimOptions::Option* GpgpusimOptions::take(std::string_view name) {
  const auto found = options_.find(name);
  if (found == options_.end()) {
    return nullptr;
  }
  found->second.taken = true;
  return &found->second;
}

void GpgpusimOptions::put_back(const Option& option) {
  options_.at(to_lower(option.name)).taken = false;
}

double GpgpusimOptions::number(const Option& option, std::string_view text) const {
  constexpr double kLargest = 1e12;
  const double value = parse_floating(text).value_or(-1);
  if (!(value >= 0 && value <= kLargest)) {
    fail(option, quote(text) + " is not a number from 0 to 10^12");
  }
  return value;
}

void GpgpusimOptions::fail(const Option& option, const std::string& cause) const {
  throw InputError(file_, option.line,
                   fmt::format("GPGPU-Sim's option {}: {}", quote("-" + option.name), cause));
}

std::vector<std::string> GpgpusimOptions::not_taken() const {
  std::multimap<std::uint64_t, std::string> by_line;
  for (const auto& [name, option] : options_) {
    if (!option.taken) {
      by_line.emplace(option.line, printable("-" + option.name));
    }
  }
  std::vector<std::string> names;
  for (const auto& [line, name] : by_line) {
    names.push_back(name);
  }
  return names;
}

}  // namespace gpusim
