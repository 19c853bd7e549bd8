#include "render/labels/phrases.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "base/text.hpp"

namespace gpusim {
namespace {

constexpr std::string_view kAbbreviations =
    "alu bf16 dram fp8 fp16 fp32 fp64 int8 l1 l2 l3 sm srrip tf32 tlb tma wgmma";

struct Spelling {
  std::string_view in_key;
  std::string_view in_words;
};

/// Each replaces whole words, after the abbreviations are in capitals.
constexpr auto kSpellings = std::to_array<Spelling>({
    {"sms", "SMs"},
    {"shared", "shared memory"},
    {"load store", "LSU"},
    {"carve out", "carve-out"},
    {"write back", "write-back"},
    {"write backs", "write-backs"},
    {"hand over", "hand-over"},
    {"pseudo channels", "pseudo-channels"},
    {"out of bounds", "out-of-bounds"},
    {"next line", "next-line prefetch"},
    {"stride", "stride prefetch"},
    {"two level", "two-level scheduler"},
    {"skip streams", "stream-skipping"},
    {"second miss", "second-miss"},
    {"demand first", "demand-first"},
    {"least served", "least-served"},
    {"special", "special function"},
    {"unified", "unified memory"},
    {"to device", "host-to-device"},
    {"to host", "device-to-host"},
    {"on device", "on-device"},
});

std::string spelled_out(std::string_view key) {
  const std::string spaced = replace_all(replace_all(key, ".", " "), "_", " ");
  std::string words = " ";
  for (const std::string_view word : split_words(spaced)) {
    words += (contains_word(kAbbreviations, word) ? to_upper(word) : std::string(word)) + " ";
  }
  const auto whole = [](std::string_view part) { return " " + std::string(part) + " "; };
  for (const auto& [in_key, in_words] : kSpellings) {
    words = replace_all(words, whole(in_key), whole(in_words));
  }
  return std::string(trim(words));
}

/// What the pattern's `*` stands for, if the key matches.
std::optional<std::string_view> starred_part(std::string_view pattern, std::string_view key) {
  const std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) {
    return pattern == key ? std::optional(key) : std::nullopt;
  }
  const std::string_view end = pattern.substr(star + 1);
  if (key.size() < pattern.size() || !key.starts_with(pattern.substr(0, star)) ||
      !key.ends_with(end)) {
    return std::nullopt;
  }
  return key.substr(star, key.size() - star - end.size());
}

}  // namespace

const Phrase* find_phrase(std::span<const Phrase> phrases, std::string_view key) {
  const auto found = std::ranges::find_if(
      phrases, [key](const Phrase& each) { return starred_part(each.pattern, key).has_value(); });
  return found == phrases.end() ? nullptr : &*found;
}

std::string words_for(std::string_view key, const Phrase* phrase) {
  if (phrase == nullptr) {
    return spelled_out(key);
  }
  return replace_all(phrase->words, "*",
                     spelled_out(starred_part(phrase->pattern, key).value_or(key)));
}

}  // namespace gpusim
