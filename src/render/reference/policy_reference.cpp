#include <fmt/core.h>

#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "policy/catalogue.hpp"
#include "render/layout.hpp"
#include "render/reference.hpp"

namespace gpusim {
namespace {

/// The keys that can name the policy.
std::vector<std::string> keys_naming(const policy::Row& row) {
  std::vector<std::string> keys;
  for (const policy::RoleEntry& role : policy::catalogue().roles.values) {
    if (role.options.front().row->kind == row.kind) {
      keys.emplace_back(role.key);
    }
  }
  return keys;
}

/// The policies, grouped by kind.
std::vector<std::vector<policy::Row>> policies_by_kind() {
  std::vector<std::vector<policy::Row>> kinds;
  for (const policy::Row& row : policy::table()) {
    const auto place = static_cast<std::size_t>(row.kind);
    kinds.resize(std::max(kinds.size(), place + 1));
    kinds[place].push_back(row);
  }
  return kinds;
}

template <typename Declaration>
std::string declared_names(std::span<const Declaration> declarations, std::string_view mark = "") {
  const auto marked = [mark](const Declaration& each) {
    return fmt::format("{0}{1}{0}", mark, each.name);
  };
  return join(transformed(declarations, marked), ", ");
}

std::string policy_entry(const policy::Row& row) {
  constexpr std::size_t kNameWidth = 15;
  std::string text = fmt::format("{}.", row.summary);
  text += row.parameters.empty() ? "" : fmt::format(" Keys: {}.", declared_names(row.parameters));
  text += row.counters.empty() ? "" : fmt::format(" Counters: {}.", declared_names(row.counters));
  return wrap(fmt::format("    {} ", pad(row.name, kNameWidth)), text);
}

}  // namespace

std::string list_policies(const Config& config) {
  const std::vector<Setting> settings = config.settings();
  std::string text;
  for (const std::vector<policy::Row>& rows : policies_by_kind()) {
    for (const std::string& key : keys_naming(rows.front())) {
      text += fmt::format("{} = {}\n", key, std::ranges::find(settings, key, &Setting::key)->value);
    }
    for (const policy::Row& row : rows) {
      text += policy_entry(row);
    }
    text += '\n';
  }
  return text + "A policy's keys and counters are named by level, as in l2.srrip.bits.\n";
}

std::string policies_as_markdown() {
  std::string text;
  for (const std::vector<policy::Row>& rows : policies_by_kind()) {
    text += fmt::format("\n### `{}`\n\n", join(keys_naming(rows.front()), "`, `"));
    text += "| Name | Rule | Keys | Counters |\n|---|---|---|---|\n";
    for (const policy::Row& row : rows) {
      text += fmt::format("| `{}` | {} | {} | {} |\n", row.name, row.summary,
                          declared_names(row.parameters, "`"), declared_names(row.counters, "`"));
    }
  }
  return text.substr(1);
}

}  // namespace gpusim
