#include "emulate/launch/workarounds.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/lists.hpp"
#include "base/read_text.hpp"
#include "base/text.hpp"
#include "emulate/launch/placeholders.hpp"
#include "emulate/launch/stand_ins.hpp"

namespace gpusim::ptx {
namespace {

/// A compiler stops at the first header that it lacks, so a file with many needs as many attempts.
constexpr unsigned kMostAttempts = 32;

/// A part of headers/fallback/gpusim_removed.h.
struct RemovedFeature {
  const char* macro;
  const char* description;
  std::string_view signs;  ///< Words in the errors of a source that uses it.
};

constexpr std::array kRemovedFeatures = {
    RemovedFeature{"GPUSIM_OLD_THREAD_CALLS", "the cudaThread functions",
                   "cudaThreadSynchronize cudaThreadExit cudaThreadSetLimit cudaThreadGetLimit "
                   "cudaThreadSetCacheConfig cudaThreadGetCacheConfig"},
    RemovedFeature{"GPUSIM_OLD_PROPERTIES", "old members of cudaDeviceProp",
                   "clockRate memoryClockRate deviceOverlap kernelExecTimeoutEnabled computeMode "
                   "maxTexture1DLinear singleToDoublePrecisionPerfRatio"},
    RemovedFeature{"GPUSIM_OLD_PREFETCH", "device numbers in cudaMemPrefetchAsync or cudaMemAdvise",
                   "cudaMemLocation cudaMemPrefetchAsync cudaMemAdvise"},
    RemovedFeature{"GPUSIM_OLD_WARP_CALLS", "votes or shuffles without _sync",
                   "__shfl __shfl_up __shfl_down __shfl_xor __any __all __ballot vote"},
    RemovedFeature{"GPUSIM_OLD_TEXTURES", "texture references", "texture cudaBindTexture"},
};

/// The lines that report errors, without the source that they quote.
std::vector<std::string_view> error_lines(std::string_view log) {
  std::vector<std::string_view> lines;
  for (const std::string_view line : split(log, '\n')) {
    for (const std::string_view mark : {"error: ", "error   : "}) {
      if (const std::size_t place = line.find(mark); place != std::string_view::npos) {
        lines.push_back(line.substr(place + mark.size()));
      }
    }
  }
  return lines;
}

bool errors_mention(std::string_view log, std::string_view words) {
  for (const std::string_view line : error_lines(log)) {
    for (const std::string_view word : split_words(line)) {
      const bool is_quoted = word.size() > 2 && (word[0] == '\'' || word[0] == '"');
      if (contains_word(words, is_quoted ? word.substr(1, word.find(word[0], 1) - 1) : word)) {
        return true;
      }
    }
  }
  return false;
}

/// What may succeed where `first` has failed with these errors.
std::vector<std::string> other_standards(const std::string& first, std::string_view log) {
  if (error_lines(log).empty() || errors_mention(log, "directory found Instruction")) {
    return {};  // A missing file, or the assembler's complaint.
  }
  std::vector<std::string> standards{first == "c++20" ? "c++17" : "c++20"};
  // C++17 took names such as std::byte and std::size, and dropped exception specifications.
  if (errors_mention(log, "ambiguous specifications")) {
    standards.emplace_back("c++14");
  }
  return standards;
}

/// Editors that format CUDA as C++ write a launch as "<< <1, 32 >> >", which only nvcc accepts. No
/// other character moves, so lines and columns stay right.
std::string with_brackets_closed_up(std::string text) {
  for (const auto& [spaced, closed] : {std::pair{"<< <", "<<< "}, std::pair{"< < <", "<<<  "},
                                       std::pair{">> >", ">>> "}, std::pair{"> > >", ">>>  "}}) {
    text = replace_all(text, spaced, closed);
  }
  return text;
}

class Workarounds {
 public:
  Workarounds(const CompilerTool& tool, std::filesystem::path scratch)
      : scratch_(std::move(scratch)), placeholders_(!tool.is_nvcc()) {}

  ToolOutput compile(const std::string& standard, const CompileAttempt& attempt) {
    ToolOutput output = attempt(flags(standard));
    for (unsigned count = 1; !output.succeeded && count < kMostAttempts && learn_from(output.text);
         ++count) {
      output = attempt(flags(standard));
    }
    return output;
  }

  std::vector<std::string> removed_features() const {
    return transformed(removed_,
                       [](const auto* feature) { return std::string(feature->description); });
  }

 private:
  bool learn_from(std::string_view log) {
    bool learned = false;
    for (const RemovedFeature& feature : kRemovedFeatures) {
      learned = (errors_mention(log, feature.signs) && removed_.insert(&feature).second) || learned;
    }
    return learned || placeholders_.learn_from(log) || respell_launches(log);
  }

  /// Has clang read a corrected copy in place of each file that it could not parse.
  bool respell_launches(std::string_view log) {
    bool learned = false;
    for (const std::string_view line : split(log, '\n')) {
      const std::string file(line.substr(0, line.find(':')));
      if (!line.ends_with("error: expected expression") || !respelled_.insert(file).second) {
        continue;
      }
      const std::string text = read_text(file);
      if (const std::string corrected = with_brackets_closed_up(text); corrected != text) {
        const std::filesystem::path copy =
            scratch_ / "respelled" / std::to_string(respelled_.size());
        append_range(remappings_, {"-Xclang", "-remap-file", "-Xclang",
                                   file + ";" + write_scratch_file(copy, corrected).string()});
        learned = true;
      }
    }
    return learned;
  }

  CommandLine flags(const std::string& standard) const {
    CommandLine words = remappings_;
    if (!standard.empty()) {
      words.push_back("-std=" + standard);
    }
    if (removed_.empty() && placeholders_.empty()) {
      return words;
    }
    const std::filesystem::path folder = scratch_ / "placeholders";
    for (const std::string& header : placeholders_.headers()) {
      write_scratch_file(folder / header, "");
    }
    std::string text;
    for (const RemovedFeature* feature : removed_) {
      text += std::string("#define ") + feature->macro + '\n';
    }
    text += "#include <gpusim_removed.h>\n" + placeholders_.declarations();
    append_range(words, {"-isystem", folder.string(), "-include",
                         write_scratch_file(folder / "gpusim_workarounds.h", text).string()});
    return words;
  }

  std::filesystem::path scratch_;
  Placeholders placeholders_;
  std::set<const RemovedFeature*> removed_;
  std::set<std::string> respelled_;  ///< Files that have been looked at.
  CommandLine remappings_;
};

}  // namespace

Compilation compile_with_workarounds(const CompilerTool& tool, const CommandLine& user_flags,
                                     const std::string& standard,
                                     const std::filesystem::path& scratch,
                                     const CompileAttempt& attempt) {
  const bool is_chosen = std::ranges::any_of(
      user_flags, [](const std::string& flag) { return flag.find("-std") <= 1; });
  Workarounds workarounds(tool, scratch);
  ToolOutput best = workarounds.compile(is_chosen ? "" : standard, attempt);
  if (!best.succeeded && !is_chosen) {
    for (const std::string& other : other_standards(standard, best.text)) {
      // A real mistake shows under every standard, and the wrong standard only adds to the errors.
      ToolOutput output = workarounds.compile(other, attempt);
      if (output.succeeded || error_lines(output.text).size() < error_lines(best.text).size()) {
        best = std::move(output);
      }
      if (best.succeeded) {
        break;
      }
    }
  }
  return {best, workarounds.removed_features()};
}

}  // namespace gpusim::ptx
