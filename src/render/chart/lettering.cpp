#include "render/chart/lettering.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/text.hpp"

namespace gpusim::chart {
namespace {

/// From the space to the tilde, in hundredths of the font's size. They are those of DejaVu Sans,
/// which stands in for Helvetica on many Linux systems, and is wider.
constexpr std::array<std::uint8_t, 95> kLetterWidths{
    32, 41, 46, 84, 64, 96, 78, 28, 40,  40, 50, 84, 32, 37, 32, 34, 64, 64, 64, 64, 64, 64, 64, 64,
    64, 64, 34, 34, 84, 84, 84, 54, 100, 69, 69, 70, 78, 64, 58, 78, 76, 30, 30, 66, 56, 87, 75, 79,
    61, 79, 70, 64, 62, 74, 69, 99, 69,  62, 69, 40, 34, 40, 84, 50, 50, 62, 64, 55, 64, 62, 36, 64,
    64, 28, 28, 58, 28, 98, 64, 62, 64,  64, 42, 53, 40, 64, 60, 82, 60, 60, 53, 64, 34, 64, 84};

bool continues_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xc0) == 0x80;
}

/// Of the UTF-8 character that the byte starts.
int hundredths_for(char byte) {
  const auto code = static_cast<unsigned char>(byte);
  if (code >= ' ' && code <= '~') {
    return kLetterWidths.at(code - ' ');
  }
  if (continues_character(byte)) {
    return 0;
  }
  const bool is_latin = code <= 0xc3;
  const bool is_picture = code >= 0xf0;
  if (is_latin) {
    return 84;
  }
  return is_picture ? 130 : 110;
}

bool may_break_at(std::string_view words, std::size_t place) {
  constexpr std::string_view kSeparators = " _-/,;:+";
  const char last = words[place - 1];
  const bool is_in_number = (last == ',' || last == '-') && is_digit(words[place]);
  return kSeparators.find(last) != std::string_view::npos && words[place] != ' ' && !is_in_number;
}

bool starts_character_at(std::string_view words, std::size_t place) {
  return !continues_character(words[place]) && words[place] != ' ';
}

template <typename IsStart>
std::vector<std::string_view> cut_at(std::string_view words, IsStart is_start) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0, end = 1; end <= words.size(); ++end) {
    if (end == words.size() || is_start(words, end)) {
      parts.push_back(words.substr(start, end - start));
      start = end;
    }
  }
  return parts;
}

}  // namespace

double text_width(std::string_view words, const Font& font) {
  constexpr double kBoldWidening = 1.16;
  double hundredths = 0;
  for (const char byte : trim(words)) {
    hundredths += hundredths_for(byte);
  }
  return hundredths / 100 * font.size * (font.bold ? kBoldWidening : 1);
}

double widest_text(const std::vector<std::string>& texts, const Font& font) {
  double widest = 0;
  for (const std::string& text : texts) {
    widest = std::max(widest, text_width(text, font));
  }
  return widest;
}

std::vector<std::string> lines_of(std::string_view words, double width, const Font& font) {
  // A width that was worked out from the text's own must not lose to rounding.
  const auto fits = [&](std::string_view line) { return text_width(line, font) <= width + 0.01; };
  std::vector<std::string> lines;
  for (const std::string_view part : cut_at(words, may_break_at)) {
    for (const std::string_view piece :
         fits(part) ? std::vector{part} : cut_at(part, starts_character_at)) {
      if (lines.empty() || !fits(lines.back() + std::string(piece))) {
        lines.emplace_back();
      }
      lines.back() += piece;
    }
  }
  return lines;
}

double widest_part(std::string_view words, const Font& font) {
  const std::vector<std::string_view> parts = cut_at(words, may_break_at);
  return widest_text({parts.begin(), parts.end()}, font);
}

double height_of(std::string_view words, double width, const Font& font) {
  return static_cast<double>(lines_of(words, width, font).size()) * kLineHeight * font.size /
         kFontSize;
}

}  // namespace gpusim::chart
