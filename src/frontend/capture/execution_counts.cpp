#include "capture/execution_counts.hpp"

#include <fstream>
#include <string>

#include "base/output_file.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim::capture {

void write_counts(const std::filesystem::path& path, const ExecutionCounts& counts) {
  OutputFile file(path);
  for (const ExecutionCount& count : counts) {
    file.stream() << count.warps << ' ' << count.lanes << ' ' << count.enabled_lanes << '\n';
  }
  file.commit();
}

ExecutionCounts read_counts(const std::filesystem::path& path) {
  ExecutionCounts counts;
  std::ifstream in(path);
  for (std::string line; std::getline(in, line);) {
    const std::vector<std::string_view> words = split_words(line);
    const auto number = [&](std::size_t place) {
      const auto value = words.size() == 3 ? parse_unsigned(words[place]) : std::nullopt;
      if (!value) {
        throw InputError(path.string(), counts.size() + 1, "expected three counts: " + quote(line));
      }
      return *value;
    };
    counts.push_back({number(0), number(1), number(2)});
  }
  return counts;
}

}  // namespace gpusim::capture
