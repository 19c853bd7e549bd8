#include "cli/nvcc_flags.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace gpusim::cli {
namespace {

using Words = std::vector<std::string>;

/// Such a flag at `word`, joined with its value, which `word` then moves to. Otherwise nothing.
std::optional<std::string> read_architecture_flag(Words::const_iterator& word,
                                                  Words::const_iterator end) {
  const std::size_t equals = word->find('=');
  if (!contains_word("-arch --gpu-architecture -gencode --generate-code -code --gpu-code",
                     word->substr(0, equals))) {
    return std::nullopt;
  }
  std::string flag = *word;
  return equals != std::string::npos || word + 1 == end ? flag : flag + "=" + *++word;
}

/// "sm_90a" for "-gencode=arch=compute_90a,code=sm_90a". Nothing for "-arch=native".
std::optional<std::string> architecture_in(const std::string& flag) {
  const std::size_t start = flag.find('_');
  if (start == std::string::npos) {
    return std::nullopt;
  }
  return "sm" + flag.substr(start, flag.find_first_of(",]\"'", start) - start);
}

}  // namespace

Words with_nvcc_flags_passed(const Words& words) {
  const auto dashes = std::ranges::find(words, "--");
  Words passed;
  for (auto word = words.begin(); word != dashes; ++word) {
    const bool is_value = !passed.empty() && passed.back() == "--flag";
    const std::optional<std::string> flag =
        is_value ? std::nullopt : read_architecture_flag(word, dashes);
    passed.push_back(flag ? "--flag=" + *flag : *word);
  }
  passed.insert(passed.end(), dashes, words.end());
  return passed;
}

std::optional<std::string> take_architecture(Words& flags) {
  Words others;
  Words named;
  for (auto word = flags.cbegin(); word != flags.cend(); ++word) {
    const std::optional<std::string> flag = read_architecture_flag(word, flags.cend());
    if (!flag) {
      others.push_back(*word);
    } else if (const std::optional<std::string> architecture = architecture_in(*flag)) {
      named.push_back(*architecture);
    }
  }
  flags = std::move(others);
  // By their text, sm_80 to sm_90a come after both older and newer ones.
  return named.empty() ? std::nullopt : std::optional(std::ranges::max(named));
}

}  // namespace gpusim::cli
