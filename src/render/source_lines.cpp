#include "render/source_lines.hpp"

#include <algorithm>
#include <fstream>

#include "base/text.hpp"
#include "render/layout.hpp"

namespace gpusim {
namespace {

namespace fs = std::filesystem;

bool has_source_suffix(const fs::path& path) {
  return contains_word(".cu .cuh .c .cc .cpp .cxx .h .hh .hpp .hxx .inl .ptx .py",
                       path.extension().string());
}

bool is_source(const fs::path& path) {
  constexpr std::uintmax_t kLargestSource = 16 << 20;
  std::error_code unreadable;
  return has_source_suffix(path) && fs::is_regular_file(path, unreadable) &&
         fs::file_size(path, unreadable) <= kLargestSource;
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

const SourceLines::Lines& SourceLines::lines_of(const std::string& file) {
  constexpr std::size_t kLongestLine = 200;
  if (const auto known = files_.find(file); known != files_.end()) {
    return known->second;
  }
  Lines& lines = files_[file];
  if (std::ifstream stream(find(file)); stream) {
    lines.emplace();
    for (std::string text; std::getline(stream, text);) {
      std::ranges::replace(text, '\t', ' ');
      lines->push_back(fit(printable(trim(without_byte_order_mark(text))), kLongestLine));
    }
  }
  return lines;
}

std::string SourceLines::line(const std::string& file, std::uint32_t number) {
  const Lines& lines = lines_of(file);
  return lines && number >= 1 && number <= lines->size() ? (*lines)[number - 1] : "";
}

bool SourceLines::is_missing(const std::string& file) {
  return !lines_of(file) && has_source_suffix(file);
}

}  // namespace gpusim
