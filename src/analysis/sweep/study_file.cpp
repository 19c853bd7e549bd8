#include <fmt/core.h>
#include <glob.h>

#include <algorithm>
#include <map>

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

class StudyReader {
 public:
  explicit StudyReader(const fs::path& path) : folder_(path.parent_path()) {
    study_.title = path.stem().string();
  }

  void take(const DocumentEntry& entry) {
    const std::size_t dot = entry.key.find('.');
    const std::string head = entry.key.substr(0, dot);
    const std::string rest = dot == std::string::npos ? "" : entry.key.substr(dot + 1);
    if (rest.empty()) {
      take_option(entry);
    } else if (head == "set") {
      study_.set(key_in_table(rest), one_value(entry), folder_);
    } else if (head == "vary") {
      study_.vary(key_in_table(rest), values(entry), folder_);
    } else if (head == "variants") {
      take_in_variant(rest, entry);
    } else if (names_key(entry.key)) {
      throw InputError(
          fmt::format("{} belongs under [set], [vary] or [variants.NAME]", quote(entry.key)));
    } else {
      throw InputError(fmt::format("a study has no table {}{}", quote(head),
                                   did_you_mean(head, {"set", "vary", "variants"})));
    }
  }

  Study finish() { return std::move(study_); }

 private:
  static std::vector<std::string> options() {
    return {"title", "traces", "kernels", "config", "caches", "time", "baseline", "plot", "sbatch"};
  }

  /// TOML puts all that follows a table's heading into that table, which is easily forgotten.
  static const std::string& key_in_table(const std::string& key) {
    const std::vector<std::string> names = options();
    if (key != kConfigKey && std::ranges::find(names, key) != names.end()) {
      throw InputError(fmt::format("{} must come before the first [table]", quote(key)));
    }
    return key;
  }

  static std::vector<std::string> values(const DocumentEntry& entry) {
    return entry.is_list ? entry.items : std::vector{entry.text};
  }

  static const std::string& one_value(const DocumentEntry& entry) {
    if (entry.is_list) {
      throw InputError(fmt::format("{} takes one value, not a list", printable(entry.key)));
    }
    return entry.text;
  }

  void take_option(const DocumentEntry& entry) {
    const std::string& key = entry.key;
    if (key == "title") {
      study_.title = one_value(entry);
    } else if (key == "traces") {
      take_traces(values(entry));
    } else if (key == "kernels") {
      study_.kernels = values(entry);
    } else if (key == "config") {
      study_.set(kConfigKey, one_value(entry), folder_);
    } else if (key == "caches") {
      study_.caches = caches_named(one_value(entry));
    } else if (key == "time") {
      study_.set_timing(one_value(entry));
    } else if (key == "baseline") {
      study_.baseline = values(entry);
    } else if (key == "plot") {
      for (const std::string& metric : values(entry)) {
        study_.plot(metric);
      }
    } else if (key == "sbatch") {
      study_.sbatch = values(entry);
    } else {
      throw InputError(
          fmt::format("a study has no key {}{}; it has {}, [set], [vary] and "
                      "[variants.NAME]",
                      quote(key), did_you_mean(key, options()), join(options(), ", ")));
    }
  }

  void take_traces(const std::vector<std::string>& patterns) {
    for (const std::string& pattern : patterns) {
      const std::vector<TracePath> found = find_traces(folder_, pattern);
      study_.traces.insert(study_.traces.end(), found.begin(), found.end());
    }
  }

  /// `path` is NAME.KEY, and either may have dots in it.
  void take_in_variant(const std::string& path, const DocumentEntry& entry) {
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
    study_.set_in_variant(path.substr(0, dot), key_in_table(path.substr(dot + 1)), one_value(entry),
                          folder_);
  }

  fs::path folder_;
  Study study_;
};

}  // namespace

bool is_study_file(const fs::path& path) {
  return to_lower(path.extension().string()) == ".toml";
}

Study read_study(const fs::path& path) {
  StudyReader reader(path);
  // TOML itself takes l2.size and "l2.size" for two keys.
  std::map<std::string, std::uint64_t> lines;
  for (const DocumentEntry& entry : read_document(path)) {
    try {
      if (const auto [earlier, is_new] = lines.emplace(entry.key, entry.line); !is_new) {
        throw InputError(
            fmt::format("{} was already given on line {}", quote(entry.key), earlier->second));
      }
      reader.take(entry);
    } catch (const InputError& error) {
      throw InputError(printable(path.string()), entry.line, error.what());
    }
  }
  return reader.finish();
}

}  // namespace gpusim::sweep
