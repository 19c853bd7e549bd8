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
constexpr unsigned kSmallCell = 16;
constexpr unsigned kTop = 36;
constexpr unsigned kHeadingLine = kTop - 7;
/// A later band needs less room above it than kTop, as it has only its columns' labels there.
constexpr unsigned kBandOverlap = 8;
constexpr unsigned kRight = 90;
constexpr unsigned kLegend = 34;
constexpr unsigned kLegendLine = 23;
constexpr unsigned kCharacter = 7;

constexpr const char* kCellSize = "a cell is 4 bytes";
constexpr const char* kLaneLegend = "A number is a lane; ×4 is four lanes.";

constexpr std::array<std::string_view, 5> kMarkClasses = {"idle", "used", "partial", "wasted",
                                                          "late"};

/// A run of a picture's columns, with the rows that are drawn for it.
struct Band {
  unsigned first = 0;
  unsigned end = 0;
  std::vector<const AccessPicture::Row*> rows;
};

struct Geometry {
  unsigned left = 0;  ///< Where the cells start.
  unsigned cell = 0;
  unsigned row = 0;
};

/// The grid and the cells of one band, from kTop down.
class BandDrawing {
 public:
  BandDrawing(const Explanation& explanation, Band band, Geometry geometry)
      : picture_(explanation.picture),
        has_sectors_(counts_sectors(explanation)),
        band_(std::move(band)),
        geometry_(geometry) {}

  unsigned x_of(unsigned column) const {
    return geometry_.left + (column - band_.first) * geometry_.cell;
  }
  unsigned bottom() const { return y_of(band_.rows.size()); }

  std::string column_labels() const {
    std::string svg;
    const unsigned span = has_sectors_ ? kWordsPerSector : 1;
    for (unsigned column = band_.first; column < band_.end; column += span) {
      svg += svg_label("middle", x_of(column) + span * geometry_.cell / 2, kHeadingLine,
                       (has_sectors_ ? "sector " : "") + std::to_string(column / span));
    }
    return svg;
  }

  /// A note gives a row's lanes, or the bytes that it uses.
  std::string cells(bool has_notes) const {
    std::string svg = grid();
    for (std::size_t place = 0; place < band_.rows.size(); ++place) {
      svg += draw_row(place, has_notes);
    }
    return svg;
  }

 private:
  unsigned y_of(std::size_t row) const { return kTop + static_cast<unsigned>(row) * geometry_.row; }

  std::string grid() const {
    std::string fine;
    std::string bold;
    const std::size_t rows = band_.rows.size();
    for (unsigned column = band_.first; column <= band_.end; ++column) {
      const bool ends_sector = has_sectors_ && column % kWordsPerSector == 0;
      (ends_sector ? bold : fine) += fmt::format("M{} {}V{}", x_of(column), kTop, y_of(rows));
    }
    for (std::size_t row = 0; row <= rows; ++row) {
      fine += fmt::format("M{} {}H{}", geometry_.left, y_of(row), x_of(band_.end));
    }
    return fmt::format(R"(<path class="fine" d="{}"/><path class="bold" d="{}"/>)", fine, bold);
  }

  /// Neighbouring cells of the same lanes make one box.
  std::string draw_row(std::size_t place, bool has_note) const {
    constexpr std::size_t kLongestList = 11;
    const AccessPicture::Row& row = *band_.rows[place];
    const std::string lanes = list_lanes(row.lanes);
    std::string svg = fmt::format(
        R"svg(<g class="row" data-step="{} {}: lane{} {}" transform="translate(0 {})">)svg",
        picture_.row_name, row.label, count_bits(row.lanes) == 1 ? "" : "s", lanes, y_of(place));
    svg += svg_label("end", geometry_.left - 8, baseline(), row.label);
    for (unsigned first = band_.first, end = first + 1; first < band_.end; first = end++) {
      const AccessPicture::Cell& cell = row.cells[first];
      while (end < band_.end && row.cells[end].mark == cell.mark &&
             row.cells[end].lanes == cell.lanes && !(has_sectors_ && end % kWordsPerSector == 0)) {
        ++end;
      }
      svg += cell.mark == Mark::Idle ? "" : box(cell, first, end);
    }
    const std::string note = has_sectors_ ? fmt::format("{} of {}", row.used_bytes, row.moved_bytes)
                                          : fit(lanes, kLongestList);
    return svg + (has_note ? svg_label("start", x_of(band_.end) + 8, baseline(), note) : "") +
           "</g>";
  }

