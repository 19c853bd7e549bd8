#include "render/chart/grid.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "render/chart/x_labels.hpp"

namespace gpusim::chart {
namespace {

double columns_width(const Chart& chart, const Grid::Cell& cell) {
  return static_cast<double>(chart.labels.size()) * std::max(cell.width, kLineHeight + 1);
}

/// Where the cells start.
double left_of_cells(const Chart& chart, const Grid::Cell& cell) {
  constexpr double kWidestNames = 150;
  constexpr double kGap = 8;
  double names = 0;
  for (const Series& series : chart.series) {
    names = std::max(names, text_width(series.name, {.bold = series.is_mean}));
  }
  const double spare = kUsualWidth - 2 * kMargin - columns_width(chart, cell);
  const bool is_wide_anyway = spare < 0;
  const bool fits_beside = names <= kWidestNames && (names + kGap <= spare || is_wide_anyway);
  return fits_beside ? kMargin + names + kGap : kMargin;
}

}  // namespace

Grid::Grid(const Chart& chart, const Cell& cell)
    : chart_(chart),
      row_height_(cell.height),
      left_(left_of_cells(chart, cell)),
      canvas_(chart.title, chart.remarks,
              std::max(kUsualWidth, left_ + columns_width(chart, cell) + kMargin)),
      cell_width_((canvas_.width() - kMargin - left_) / static_cast<double>(chart.labels.size())) {
  label_rows();
  std::vector<double> middles;
  for (std::size_t column = 0; column < chart.labels.size(); ++column) {
    middles.push_back(left_ + (static_cast<double>(column) + 0.5) * cell_width_);
  }
  label_columns(canvas_, middles, chart.labels, cell_width_);
  // In a chart that scrolls, the title stays in the part that is seen first.
  canvas_.axis_title(chart.x_title, (left_ + kUsualWidth - kMargin) / 2);
}

void Grid::label_rows() {
  canvas_.axis_title(chart_.series_title);
  canvas_.extend_to(canvas_.bottom() + 2);
  for (const Series& series : chart_.series) {
    const Font font{.bold = series.is_mean};
    if (left_ > kMargin) {
      canvas_.text(left_ - 8, canvas_.bottom() + row_height_ / 2, series.name,
                   {.anchor = "end", .font = font});
    } else {
      canvas_.extend_to(canvas_.bottom() + 4);
      canvas_.paragraph(series.name, {.font = font});
      canvas_.extend_to(canvas_.bottom() + 1);
    }
    row_tops_.push_back(canvas_.bottom());
    canvas_.extend_to(canvas_.bottom() + row_height_);
  }
}

Box Grid::cells(std::size_t row, std::size_t first, std::size_t end) const {
  return {left_ + static_cast<double>(first) * cell_width_ + 0.5, row_tops_[row] + 0.5,
          static_cast<double>(end - first) * cell_width_ - 1, row_height_ - 1};
}

bool Grid::write_in(const Box& box, std::string_view words, const Font& font) {
  const double room = box.width - 2;
  const bool fits = widest_part(words, font) <= room && height_of(words, room, font) <= box.height;
  if (fits) {
    canvas_.text(box.left + box.width / 2, box.top + box.height / 2, words,
                 {.font = font, .room = room});
  }
  return fits;
}

std::string tint(std::string_view colour, double opacity) {
  return fmt::format(R"(fill="{}" fill-opacity="{:.2f}")", colour, opacity);
}

}  // namespace gpusim::chart
