#include "base/cache.hpp"

#include <atomic>

#include "base/environment.hpp"
#include "base/parallel.hpp"
#include "base/read_text.hpp"
#include "gpusim/error.hpp"
#include "support/catch.hpp"
#include "support/scratch_folder.hpp"

namespace gpusim {
namespace {

namespace fs = std::filesystem;

class OwnCache {
 public:
  OwnCache() { move_to(folder.path()); }
  ~OwnCache() { move_to(previous_); }

  static void move_to(const fs::path& path) { setenv("GPUSIM_CACHE", path.c_str(), 1); }

  fs::path get(const CacheKey& key, const CheckFolder& is_current = {}) {
    const auto fill = [this](const fs::path& entry) {
      std::ofstream(entry / "file") << "fill " << ++fills;
    };
    return cached_folder(key, fill, is_current);
  }

  ScratchFolder folder;
  std::atomic<int> fills = 0;

 private:
  std::string previous_ = environment_variable("GPUSIM_CACHE");
};

TEST_CASE("A cached folder is filled once for each key, and again if it is damaged or stale") {
  OwnCache cache;
  const fs::path entry = cache.get({"a", "b"});
  CHECK(cache.get({"a", "b"}) == entry);
  CHECK(cache.fills == 1);
  CHECK(cache.get({"ab", ""}) != entry);

  fs::resize_file(entry / "file", 1);
  CHECK(read_text(cache.get({"a", "b"}) / "file") == "fill 3");
  CHECK(read_text(cache.get({"a", "b"}, [](auto&) { return false; }) / "file") == "fill 4");
}

TEST_CASE("A fill that fails leaves nothing, and rivals agree on one") {
  OwnCache cache;
  const auto fail = [](const fs::path& entry) {
    std::ofstream(entry / "file") << "half";
    throw InputError("no");
  };
  CHECK_THROWS_WITH(cached_folder({"key"}, fail), "no");
  CHECK(fs::is_empty(cache.folder.path() / "builds"));

  std::vector<std::string> seen(8);
  parallel_for(seen.size(), 8,
               [&](std::size_t index) { seen[index] = read_text(cache.get({"key"}) / "file"); });
  CHECK_THAT(seen[0], contains("fill"));
  CHECK(seen == std::vector(8, seen[0]));
}

TEST_CASE("Without a cache that can be written, a folder lasts as long as the process") {
  OwnCache cache;
  OwnCache::move_to(cache.folder.write("a file", "") + "/below");
  CHECK(read_text(cache.get({"homeless"}) / "file") == "fill 1");
  CHECK(read_text(cache.get({"homeless"}) / "file") == "fill 1");
  CHECK_THROWS_WITH(kept_folder({"key"}, [](auto&) {}), contains("GPUSIM_CACHE"));
}

TEST_CASE("Trimming evicts the least recently used, and nothing that is not the cache's") {
  OwnCache cache;
  std::vector<fs::path> entries;
  for (const char* key : {"newer", "older", "oldest but used again"}) {
    entries.push_back(cache.get({key}));
    fs::last_write_time(entries.back(),
                        fs::file_time_type::clock::now() - std::chrono::hours(2 * entries.size()));
  }
  cache.get({"oldest but used again"});
  const fs::path kept = kept_folder({"key"}, [](auto&) {});
  const std::string other = cache.folder.write("builds/notes.txt", "mine");

  trim_cache(cache.folder.path() / "builds", 15);
  CHECK((fs::exists(entries[0]) && !fs::exists(entries[1]) && fs::exists(entries[2])));
  trim_cache(cache.folder.path() / "builds", 0);
  CHECK(
      (!fs::exists(entries[0]) && fs::exists(entries[2]) && fs::exists(kept) && fs::exists(other)));
}

}  // namespace
}  // namespace gpusim
