#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>

#include "base/text.hpp"
#include "config/document.hpp"
#include "gpusim/error.hpp"

namespace gpusim {
namespace {

/// Every entry has a copy of its tables' names, and some of their line, so both are bounded.
constexpr std::size_t kLongestKey = 1000;
constexpr std::size_t kMostCopiedFromLine = 200;

/// The length of the TOML string, of any of the four kinds, with which `text` starts.
std::size_t string_length(std::string_view text) {
  const char mark = text.front();
  const std::string delimiter(text.starts_with(std::string(3, mark)) ? 3 : 1, mark);
  std::size_t end = delimiter.size();
  while (end < text.size() && !text.substr(end).starts_with(delimiter)) {
    end += mark == '"' && text[end] == '\\' ? 2 : 1;
  }
  // Quotes that touch the closing delimiter belong to the string.
  return std::min(text.find_first_not_of(mark, end), text.size());
}

/// Whether a value such as 50MiB or round_robin needs quotes to be TOML.
bool is_bare_text(std::string_view value) {
  if (value.empty() || value.find_first_of("\"'[]{}") != std::string_view::npos) {
    return false;
  }
  try {
    return toml::parse(fmt::format("key={}", value)).empty();
  } catch (const toml::parse_error&) {
    return true;
  }
}

/// Quotes bare values, and makes comments of the Markdown fences that come along when a file is
/// copied from a page. Every line keeps its number.
std::string as_strict_toml(std::string_view text) {
  std::string strict;
  while (!text.empty()) {
    std::size_t length = 1;
    if (text.front() == '"' || text.front() == '\'') {
      length = string_length(text);
    } else if (text.front() == '#' || text.starts_with("```")) {
      strict += '#';
      length = std::min(text.find('\n'), text.size());
    } else if (text.front() == '=') {
      // The search stops at a second '=', so that a long inline table is scanned only once.
      const std::size_t end = std::min(text.find_first_of("=#\n", 1), text.size());
      const std::string_view value = trim(text.substr(1, end - 1));
      if (!text.substr(end).starts_with('=') && is_bare_text(value)) {
        strict += fmt::format("= '{}'", value);
        text.remove_prefix(value.end() - text.begin());
        continue;
      }
    }
    strict += text.substr(0, length);
    text.remove_prefix(length);
  }
  return strict;
}

/// Each dot of a key opens a table, and tables are walked and freed recursively.
void refuse_deep_keys(std::string_view text, const std::string& file) {
  constexpr std::ptrdiff_t kMostDots = 256;
  std::uint64_t number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    if (!line.starts_with('#') && std::ranges::count(line, '.') > kMostDots) {
      throw InputError(file, number, fmt::format("{} has over {} dots", quote(line), kMostDots));
    }
  }
}

toml::table parse_table(std::string_view text, const std::string& file) {
  try {
    return toml::parse(as_strict_toml(text));
  } catch (const toml::parse_error& error) {
    const std::vector<std::string_view> lines = split(text, '\n');
    const std::size_t line = error.source().begin.line;
    throw InputError(file, line,
                     fmt::format("cannot read {} as TOML: {}",
                                 quote(lines[std::clamp<std::size_t>(line, 1, lines.size()) - 1]),
                                 printable(error.description())));
  }
}

/// Turns nested tables into entries with dotted keys.
class Flattener {
 public:
  Flattener(std::string_view text, const std::string& file)
      : lines_(split(text, '\n')), file_(file) {}

  void add(const toml::table& table, const std::string& prefix) {
    for (const auto& [name, node] : table) {
      const std::string key = prefix + std::string(name.str());
      if (key.size() > kLongestKey) {
        throw InputError(file_, node.source().begin.line,
                         fmt::format("the key {} is over {} bytes long", quote(key), kLongestKey));
      }
      if (const toml::table* inner = node.as_table()) {
        add(*inner, key + ".");
      } else {
        entries_.push_back(entry_of(key, node));
      }
    }
  }

  std::vector<DocumentEntry> take_in_order() {
    std::ranges::stable_sort(entries_, {}, &DocumentEntry::line);
    return std::move(entries_);
  }

 private:
  DocumentEntry entry_of(const std::string& key, const toml::node& node) const {
    DocumentEntry entry{.key = key, .text = text_of(node), .line = node.source().begin.line};
    if (const toml::array* list = node.as_array()) {
      entry.is_list = true;
      for (const toml::node& item : *list) {
        entry.items.push_back(text_of(item));
      }
    }
    return entry;
  }

  std::string text_of(const toml::node& node) const {
    if (const auto* text = node.as_string()) {
      return text->get();
    }
    if (const auto* integer = node.as_integer()) {
      return fmt::format("{}", integer->get());
    }
    if (const auto* number = node.as_floating_point()) {
      return fmt::format("{}", number->get());
    }
    if (const auto* boolean = node.as_boolean()) {
      return boolean->get() ? "true" : "false";
    }
    // No key takes anything else, so this is only for an error to quote.
    const std::size_t number = std::clamp<std::size_t>(node.source().begin.line, 1, lines_.size());
    const std::string_view line = lines_[number - 1].substr(0, kMostCopiedFromLine);
    return std::string(trim(line.substr(line.find('=') + 1)));
  }

  std::vector<std::string_view> lines_;
  const std::string& file_;
  std::vector<DocumentEntry> entries_;
};

}  // namespace

std::vector<DocumentEntry> parse_toml(std::string_view text, const std::string& file) {
  refuse_deep_keys(text, file);
  const toml::table table = parse_table(text, file);
  Flattener flattener(text, file);
  flattener.add(table, "");
  std::vector<DocumentEntry> entries = flattener.take_in_order();
  if (const auto version = std::ranges::find(entries, "version", &DocumentEntry::key);
      version != entries.end()) {
    check_version(*version, kSettingsVersion, file);
    entries.erase(version);
  }
  return entries;
}

}  // namespace gpusim