  std::string box(const AccessPicture::Cell& cell, unsigned first, unsigned end) const {
    const std::string_view kind = kMarkClasses[static_cast<unsigned>(cell.mark)];
    const std::string shape =
        fmt::format(R"(<rect class="{}" x="{}" y="1" width="{}" height="{}")", kind,
                    x_of(first) + 1, (end - first) * geometry_.cell - 2, geometry_.row - 2);
    if (cell.lanes == 0) {
      return shape + "/>";
    }
    const unsigned count = count_bits(cell.lanes);
    const std::string lanes = list_lanes(cell.lanes);
    return shape + (count == 1 ? "/>" : "><title>lanes " + lanes + "</title></rect>") +
           svg_label(fmt::format("on-{}", kind), (x_of(first) + x_of(end)) / 2, baseline(),
                     count == 1 ? lanes : fmt::format("×{}", count));
  }

  unsigned baseline() const { return geometry_.row / 2 + 4; }

  const AccessPicture& picture_;
  bool has_sectors_;
  Band band_;
  Geometry geometry_;
};

struct Drawing {
  unsigned width = 0;
  unsigned height = 0;
  std::string elements;
};

/// The colours' meanings in a line, whose end is its width.
Drawing draw_legend(const Explanation& explanation, unsigned left, unsigned top) {
  using Entry = std::pair<std::string_view, std::string_view>;
  const std::vector<Entry> entries =
      counts_sectors(explanation) ? std::vector<Entry>{{"used", "used"},
                                                       {"partial", "partly used"},
                                                       {"wasted", "moved but wasted"}}
                                  : std::vector<Entry>{{"used", "served"}, {"late", "served late"}};
  Drawing legend{left, kLegend};
  for (const auto& [kind, words] : entries) {
    legend.elements += fmt::format(R"(<rect class="{}" x="{}" y="{}" width="14" height="14"/>)",
                                   kind, legend.width, top + 12);
    legend.elements += svg_label("start", legend.width + 20, top + kLegendLine, words);
    legend.width += 34 + static_cast<unsigned>(words.size()) * kCharacter;
  }
  return legend;
}

unsigned longest_label(const AccessPicture& picture) {
  std::size_t longest = 0;
  for (const AccessPicture::Row& row : picture.rows) {
    longest = std::max(longest, row.label.size());
  }
  return static_cast<unsigned>(longest);
}

/// All the columns side by side.
Drawing draw_unfolded(const Explanation& explanation) {
  const AccessPicture& picture = explanation.picture;
  const bool has_sectors = counts_sectors(explanation);
  const unsigned left = std::max(76U, (longest_label(picture) + 2) * kCharacter);
  Band all{0, picture.columns};
  for (const AccessPicture::Row& row : picture.rows) {
    all.rows.push_back(&row);
  }
  const BandDrawing band(explanation, all,
                         {left, kCell, picture.rows.size() > 16 ? kSmallCell : kCell});
  const Drawing legend = draw_legend(explanation, left, band.bottom());
  return {band.x_of(std::max(picture.columns, kWarpSize)) + kRight, band.bottom() + legend.height,
          svg_label("end", left - 8, kHeadingLine, picture.row_name) +
              svg_label("start", band.x_of(picture.columns) + 8, kHeadingLine,
                        has_sectors ? "bytes used" : "lanes") +
              svg_label("start", left, kHeadingLine - 16,
                        has_sectors ? kCellSize : picture.column_name) +
              band.column_labels() + band.cells(true) + legend.elements +
              svg_label("start", legend.width, band.bottom() + kLegendLine, kLaneLegend)};
}

