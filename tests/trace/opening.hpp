#pragma once

#include <algorithm>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "gpusim/error.hpp"
#include "gpusim/trace.hpp"
#include "support/catch.hpp"
#include "support/listing.hpp"
#include "support/scratch_folder.hpp"

namespace gpusim {

/// Opens a file with this content, whose name says nothing of its format.
inline Trace open_content(const std::string& content, const ImportOptions& options = {}) {
  return Trace::open(ScratchFolder().write("input", content), options);
}

inline Listing list_content(const std::string& content, const ImportOptions& options = {}) {
  return list_kernel(open_content(content, options).file());
}

/// The message of the InputError that the content causes, from the file's name on.
inline std::string error_from(const std::string& content, const ImportOptions& options = {}) {
  try {
    open_content(content, options);
  } catch (const InputError& error) {
    const std::string message = error.what();
    return message.substr(message.find("input"));
  }
  return "no error";
}

/// Each case is a content, and a part of the message that it must cause.
inline void check_errors(const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [content, message] : cases) {
    INFO(content.substr(0, 300));
    CHECK_THAT(error_from(content), contains(message));
  }
}

inline std::string repeated(const std::string& text, std::size_t count) {
  std::string all;
  for (; count > 0; --count) {
    all += text;
  }
  return all;
}

/// The whole trace, in the text format.
inline std::string as_text(const std::string& content, const ImportOptions& options = {}) {
  const ScratchFolder folder;
  open_content(content, options).save(folder.path() / "text", TraceFormat::Text);
  return folder.read("text");
}

/// The lines of all the sequences in a random order that keeps each sequence's own.
inline std::string shuffled_together(const std::vector<std::vector<std::string>>& sequences,
                                     std::uint64_t seed) {
  std::vector<std::size_t> turns;
  for (std::size_t sequence = 0; sequence < sequences.size(); ++sequence) {
    turns.insert(turns.end(), sequences[sequence].size(), sequence);
  }
  std::shuffle(turns.begin(), turns.end(), std::mt19937_64(seed));
  std::vector<std::size_t> next(sequences.size());
  std::string text;
  for (const std::size_t sequence : turns) {
    text += sequences[sequence][next[sequence]++];
  }
  return text;
}

/// The text with a byte-order mark, CRLF, trailing spaces and no final newline.
inline std::string as_saved_on_windows(const std::string& text) {
  std::string saved = "\xef\xbb\xbf";
  for (const char c : text.substr(0, text.find_last_not_of('\n') + 1)) {
    saved += c == '\n' ? std::string(" \t\r\n") : std::string(1, c);
  }
  return saved;
}

/// Whether `consumer` reads a register that `producer` writes.
inline bool depends_on(const Instruction& consumer, const Instruction& producer) {
  for (const Operand& read : consumer.sources) {
    for (const Operand& written : producer.destinations) {
      if (read.first < written.first + written.count && written.first < read.first + read.count) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace gpusim
