// A layout's picture as text and as markup.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "explain/explanation.hpp"
#include "explain/layouts.hpp"
#include "render/layout.hpp"

namespace gpusim {
namespace {

std::vector<std::string> descriptor_lines(const LayoutExplanation& layout) {
  constexpr std::size_t kMostListed = 16;
  std::vector<std::string> lines;
  for (const LayoutExplanation::Descriptor& each : layout.descriptors) {
    if (lines.size() == kMostListed) {
      lines.push_back(fmt::format("and {} more", layout.descriptors.size() - kMostListed));
      break;
    }
    lines.push_back(
        fmt::format("from k = {:<4} start {:<7} {:#018x}", each.first_k, each.start, each.bits));
  }
  return lines;
}

constexpr std::string_view kDescriptorsHeading = "A descriptor for each wgmma along K";

/// Its sizes are in pixels.
class LayoutDrawing {
 public:
  explicit LayoutDrawing(const LayoutPicture& picture) : picture_(picture) {}

  unsigned width() const {
    return std::max(x_of(picture_.column_labels.size()) + kMargin, kLeastWidth);
  }
  unsigned height() const { return y_of(picture_.rows.size() + 1) + kMargin; }

  std::string elements() const {
    // Pale enough for black text. The text says all that the colour does.
    constexpr std::array kShades{"#cfe3f5", "#fde3b5", "#cdebd9", "#f6d3e4",
                                 "#e3dcf5", "#f7f2b8", "#c9eef0", "#e4e4e4"};
    std::string svg = explain::svg_label("start", x_of(0), kRowHeight - 6, picture_.column_name) +
                      explain::svg_label("end", x_of(0) - 8, y_of(0) - 6, picture_.row_name);
    for (std::size_t column = 0; column < picture_.column_labels.size(); ++column) {
      svg += explain::svg_label("middle", middle_of(column), y_of(0) - 6,
                                picture_.column_labels[column]);
    }
    for (std::size_t row = 0; row < picture_.rows.size(); ++row) {
      const auto& [label, cells] = picture_.rows[row];
      const unsigned baseline = y_of(row + 1) - 7;
      svg += explain::svg_label("end", x_of(0) - 8, baseline, label);
      for (std::size_t column = 0; column < cells.size(); ++column) {
        svg += fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}" fill="{}"/>)",
                           x_of(column) + 1, y_of(row) + 1, kColumnWidth - 2, kRowHeight - 2,
                           kShades[cells[column].group % kShades.size()]);
        svg += explain::svg_label("on-shade", middle_of(column), baseline, cells[column].text);
      }
    }
    return svg + explain::svg_label("start", x_of(0), y_of(picture_.rows.size() + 1) - 4,
                                    picture_.legend);
  }

 private:
  static constexpr unsigned kColumnWidth = 50;
  static constexpr unsigned kRowHeight = 22;
  static constexpr unsigned kMargin = 12;
  static constexpr unsigned kLeastWidth = 600;

  static unsigned x_of(std::size_t column) {
    return static_cast<unsigned>(column + 1) * kColumnWidth;
  }
  static unsigned middle_of(std::size_t column) { return x_of(column) + kColumnWidth / 2; }
  static unsigned y_of(std::size_t row) { return static_cast<unsigned>(row + 2) * kRowHeight; }

  const LayoutPicture& picture_;
};

std::string picture_as_text(const LayoutPicture& picture) {
  std::size_t width = 0;
  for (const std::string& label : picture.column_labels) {
    width = std::max(width, label.size());
  }
  for (const LayoutPicture::Row& row : picture.rows) {
    for (const LayoutPicture::Cell& cell : row.cells) {
      width = std::max(width, cell.text.size());
    }
  }
  const std::size_t margin = picture.column_name.size();
  // Both patterns repeat after 8 columns, so the picture is cut at a multiple of that.
  const std::size_t across = std::min(picture.column_labels.size(),
                                      (explain::kExplanationWidth - margin) / (width + 1) / 8 * 8);
  std::string text = picture.column_name;
  for (std::size_t column = 0; column < across; ++column) {
    text += fmt::format(" {:>{}}", picture.column_labels[column], width);
  }
  for (const LayoutPicture::Row& row : picture.rows) {
    text += "\n" + pad(picture.row_name + " " + row.label, margin);
    for (std::size_t column = 0; column < across; ++column) {
      text += fmt::format(" {:>{}}", row.cells[column].text, width);
    }
  }
  return text + "\n" + wrap("", picture.legend, explain::kExplanationWidth);
}

}  // namespace

std::string explanation_as_text(const LayoutExplanation& layout, const Style& style) {
  std::string text =
      layout.title + "\n" +
      (layout.code.empty() ? "" : wrap("    ", layout.code, explain::kExplanationWidth)) + "\n" +
      picture_as_text(layout.picture) + "\n" + style.strong(layout.verdict) + "\n";
  for (const std::string& fact : layout.facts) {
    text += wrap("  - ", fact, explain::kExplanationWidth);
  }
  if (!layout.descriptors.empty()) {
    text += "\n" + style.strong(std::string(kDescriptorsHeading) + ":") + "\n    " +
            join(descriptor_lines(layout), "\n    ") + "\n";
  }
  return text;
}

std::string explain::layout_as_article(const LayoutExplanation& layout) {
  const LayoutDrawing drawing(layout.picture);
  return article_of(
      {layout.verdict, layout.title, layout.code,
       inline_picture(layout.verdict, drawing.width(), drawing.height(), drawing.elements()),
       layout.facts,
       text_element("h4", layout.descriptors.empty() ? "" : kDescriptorsHeading) +
           text_element("pre", join(descriptor_lines(layout), "\n"))});
}

std::string explain::layout_as_svg(const LayoutExplanation& layout, std::string_view style) {
  constexpr unsigned kHeadingHeight = 30;
  const LayoutDrawing drawing(layout.picture);
  return svg_file(drawing.width(), drawing.height() + kHeadingHeight, style,
                  svg_label("verdict", 12, 24, layout.title) +
                      fmt::format("<g transform=\"translate(0 {})\">{}</g>\n", kHeadingHeight,
                                  drawing.elements()));
}

}  // namespace gpusim
