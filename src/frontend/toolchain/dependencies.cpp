#include "toolchain/dependencies.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "base/cache.hpp"
#include "base/digest.hpp"
#include "base/read_text.hpp"
#include "base/text.hpp"
#include "emulate/launch/stand_ins.hpp"
#include "isa/system_header.hpp"

namespace gpusim::toolchain {
namespace {

namespace fs = std::filesystem;
using WallClock = std::chrono::system_clock;
using Names = std::set<std::string, std::less<>>;

constexpr const char* kListFile = "dependencies";
constexpr const char* kStateFile = "state";

std::vector<std::string> listed_files(const fs::path& entry) {
  std::istringstream in(read_text(entry / kListFile));
  std::vector<std::string> files;
  for (std::string file; std::getline(in, file, '\0');) {
    files.push_back(file);
  }
  return files;
}

/// The user's files count by their content. There are hundreds of the others, which only an
/// installation changes.
std::string state_of_file(const std::string& file) {
  struct stat status {};
  if (::stat(file.c_str(), &status) != 0) {
    return "absent";
  }
  if (is_system_header(file)) {
    return fmt::format("{} {}.{}", status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  }
  return digest_of(read_text(file));
}

/// Adds what lies below `folder` by a path made only of `names`: all that an #include could find.
void add_candidates(const fs::path& folder, const Names& names, unsigned depth, Names& found) {
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
    if (names.contains(entry.path().filename().native())) {
      if (!entry.is_directory(unreadable)) {
        found.insert(entry.path());
      } else if (depth > 0) {
        add_candidates(entry.path(), names, depth - 1, found);
      }
    }
  }
}

std::string state_of(const std::vector<std::string>& files, const Paths& include_folders) {
  constexpr unsigned kDeepestInclude = 3;
  std::string state = file_identity("/usr/include") + file_identity("/usr/local/include");
  Names names;
  Names folders(include_folders.begin(), include_folders.end());
  for (const std::string& file : files) {
    state += state_of_file(file) + '\n';
    for (const std::string_view name : split(file, '/')) {
      if (!names.contains(name)) {
        names.emplace(name);
      }
    }
    if (!is_system_header(file)) {
      folders.insert((fs::path(".") / file).parent_path());
    } else if (file.ends_with("/cuda_runtime.h")) {
      state += file_identity(fs::path(file).parent_path());
    }
  }
  Names candidates;
  for (const std::string& folder : folders) {
    add_candidates(folder, names, kDeepestInclude, candidates);
  }
  return digest_of(state + join({candidates.begin(), candidates.end()}, "\n"));
}

bool was_changed_since(const std::string& file, WallClock::time_point start) {
  struct stat status {};
  if (::stat(file.c_str(), &status) != 0) {
    return false;
  }
  const auto changed = WallClock::from_time_t(status.st_ctim.tv_sec) +
                       std::chrono::nanoseconds(status.st_ctim.tv_nsec);
  // A time in the future comes from a file server's clock, and says nothing.
  return changed > start && changed <= WallClock::now();
}

}  // namespace

Paths prerequisites_of(std::string_view rule) {
  std::vector<std::string> words(1);
  for (std::size_t place = rule.find(": ") + 1; place < rule.size(); ++place) {
    const std::string_view pair = rule.substr(place, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      words.back() += rule[++place];
    } else if (pair == "\\\n" || is_space(rule[place])) {
      words.emplace_back();
    } else {
      words.back() += rule[place];
    }
  }
  std::erase(words, "");
  return {words.begin(), words.end()};
}

void record_dependencies(const fs::path& entry, const Paths& files, const Paths& include_folders,
                         WallClock::time_point start) {
  const Names unique(files.begin(), files.end());
  const std::vector<std::string> list(unique.begin(), unique.end());
  ptx::write_scratch_file(entry / kListFile, join(list, std::string_view("\0", 1)));
  const std::string state = state_of(list, include_folders);
  // The compiler may have read either version of a file that was saved while it ran.
  const bool is_uncertain = std::ranges::any_of(list, [start](const std::string& file) {
    return !is_system_header(file) && was_changed_since(file, start);
  });
  ptx::write_scratch_file(entry / kStateFile, is_uncertain ? "" : state);
}

bool are_dependencies_unchanged(const fs::path& entry, const Paths& include_folders) {
  return read_text(entry / kStateFile) == state_of(listed_files(entry), include_folders);
}

Paths own_dependencies(const fs::path& entry) {
  std::vector<std::string> files = listed_files(entry);
  std::erase_if(files, is_system_header);
  return {files.begin(), files.end()};
}

}  // namespace gpusim::toolchain
