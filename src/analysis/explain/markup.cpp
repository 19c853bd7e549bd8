#include "explain/explanation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/bits.hpp"
#include "base/text.hpp"
#include "render/layout.hpp"

namespace gpusim::explain {
namespace {

using Mark = AccessPicture::Mark;

// In pixels.
constexpr unsigned kCell = 22;
constexpr unsigned kTop = 36;
constexpr unsigned kRight = 90;
constexpr unsigned kLegend = 34;
constexpr unsigned kCharacter = 7;

constexpr std::array<std::string_view, 5> kMarkClasses = {"idle", "used", "partial", "wasted",
                                                          "late"};

class Drawing {
 public:
  explicit Drawing(const Explanation& explanation)
      : picture_(explanation.picture),
        has_sectors_(counts_sectors(explanation)),
        row_height_(picture_.rows.size() > 16 ? 16 : kCell) {
    for (const AccessPicture::Row& row : picture_.rows) {
      left_ = std::max(left_, static_cast<unsigned>(row.label.size() + 2) * kCharacter);
    }
  }

  unsigned width() const { return x_of(std::max(picture_.columns, kWarpSize)) + kRight; }
  unsigned height() const { return y_of(picture_.rows.size()) + kLegend; }

  std::string elements() const {
    std::string svg = headings() + grid();
    for (std::size_t row = 0; row < picture_.rows.size(); ++row) {
      svg += draw_row(row);
    }
    return svg + legend();
  }

 private:
  unsigned x_of(unsigned column) const { return left_ + column * kCell; }
  unsigned y_of(std::size_t row) const { return kTop + static_cast<unsigned>(row) * row_height_; }

  std::string headings() const {
    const unsigned y = kTop - 7;
    std::string svg = svg_label("end", left_ - 8, y, picture_.row_name);
    svg += svg_label("start", x_of(picture_.columns) + 8, y, has_sectors_ ? "bytes used" : "lanes");
    svg += svg_label("start", left_, y - 16,
                     has_sectors_ ? "a cell is 4 bytes" : picture_.column_name);
    const unsigned span = has_sectors_ ? kWordsPerSector : 1;
    for (unsigned column = 0; column < picture_.columns; column += span) {
      svg += svg_label("middle", x_of(column) + span * kCell / 2, y,
                       (has_sectors_ ? "sector " : "") + std::to_string(column / span));
    }
    return svg;
  }

  std::string grid() const {
    std::string fine;
    std::string bold;
    const std::size_t rows = picture_.rows.size();
    for (unsigned column = 0; column <= picture_.columns; ++column) {
      const bool ends_sector = has_sectors_ && column % kWordsPerSector == 0;
      (ends_sector ? bold : fine) += fmt::format("M{} {}V{}", x_of(column), kTop, y_of(rows));
    }
    for (std::size_t row = 0; row <= rows; ++row) {
      fine += fmt::format("M{} {}H{}", left_, y_of(row), x_of(picture_.columns));
    }
    return fmt::format(R"(<path class="fine" d="{}"/><path class="bold" d="{}"/>)", fine, bold);
  }

  /// Neighbouring cells of the same lanes make one box.
  std::string draw_row(std::size_t place) const {
    constexpr std::size_t kLongestList = 11;
    const AccessPicture::Row& row = picture_.rows[place];
    const std::string lanes = list_lanes(row.lanes);
    std::string svg = fmt::format(
        R"svg(<g class="row" data-step="{} {}: lane{} {}" transform="translate(0 {})">)svg",
        picture_.row_name, row.label, count_bits(row.lanes) == 1 ? "" : "s", lanes, y_of(place));
    svg += svg_label("end", left_ - 8, baseline(), row.label);
    for (unsigned first = 0, end = 1; first < picture_.columns; first = end++) {
      const AccessPicture::Cell& cell = row.cells[first];
      while (end < picture_.columns && row.cells[end].mark == cell.mark &&
             row.cells[end].lanes == cell.lanes && !(has_sectors_ && end % kWordsPerSector == 0)) {
        ++end;
      }
      svg += cell.mark == Mark::Idle ? "" : box(cell, first, end);
    }
    const std::string note = has_sectors_ ? fmt::format("{} of {}", row.used_bytes, row.moved_bytes)
                                          : fit(lanes, kLongestList);
    return svg + svg_label("start", x_of(picture_.columns) + 8, baseline(), note) + "</g>";
  }

  std::string box(const AccessPicture::Cell& cell, unsigned first, unsigned end) const {
    const std::string_view kind = kMarkClasses[static_cast<unsigned>(cell.mark)];
    const std::string shape =
        fmt::format(R"(<rect class="{}" x="{}" y="1" width="{}" height="{}")", kind,
                    x_of(first) + 1, (end - first) * kCell - 2, row_height_ - 2);
    if (cell.lanes == 0) {
      return shape + "/>";
    }
    const unsigned count = count_bits(cell.lanes);
    const std::string lanes = list_lanes(cell.lanes);
    return shape + (count == 1 ? "/>" : "><title>lanes " + lanes + "</title></rect>") +
           svg_label(fmt::format("on-{}", kind), (x_of(first) + x_of(end)) / 2, baseline(),
                     count == 1 ? lanes : fmt::format("×{}", count));
  }

