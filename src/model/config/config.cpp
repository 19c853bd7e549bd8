#include "gpusim/config.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>

#include "base/lists.hpp"
#include "base/suggest.hpp"
#include "base/text.hpp"
#include "config/checks.hpp"
#include "config/document.hpp"
#include "config/files.hpp"
#include "config/key.hpp"
#include "config/presets.hpp"
#include "config/value.hpp"
#include "gpusim/error.hpp"

namespace gpusim {

/// What a config holds for one key.
struct KeyValue {
  std::optional<double> number;
  Setting::Source source = Setting::Source::User;
  std::string file;  ///< The user's file that set it, if one did.
  std::uint64_t line = 0;
};

namespace {

namespace fs = std::filesystem;

/// In the order of Setting::Source.
constexpr std::array<std::string_view, 6> kSourceNames = {"published", "measured", "fitted",
                                                          "estimated", "user",     "default"};
constexpr unsigned kLongestChain = 32;

/// A preset or a file, in a chain of them that extend one another.
struct Layer {
  std::string file;  ///< As messages name it.
  bool built_in = false;
  std::vector<DocumentEntry> entries;
  std::vector<std::string> notes;
};

Layer read_layer(const std::string& name_or_path, const fs::path& folder) {
  for (const EmbeddedFile& preset : preset_files()) {
    if (preset.name == name_or_path && name_or_path == kBasePreset) {
      // Every config starts from this one, and parsing it is a good part of a short run.
      static const Layer parsed_base{name_or_path, true, parse_toml(preset.text, name_or_path)};
      return parsed_base;
    }
    if (preset.name == name_or_path) {
      return {name_or_path, true, parse_toml(preset.text, name_or_path)};
    }
  }
  const fs::path path = folder / name_or_path;
  std::error_code unreadable;
  if (name_or_path.empty() || !fs::exists(path, unreadable)) {
    const bool is_path = path.has_extension() || name_or_path.find('/') != std::string::npos;
    throw InputError(fmt::format("'{}' is neither a preset nor a file{}; the presets are {}",
                                 printable(is_path ? path.string() : name_or_path),
                                 is_path ? "" : did_you_mean(name_or_path, Config::preset_names()),
                                 join(Config::preset_names(), ", ")));
  }
  Document document = read_config_document(path);
  return {path.string(), false, std::move(document.entries), std::move(document.notes)};
}

/// Takes `extends` out of a layer's entries, and reads what it names.
Layer read_parent(Layer& layer) {
  const auto extends = std::find_if(layer.entries.begin(), layer.entries.end(),
                                    [](const auto& entry) { return entry.key == "extends"; });
  if (extends == layer.entries.end()) {
    return read_layer(std::string(kBasePreset), {});
  }
  const DocumentEntry entry = *extends;
  layer.entries.erase(extends);
  try {
    return read_layer(entry.text, fs::path(layer.file).parent_path());
  } catch (const InputError& error) {
    throw InputError(layer.file, entry.line, fmt::format("extends: {}", error.what()));
  }
}

/// A config and all that it extends, starting from the base preset.
std::vector<Layer> read_chain(const std::string& name_or_path) {
  std::vector<Layer> chain = {read_layer(name_or_path, {})};
  while (!chain.back().built_in || chain.back().file != kBasePreset) {
    if (chain.size() == kLongestChain) {
      throw InputError(fmt::format("'{}' extends itself, or a chain of over {} files",
                                   chain.back().file, kLongestChain));
    }
    Layer parent = read_parent(chain.back());
    chain.push_back(std::move(parent));
  }
  std::reverse(chain.begin(), chain.end());
  return chain;
}

bool is_key(std::string_view name) {
  return std::any_of(all_keys().begin(), all_keys().end(),
                     [name](const Key& key) { return key.name == name; });
}

/// Splits "l2.size.published", which is how `size = { published = ... }` arrives.
std::pair<std::string_view, Setting::Source> split_source(std::string_view path) {
  const std::size_t dot = path.rfind('.');
  const std::string_view key = path.substr(0, dot);
  const std::string_view label = path.substr(dot + 1);
  if (label == "extends" || label == "version") {
    throw InputError(quote(label) + " must come before the first [table]");
  }
  if (dot == std::string_view::npos || is_key(path)) {
    return {path, Setting::Source::User};
  }
  const auto* const found = std::find(kSourceNames.begin(), kSourceNames.end(), label);
  if (found != kSourceNames.end()) {
    return {key, static_cast<Setting::Source>(found - kSourceNames.begin())};
  }
  if (is_key(key)) {
    const std::vector<std::string> names(kSourceNames.begin(), kSourceNames.end());
    throw InputError(fmt::format("{} cannot be labelled {}{}; the labels are {}", key, quote(label),
                                 did_you_mean(label, names), join(names, ", ")));
  }
  return {path, Setting::Source::User};
}

void apply(const Layer& layer, std::vector<KeyValue>& values) {
  std::vector<std::uint64_t> set_at(values.size());
  for (const DocumentEntry& entry : layer.entries) {
    try {
      const auto [key, source] = split_source(entry.key);
      const std::size_t place = find_key(key);
      if (set_at[place] != 0) {
        throw InputError(fmt::format("{} was already set on line {}", key, set_at[place]));
      }
      set_at[place] = entry.line;
      values[place] = {parse_value(all_keys()[place], entry.text), source,
                       layer.built_in ? "" : layer.file, entry.line};
    } catch (const InputError& error) {
      throw InputError(layer.file, entry.line, error.what());
    }
  }
}

/// What was published or measured for one GPU is no more than an estimate for another.
void relabel_as_estimates(std::vector<KeyValue>& values) {
  for (KeyValue& value : values) {
    if (value.source != Setting::Source::Default) {
      value.source = Setting::Source::Estimated;
    }
  }
}

/// Of the keys that a message names, the first that a user's file set.
const KeyValue* first_from_file(std::string_view message, const std::vector<KeyValue>& values) {
  const KeyValue* first = nullptr;
  std::size_t earliest = std::string_view::npos;
  for (std::size_t place = 0; place < values.size(); ++place) {
    const std::size_t position = message.find(std::string(all_keys()[place].name) + ' ');
    if (position < earliest && !values[place].file.empty()) {
      earliest = position;
      first = &values[place];
    }
  }
  return first;
}

bool has_text_values(ValueKind kind) {
  return kind != ValueKind::Count && kind != ValueKind::Cycles && kind != ValueKind::Number &&
         kind != ValueKind::Boolean;
}

}  // namespace

std::string_view name_of(Setting::Source source) {
  return kSourceNames.at(static_cast<std::size_t>(source));
}

struct Config::Values {
  std::string name;
  std::string preset;
  std::vector<KeyValue> values;  ///< In the order of the table of keys.
  std::vector<std::string> notes;
};

Config::Config(std::shared_ptr<const Values> values) : values_(std::move(values)) {}

Config Config::load(const std::string& name_or_path) {
  const std::vector<Layer> chain = read_chain(name_or_path);
  auto loaded = std::make_shared<Values>();
  loaded->name = fs::path(name_or_path).stem().string();
  for (const Key& key : all_keys()) {
    loaded->values.push_back({.number = key.by_default, .source = Setting::Source::Default});
  }
  for (const Layer& layer : chain) {
    if (layer.built_in && !is_validated(layer.file)) {
      relabel_as_estimates(loaded->values);
    }
    apply(layer, loaded->values);
    append_range(loaded->notes, layer.notes);
    if (layer.built_in) {
      loaded->preset = layer.file;
    }
  }
  for (std::size_t place = 0; place < all_keys().size(); ++place) {
    if (!loaded->values[place].number) {
      throw std::logic_error(fmt::format("{} lacks {}", kBasePreset, all_keys()[place].name));
    }
  }
  return Config(std::move(loaded));
}

std::vector<fs::path> config_files(const std::string& name_or_path) {
  std::vector<fs::path> files;
  // A pipe cannot be read again.
  if (std::error_code ignored; fs::is_regular_file(name_or_path, ignored)) {
    for (const Layer& layer : read_chain(name_or_path)) {
      if (!layer.built_in) {
        files.emplace_back(layer.file);
      }
    }
  }
  return files;
}

std::vector<std::string> Config::preset_names() {
  std::vector<std::string> names;
  for (const EmbeddedFile& preset : preset_files()) {
    names.emplace_back(preset.name);
  }
  return names;
}

std::vector<ConfigKey> Config::keys() {
  std::vector<ConfigKey> keys;
  for (const Key& key : all_keys()) {
    keys.push_back({key.name, describe_allowed(key), key.description});
  }
  return keys;
}

void Config::set(std::string_view key, std::string_view value, Setting::Source source) {
  const std::size_t place = find_key(trim(key));
  auto changed = std::make_shared<Values>(*values_);
  changed->values[place] = {.number = parse_value(all_keys()[place], value), .source = source};
  values_ = std::move(changed);
}

void Config::check() const {
  gpu();
}

const std::string& Config::name() const {
  return values_->name;
}

const std::string& Config::preset() const {
  return values_->preset;
}

bool Config::preset_validated() const {
  return is_validated(values_->preset);
}

const std::vector<std::string>& Config::notes() const {
  return values_->notes;
}

std::vector<Setting> Config::settings() const {
  std::vector<Setting> settings;
  for (std::size_t place = 0; place < all_keys().size(); ++place) {
    const Key& key = all_keys()[place];
    const KeyValue& value = values_->values[place];
    settings.push_back({std::string(key.name), format_value(key, *value.number), value.source,
                        has_text_values(key.kind)});
  }
  return settings;
}

GpuConfig Config::gpu() const {
  GpuConfig gpu;
  const std::vector<Key> keys = keys_of(gpu);
  for (std::size_t place = 0; place < keys.size(); ++place) {
    keys[place].field.assign(*values_->values[place].number);
  }
  try {
    check_values_fit(gpu);
  } catch (const InputError& error) {
    if (const KeyValue* value = first_from_file(error.what(), values_->values)) {
      throw InputError(value->file, value->line, error.what());
    }
    throw;
  }
  return gpu;
}

}  // namespace gpusim
