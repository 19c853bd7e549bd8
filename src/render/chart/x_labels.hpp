// The labels below a chart. Each function draws at the bottom of the canvas, and extends it.
#pragma once

#include <string>
#include <vector>

#include "render/chart/canvas.hpp"

namespace gpusim::chart {

/// Numbers on a scale, at ascending `xs`. Those that would overlap are left out, but not the ends.
void label_scale(Canvas& canvas, const std::vector<double>& xs,
                 const std::vector<std::string>& labels);

/// Every value, at ascending `xs`. Those that would overlap move apart, with a line to their place,
/// and are turned if that is not enough. The canvas must have a kLineHeight for each.
void label_values(Canvas& canvas, const std::vector<double>& xs,
                  const std::vector<std::string>& labels);

/// Every name, under the `middles` of columns that are at least a kLineHeight wide. They are
/// wrapped, and turned if a word is wider than a column.
void label_columns(Canvas& canvas, const std::vector<double>& middles,
                   const std::vector<std::string>& names, double column_width);

}  // namespace gpusim::chart