  std::string legend() const {
    using Entry = std::pair<std::string_view, std::string_view>;
    const std::vector<Entry> entries =
        has_sectors_ ? std::vector<Entry>{{"used", "used"},
                                          {"partial", "partly used"},
                                          {"wasted", "moved but wasted"}}
                     : std::vector<Entry>{{"used", "served"}, {"late", "served late"}};
    const unsigned y = y_of(picture_.rows.size()) + 12;
    unsigned x = left_;
    std::string svg;
    for (const auto& [kind, words] : entries) {
      svg += fmt::format(R"(<rect class="{}" x="{}" y="{}" width="14" height="14"/>)", kind, x, y);
      svg += svg_label("start", x + 20, y + 11, words);
      x += 34 + static_cast<unsigned>(words.size()) * kCharacter;
    }
    return svg + svg_label("start", x, y + 11, "A number is a lane; ×4 is four lanes.");
  }

  unsigned baseline() const { return row_height_ / 2 + 4; }

  const AccessPicture& picture_;
  bool has_sectors_;
  unsigned row_height_;
  unsigned left_ = 76;
};

}  // namespace

std::string text_element(std::string_view name, std::string_view text) {
  return text.empty() ? "" : fmt::format("<{0}>{1}</{0}>", name, escape_markup(text));
}

std::string svg_label(std::string_view kind, unsigned x, unsigned y, std::string_view text) {
  return fmt::format(R"(<text class="{}" x="{}" y="{}">{}</text>)", kind, x, y,
                     escape_markup(text));
}

std::string inline_picture(std::string_view description, unsigned width, unsigned height,
                           std::string_view markup) {
  return fmt::format(
      R"(<div class="scroll" tabindex="0"><svg class="picture" role="img" aria-label="{0}" )"
      R"(viewBox="0 0 {1} {2}" style="max-width:{1}px;min-width:{3}px">{4}</svg></div>)",
      escape_markup(description), width, height, width * 3 / 4, markup);
}

std::string svg_file(unsigned width, unsigned height, std::string_view style,
                     std::string_view markup) {
  return fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"picture\" width=\"{0}\" height=\"{1}\" "
      "viewBox=\"0 0 {0} {1}\">\n<style>\n{2}</style>\n"
      "<rect width=\"{0}\" height=\"{1}\" fill=\"#fff\"/>\n{3}</svg>\n",
      width, height, style, markup);
}

std::string article_of(const ArticleParts& parts) {
  std::string html = R"(<article class="explanation">)" + text_element("h3", parts.verdict) +
                     text_element("p", parts.title) + text_element("pre", parts.code) +
                     parts.picture_markup + "<ul>";
  for (const std::string& point : parts.points) {
    html += text_element("li", point);
  }
  return html + "</ul>" + parts.closing_markup + "</article>";
}

std::string explanation_as_article(const Explanation& explanation) {
  const Drawing drawing(explanation);
  std::string closing = text_element("h4", explanation.advice.empty() ? "" : "Tried, and better");
  for (const Advice& advice : explanation.advice) {
    closing += text_element("p", describe(advice, explanation)) +
               text_element("pre", join(advice.code, "\n"));
  }
  return article_of({explanation.verdict, explanation.title + ", on " + explanation.gpu,
                     join(explanation.code, "\n"),
                     explanation.access.mask == 0
                         ? ""
                         : inline_picture(explanation.verdict, drawing.width(), drawing.height(),
                                          drawing.elements()),
                     explanation.reasons, closing + text_element("p", explanation.saving)});
}

std::string explanations_as_svg(const std::vector<Explanation>& explanations,
                                std::string_view style) {
  constexpr unsigned kLine = 20;
  constexpr std::size_t kLongestCode = 96;
  std::string body;
  unsigned width = 0;
  unsigned y = 0;
  const auto write = [&](std::string_view kind, std::string_view text) {
    y += kLine;
    body += svg_label(kind, 12, y + 4, text) + "\n";
  };
  for (const Explanation& explanation : explanations) {
    write("verdict", explanation.verdict);
    if (!explanation.gpu_validated) {
      write("code", "On " + explanation.gpu);
    }
    for (const std::string& line : explanation.code) {
      write("code", fit(line, kLongestCode));
    }
    const Drawing drawing(explanation);
    body += fmt::format("<g transform=\"translate(0 {})\">{}</g>\n", y + kLine, drawing.elements());
    y += kLine + drawing.height();
    width = std::max(width, drawing.width());
  }
  return svg_file(width, y, style, body);
}

}  // namespace gpusim::explain
