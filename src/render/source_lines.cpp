#include "render/source_lines.hpp"

#include <algorithm>
#include <fstream>

#include "base/text.hpp"
#include "render/layout.hpp"

namespace gpusim {
namespace {

namespace fs = std::filesystem;

bool is_source(const fs::path& path) {
  constexpr std::uintmax_t kLargestSource = 16 << 20;
  const auto suffixes = split_words(".cu .cuh .c .cc .cpp .cxx .h .hh .hpp .hxx .inl .ptx .py");
  std::error_code unreadable;
  return std::ranges::count(suffixes, path.extension().string()) != 0 &&
         fs::is_regular_file(path, unreadable) && fs::file_size(path, unreadable) <= kLargestSource;
}

}  // namespace

fs::path SourceLines::find(const fs::path& recorded) const {
  for (const fs::path& folder : folders_) {
    for (std::string end = recorded.string(); !end.empty();) {
      if (fs::path candidate = folder / end; !end.starts_with('/') && is_source(candidate)) {
        return candidate;
      }
      const std::size_t slash = end.find('/');
      end.erase(0, slash == std::string::npos ? slash : slash + 1);
    }
  }
  return is_source(recorded) ? recorded : fs::path();
}

std::string SourceLines::line(const std::string& file, std::uint32_t number) {
  constexpr std::size_t kLongestLine = 200;
  const auto [entry, is_new] = files_.try_emplace(file);
  std::vector<std::string>& lines = entry->second;
  if (is_new) {
    std::ifstream stream(find(file));
    for (std::string text; std::getline(stream, text);) {
      std::ranges::replace(text, '\t', ' ');
      lines.push_back(fit(printable(trim(without_byte_order_mark(text))), kLongestLine));
    }
  }
  return number >= 1 && number <= lines.size() ? lines[number - 1] : "";
}

}  // namespace gpusim
