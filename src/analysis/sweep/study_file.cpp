#include <fmt/core.h>
#include <glob.h>

#include <algorithm>
#include <map>

#include "base/lists.hpp"
#include "base/suggest.hpp"
#include "base/text.hpp"
#include "config/document.hpp"
#include "config/key.hpp"
#include "gpusim/error.hpp"
#include "gpusim/study.hpp"
#include "render/wording.hpp"

namespace gpusim::sweep {
namespace {

namespace fs = std::filesystem;

bool names_key(std::string_view name) {
  return name == kConfigKey || std::ranges::find(all_keys(), name, &Key::name) != all_keys().end();
}

/// The files that a pattern such as traces/*.gtrace finds from a folder, in order of name.
std::vector<TracePath> find_traces(const fs::path& folder, const std::string& pattern) {
  std::error_code unreadable;
  if (fs::exists(folder / pattern, unreadable)) {
    return {{pattern, folder / pattern}};
  }
  // The folder's own name is no pattern, whatever is in it.
  const std::string start = fs::path(pattern).is_absolute() ? "" : (folder / "").string();
  std::string escaped;
  for (const char character : start) {
    escaped += character == '/' ? std::string(1, character) : std::string{'\\', character};
  }
  glob_t matches{};
  glob((escaped + pattern).c_str(), 0, nullptr, &matches);
  std::vector<TracePath> traces;
  for (const std::string_view path : std::span(matches.gl_pathv, matches.gl_pathc)) {
    traces.push_back({std::string(path.substr(start.size())), path});
  }
  globfree(&matches);
  if (traces.empty()) {
    throw InputError(fmt::format("no trace is at {}; a path starts from the study file's folder",
                                 quote(pattern)));
  }
  return traces;
}

Caches caches_named(const std::string& name) {
  for (const Caches caches : {Caches::Cold, Caches::Carried}) {
    if (name == name_of(caches)) {
      return caches;
    }
  }
  throw InputError(fmt::format("caches cannot be {}: it takes cold or carried", quote(name)));
}

std::vector<std::string> top_level_keys() {
  return {"title",  "traces", "kernels",  "config", "caches",
          "sample", "time",   "baseline", "plot",   "sbatch"};
}

/// TOML puts all that follows a table's heading into that table, which is easily forgotten.
const std::string& key_in_table(const std::string& key) {
  const std::vector<std::string> names = top_level_keys();
  if (key != kConfigKey && std::ranges::find(names, key) != names.end()) {
    throw InputError(fmt::format("{} must come before the first [table]", quote(key)));
  }
  return key;
}

std::vector<std::string> values_of(const DocumentEntry& entry) {
  return entry.is_list ? entry.items : std::vector{entry.text};
}

const std::string& one_value(const DocumentEntry& entry) {
  if (entry.is_list) {
    throw InputError(fmt::format("{} takes one value, not a list", printable(entry.key)));
  }
  return entry.text;
}

bool truth_of(const DocumentEntry& entry) {
  const std::string& value = one_value(entry);
  if (value != "true" && value != "false") {
    throw InputError(
        fmt::format("{} cannot be {}: it takes true or false", entry.key, quote(value)));
  }
  return value == "true";
}

void take_option(const DocumentEntry& entry, const fs::path& folder, Study& study) {
  const std::string& key = entry.key;
  if (key == "title") {
    study.title = one_value(entry);
  } else if (key == "traces") {
    for (const std::string& pattern : values_of(entry)) {
      append_range(study.traces, find_traces(folder, pattern));
    }
  } else if (key == "kernels") {
    study.kernels = values_of(entry);
  } else if (key == "config") {
    study.set(kConfigKey, one_value(entry), folder);
  } else if (key == "caches") {
    study.caches = caches_named(one_value(entry));
  } else if (key == "sample") {
    study.sample = truth_of(entry);
  } else if (key == "time") {
    study.set_timing(one_value(entry));
  } else if (key == "baseline") {
    study.baseline = values_of(entry);
  } else if (key == "plot") {
    for (const std::string& metric : values_of(entry)) {
      study.plot(metric);
    }
  } else if (key == "sbatch") {
    study.sbatch = values_of(entry);
  } else {
    throw InputError(
        fmt::format("a study has no key {}{}; it has {}, [set], [vary] and "
                    "[variants.NAME]",
                    quote(key), did_you_mean(key, top_level_keys()), join(top_level_keys(), ", ")));
  }
}

/// `path` is NAME.KEY, and either may have dots in it.
void take_in_variant(const std::string& path, const DocumentEntry& entry, const fs::path& folder,
                     Study& study) {
  const std::size_t first_dot = path.find('.');
  if (first_dot == std::string::npos || names_key(path)) {
    throw InputError(
        fmt::format("{} belongs under a variant's heading, [variants.NAME]", quote(path)));
  }
  std::size_t dot = first_dot;
  while (dot != std::string::npos && !names_key(path.substr(dot + 1))) {
    dot = path.find('.', dot + 1);
  }
  dot = dot == std::string::npos ? first_dot : dot;
  study.set_in_variant(path.substr(0, dot), key_in_table(path.substr(dot + 1)), one_value(entry),
                       folder);
}

void take_entry(const DocumentEntry& entry, const fs::path& folder, Study& study) {
  const std::size_t dot = entry.key.find('.');
  const std::string head = entry.key.substr(0, dot);
  const std::string rest = dot == std::string::npos ? "" : entry.key.substr(dot + 1);
  if (rest.empty()) {
    take_option(entry, folder, study);
  } else if (head == "set") {
    study.set(key_in_table(rest), one_value(entry), folder);
  } else if (head == "vary") {
    study.vary(key_in_table(rest), values_of(entry), folder);
  } else if (head == "variants") {
    take_in_variant(rest, entry, folder, study);
  } else if (names_key(entry.key)) {
    throw InputError(
        fmt::format("{} belongs under [set], [vary] or [variants.NAME]", quote(entry.key)));
  } else {
    throw InputError(fmt::format("a study has no table {}{}", quote(head),
                                 did_you_mean(head, {"set", "vary", "variants"})));
  }
}

}  // namespace

bool is_study_file(const fs::path& path) {
  return to_lower(path.extension().string()) == ".toml";
}

Study read_study(const fs::path& path) {
  Study study{.title = path.stem().string()};
  // TOML itself takes l2.size and "l2.size" for two keys.
  std::map<std::string, std::uint64_t> lines;
  for (const DocumentEntry& entry : read_document(path)) {
    try {
      if (const auto [earlier, is_new] = lines.emplace(entry.key, entry.line); !is_new) {
        throw InputError(
            fmt::format("{} was already given on line {}", quote(entry.key), earlier->second));
      }
      take_entry(entry, path.parent_path(), study);
    } catch (const InputError& error) {
      throw InputError(printable(path.string()), entry.line, error.what());
    }
  }
  return study;
}

}  // namespace gpusim::sweep