/// The columns from `first` up to `end`, with only the rows that have something in them.
Band band_of(const AccessPicture& picture, unsigned first, unsigned end) {
  Band band{first, end};
  for (const AccessPicture::Row& row : picture.rows) {
    if (std::any_of(row.cells.begin() + first, row.cells.begin() + end,
                    [](const AccessPicture::Cell& cell) { return cell.mark != Mark::Idle; })) {
      band.rows.push_back(&row);
    }
  }
  return band;
}

/// For a phone, on which 32 columns would be too narrow for their numbers: bands of half as many,
/// one below another.
Drawing draw_folded(const Explanation& explanation) {
  // One more than half, so that 33 banks still make two bands.
  constexpr unsigned kMostColumns = kWarpSize / 2 + 1;
  constexpr unsigned kLeastWidth = 300;
  const AccessPicture& picture = explanation.picture;
  const unsigned bands = (picture.columns + kMostColumns - 1) / kMostColumns;
  const unsigned across = (picture.columns + bands - 1) / bands;
  const Geometry geometry{longest_label(picture) * kCharacter + 10, kSmallCell + 1, kSmallCell};
  const std::string axes =
      counts_sectors(explanation)
          ? fmt::format("a row is a {}; {}", picture.row_name, kCellSize)
          : fmt::format("a row is a {}; a column is a {}", picture.row_name, picture.column_name);
  Drawing drawing{std::max(kLeastWidth, geometry.left + across * geometry.cell + 2), 0,
                  svg_label("start", 0, kHeadingLine - 16, axes)};
  for (unsigned first = 0; first < picture.columns; first += across) {
    const Band band = band_of(picture, first, std::min(first + across, picture.columns));
    const BandDrawing part(explanation, band, geometry);
    const std::string unused = svg_label("start", geometry.left + 4, kTop + 12, "none is used");
    drawing.elements +=
        fmt::format(R"svg(<g transform="translate(0 {})">{}{}{}</g>)svg", drawing.height,
                    part.column_labels(), part.cells(false), band.rows.empty() ? unused : "");
    drawing.height += part.bottom() + (band.rows.empty() ? geometry.row : 0) - kBandOverlap;
  }
  drawing.height += kBandOverlap;
  const Drawing legend = draw_legend(explanation, 1, drawing.height);
  drawing.height += legend.height + 14;
  drawing.elements += legend.elements + svg_label("start", 0, drawing.height - 4, kLaneLegend);
  return drawing;
}

/// The picture in both forms, of which page/article.css shows the one that fits.
std::string pictures_of(const Explanation& explanation) {
  const Drawing unfolded = draw_unfolded(explanation);
  const Drawing folded = draw_folded(explanation);
  return fmt::format(
      R"(<div class="unfolded">{}</div><svg class="picture folded" role="img" aria-label="{}" )"
      R"(viewBox="0 0 {} {}">{}</svg>)",
      inline_picture(explanation.verdict, unfolded.width, unfolded.height, unfolded.elements),
      escape_markup(explanation.verdict), folded.width, folded.height, folded.elements);
}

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
  std::string closing = text_element("h4", explanation.advice.empty() ? "" : "Tried, and better");
  for (const Advice& advice : explanation.advice) {
    closing += text_element("p", describe(advice, explanation)) +
               text_element("pre", join(advice.code, "\n"));
  }
  return article_of({explanation.verdict, explanation.title + ", on " + explanation.gpu,
                     join(explanation.code, "\n"),
                     explanation.access.mask == 0 ? "" : pictures_of(explanation),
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
    const Drawing drawing = draw_unfolded(explanation);
    body += fmt::format("<g transform=\"translate(0 {})\">{}</g>\n", y + kLine, drawing.elements);
    y += kLine + drawing.height;
    width = std::max(width, drawing.width);
  }
  return svg_file(width, y, style, body);
}

}  // namespace gpusim::explain
