// The size of a chart's text, and its division into lines.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpusim::chart {

/// No text is smaller, since a phone shows a chart at little less than its own size.
constexpr double kFontSize = 12;
constexpr double kLineHeight = 15;

struct Font {
  double size = kFontSize;
  bool bold = false;
};

/// An upper estimate, since the typeface is the viewer's.
double text_width(std::string_view words, const Font& font = {});
double widest_text(const std::vector<std::string>& texts, const Font& font = {});

/// Lines of at most `width`, which end after a space or after punctuation such as "_". A part with
/// no such place is broken anywhere. Put together, they are the text.
std::vector<std::string> lines_of(std::string_view words, double width, const Font& font = {});
/// The least width at which lines_of breaks no part.
double widest_part(std::string_view words, const Font& font = {});
double height_of(std::string_view words, double width, const Font& font = {});

}  // namespace gpusim::chart
