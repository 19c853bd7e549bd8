#include "base/cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <optional>

#include "base/digest.hpp"
#include "base/environment.hpp"
#include "base/read_text.hpp"
#include "base/temporary_folder.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kMostCacheBytes = std::uint64_t{1} << 30;
constexpr std::chrono::hours kTimeInUse{1};
constexpr std::chrono::minutes kTimeBetweenTrims{5};
/// Holds the size of an entry's other files, which shows whether any was lost or cut short.
constexpr const char* kSizeFile = ".bytes";
constexpr std::string_view kUnfinishedPrefix = ".part-";

std::optional<fs::path> cache_root() {
  if (const std::string chosen = environment_variable("GPUSIM_CACHE"); !chosen.empty()) {
    return fs::absolute(chosen);
  }
  for (const auto& [variable, below] :
       {std::pair{"XDG_CACHE_HOME", "gpusim"}, std::pair{"HOME", ".cache/gpusim"}}) {
    if (const std::string value = environment_variable(variable); value.starts_with('/')) {
      return fs::path(value) / below;
    }
  }
  return std::nullopt;
}

bool make_writable_folder(const fs::path& folder) {
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  return fs::is_directory(folder, ignored) && ::access(folder.c_str(), W_OK | X_OK) == 0;
}

std::string entry_name(const CacheKey& key) {
  std::string digests;
  for (const std::string_view part : key) {
    digests += digest_of(part);
  }
  return digest_of(digests);
}

std::uint64_t bytes_in(const fs::path& entry) {
  std::uint64_t bytes = 0;
  std::error_code gone;
  for (fs::recursive_directory_iterator file(entry, gone); !gone && file != end(file);
       file.increment(gone)) {
    std::error_code not_a_file;
    const std::uintmax_t size = file->file_size(not_a_file);
    // The extra byte makes the loss of an empty file show.
    bytes += not_a_file || file->path().filename() == kSizeFile ? 0 : size + 1;
  }
  return bytes;
}

std::optional<std::uint64_t> recorded_bytes(const fs::path& entry) {
  return parse_unsigned(read_text(entry / kSizeFile));
}

/// Also marks the entry as just used.
bool can_be_used(const fs::path& entry, const CheckFolder& is_current) {
  ::utimensat(AT_FDCWD, entry.c_str(), nullptr, 0);
  return recorded_bytes(entry) == bytes_in(entry) && (!is_current || is_current(entry));
}

/// The rename keeps other processes from seeing half an entry.
void evict(const fs::path& entry) {
  const TemporaryPath doomed(entry.parent_path(), kUnfinishedPrefix);
  static_cast<void>(std::rename(entry.c_str(), doomed.path().c_str()));
}

void make_entry(const fs::path& entry, const FillFolder& fill, const CheckFolder& is_current) {
  const TemporaryPath unfinished(entry.parent_path(), kUnfinishedPrefix);
  const char* const path = unfinished.path().c_str();
  unfinished.make_folder();
  fill(unfinished.path());
  const std::uint64_t bytes = bytes_in(unfinished.path());
  std::ofstream(unfinished.path() / kSizeFile) << bytes;
  // Another process may have made the same entry meanwhile, and be using it.
  if (std::rename(path, entry.c_str()) == 0 || can_be_used(entry, is_current) ||
      ::renameat2(AT_FDCWD, path, AT_FDCWD, entry.c_str(), RENAME_EXCHANGE) == 0) {
    return;
  }
  // Network file systems cannot exchange two names.
  evict(entry);
  if (std::rename(path, entry.c_str()) != 0 && !fs::exists(entry)) {
    throw std::system_error(errno, std::generic_category(), "cannot make " + entry.string());
  }
}

fs::file_time_type::duration age_of(const fs::path& path) {
  std::error_code missing;
  const fs::file_time_type time = fs::last_write_time(path, missing);
  return missing ? fs::file_time_type::duration::max() : fs::file_time_type::clock::now() - time;
}

void trim_now_and_then(const fs::path& entries) {
  if (const fs::path stamp = entries / ".trimmed"; age_of(stamp) > kTimeBetweenTrims) {
    std::ofstream(stamp) << '\n';
    trim_cache(entries, kMostCacheBytes);
  }
}

const fs::path& entries_of_this_process() {
  static const TemporaryFolder folder;
  return folder.path();
}

}  // namespace

fs::path cached_folder(const CacheKey& key, const FillFolder& fill, const CheckFolder& is_current) {
  const std::string name = entry_name(key);
  if (const std::optional<fs::path> root = cache_root()) {
    fs::path entry = *root / "builds" / name;
    if (can_be_used(entry, is_current)) {
      return entry;
    }
    if (make_writable_folder(entry.parent_path())) {
      make_entry(entry, fill, is_current);
      trim_now_and_then(entry.parent_path());
      return entry;
    }
  }
  fs::path entry = entries_of_this_process() / name;
  if (!can_be_used(entry, is_current)) {
    make_entry(entry, fill, is_current);
  }
  return entry;
}

fs::path kept_folder(const CacheKey& key, const FillFolder& fill) {
  const std::optional<fs::path> root = cache_root();
  if (!root) {
    throw InputError("there is nowhere to keep files, as HOME is not set; set GPUSIM_CACHE");
  }
  fs::path entry = *root / "kept" / entry_name(key);
  if (!can_be_used(entry, {})) {
    if (!make_writable_folder(entry.parent_path())) {
      throw InputError(fmt::format("cannot write in '{}'; GPUSIM_CACHE names another folder",
                                   printable(root->string())));
    }
    make_entry(entry, fill, {});
  }
  return entry;
}

std::string file_identity(const fs::path& path) {
  std::error_code missing;
  const fs::path real = fs::canonical(path, missing);
  struct stat status {};
  if (missing || ::stat(real.c_str(), &status) != 0) {
    return path.string();
  }
  return fmt::format("{} {} {}.{}", real.string(), status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec);
}

void trim_cache(const fs::path& entries, std::uint64_t most_bytes) {
  std::vector<std::pair<fs::file_time_type::duration, fs::path>> by_age;
  std::error_code unreadable;
  for (const fs::path& entry : fs::directory_iterator(entries, unreadable)) {
    const std::string name = entry.filename().string();
    if (is_digest(name)) {
      by_age.emplace_back(age_of(entry), entry);
    } else if (name.starts_with(kUnfinishedPrefix) && age_of(entry) > kTimeInUse) {
      fs::remove_all(entry, unreadable);  // A process that was killed left it.
    }
  }
  std::ranges::sort(by_age);
  std::uint64_t bytes = 0;
  for (const auto& [age, entry] : by_age) {
    bytes += recorded_bytes(entry).value_or(0);
    if (bytes > most_bytes && age > kTimeInUse) {
      evict(entry);
    }
  }
}

}  // namespace gpusim
