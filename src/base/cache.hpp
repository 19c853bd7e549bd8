// Keeps what compilers and other slow tools produce between runs. The cache is in $GPUSIM_CACHE,
// else in $XDG_CACHE_HOME/gpusim, else in ~/.cache/gpusim. Threads and processes may share it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace gpusim {

using CacheKey = std::vector<std::string_view>;
using FillFolder = std::function<void(const std::filesystem::path& folder)>;
using CheckFolder = std::function<bool(const std::filesystem::path& folder)>;

/// The folder for a key, which must hold everything that decides the contents. If there is none,
/// or it is damaged, or `is_current` rejects it, `fill` fills an empty folder that is then renamed
/// into place. If `fill` throws, nothing is kept. Nothing may be written there afterwards.
///
/// Where the cache cannot be written, the folder is a temporary one that lasts as long as the
/// process.
std::filesystem::path cached_folder(const CacheKey& key, const FillFolder& fill,
                                    const CheckFolder& is_current = {});

/// The same, for files that a user's own build refers to: the folder is never evicted. Throws
/// InputError if the cache cannot be written.
std::filesystem::path kept_folder(const CacheKey& key, const FillFolder& fill);

/// The real path, size and modification time of a tool or a library, for a key.
std::string file_identity(const std::filesystem::path& path);

/// Evicts the least recently used entries of `entries` until the rest fit in `most_bytes`. One that
/// was used in the last hour stays, as a running program may need it.
void trim_cache(const std::filesystem::path& entries, std::uint64_t most_bytes);

}  // namespace gpusim
