#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>

#include "base/text.hpp"
#include "config/document.hpp"
#include "gpusim/error.hpp"

namespace gpusim {
namespace {

/// Each bare value costs a fresh parse. This is enough for every key of a config to have one.
constexpr std::size_t kMostReparsedBytes = std::size_t{16} << 20;
/// Every entry has a copy of its tables' names, and some of their line, so both are bounded.
constexpr std::size_t kLongestKey = 1000;
constexpr std::size_t kMostCopiedFromLine = 200;

std::string_view line_of(std::string_view text, std::size_t number) {
  std::size_t start = 0;
  for (; number > 1 && text.find('\n', start) != std::string_view::npos; --number) {
    start = text.find('\n', start) + 1;
  }
  return text.substr(start, text.find('\n', start) - start);
}

/// Puts quotes round the value of a line such as `size = 50MiB`, if it is of that form.
bool quote_bare_value(std::string& text, std::size_t line_number) {
  const std::string_view line = line_of(text, line_number);
  const std::string_view code = line.substr(0, line.find('#'));
  const std::size_t equals = code.find('=');
  if (equals == std::string_view::npos) {
    return false;
  }
  const std::string_view value = trim(code.substr(equals + 1));
  if (value.empty() || value.find_first_of("\"'[]{}=") != std::string_view::npos) {
    return false;
  }
  text.replace(value.data() - text.data(), value.size(), fmt::format("'{}'", value));
  return true;
}

/// Makes a comment of a line of Markdown's ```, which comes along when a file is copied from a
/// page.
bool hide_fence(std::string& text, std::size_t line_number) {
  const std::string_view line = trim(line_of(text, line_number));
  if (!line.starts_with("```")) {
    return false;
  }
  text[line.data() - text.data()] = '#';
  return true;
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

toml::table parse_table(std::string& text, const std::string& file) {
  const std::string original = text;
  for (std::size_t parsed = 0;; parsed += text.size()) {
    try {
      return toml::parse(text);
    } catch (const toml::parse_error& error) {
      const std::size_t line = error.source().begin.line;
      if (parsed > kMostReparsedBytes ||
          !(hide_fence(text, line) || quote_bare_value(text, line))) {
        throw InputError(
            file, line,
            fmt::format("cannot read {} as TOML: {}", quote(trim(line_of(original, line))),
                        printable(error.description())));
      }
    }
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

std::vector<DocumentEntry> parse_toml(std::string text, const std::string& file) {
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
