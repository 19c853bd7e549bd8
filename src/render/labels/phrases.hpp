#pragma once

#include <span>
#include <string>
#include <string_view>

namespace gpusim {

/// How to say the keys that match a pattern, where their own words would not do. A `*` in the
/// pattern stands for any part of a key, and one in the words for that part, spelled out.
struct Phrase {
  std::string_view pattern;
  std::string_view words;
  std::string_view unit;  ///< Only where the key's kind has none, or another.
};

// In each, the first that matches applies.
std::span<const Phrase> key_phrases();
std::span<const Phrase> metric_phrases();

/// Null if none matches.
const Phrase* find_phrase(std::span<const Phrase> phrases, std::string_view key);
/// The key in words, by the phrase if there is one.
std::string words_for(std::string_view key, const Phrase* phrase);

}  // namespace gpusim
