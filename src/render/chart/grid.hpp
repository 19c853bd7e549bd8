#pragma once

#include <string_view>
#include <vector>

#include "render/chart/canvas.hpp"

namespace gpusim::chart {

/// A map's frame: a named row for each series, and a named column for each label. Names that have
/// no room beside their rows go above them, and the canvas is widened only for the columns' sake.
class Grid {
 public:
  /// The least size of a cell.
  struct Cell {
    double width = 0;
    double height = 0;
  };

  /// `chart` must outlive this.
  Grid(const Chart& chart, const Cell& cell);

  Canvas& canvas() { return canvas_; }
  /// The box around the columns from `first` to just before `end`, with a thin gap on each side.
  Box cells(std::size_t row, std::size_t first, std::size_t end) const;
  /// Writes nothing, and returns false, if the text does not fit in whole words.
  bool write_in(const Box& box, std::string_view words, const Font& font = {});

 private:
  void label_rows();

  const Chart& chart_;
  double row_height_;
  double left_;  ///< At the margin, if the names are above the rows.
  Canvas canvas_;
  double cell_width_;
  std::vector<double> row_tops_;
};

/// Cells are tinted rather than painted, so that text reads on them in a light or a dark page.
std::string tint(std::string_view colour, double opacity);

}  // namespace gpusim::chart
