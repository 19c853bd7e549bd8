#pragma once

#include <string>
#include <string_view>

#include "gpusim/config.hpp"
#include "gpusim/terminal.hpp"

// The reference tables of presets, config keys, policies and metrics, as text and as Markdown.
namespace gpusim {

/// The built-in presets, with a few figures of each.
std::string list_presets();
/// The keys whose name or description has `word` in it. Throws InputError if there are none.
std::string list_config_keys(const Config& config, std::string_view word);
std::string config_keys_as_markdown();
/// Every policy, under the keys that can name it, with their values in `config`.
std::string list_policies(const Config& config);
std::string policies_as_markdown();
/// Every value with its source, in a form that Config::load reads back exactly.
std::string config_as_toml(const Config& config);
/// Only the TOML tables, with the values that differ from `parent`, or else from the defaults.
std::string settings_as_toml(const Config& config, const Config* parent = nullptr);

/// The metrics whose key, description or counter has `word` in it. Throws InputError if none has.
std::string list_metrics(std::string_view word, const Style& style);
std::string metrics_as_markdown();

}  // namespace gpusim
