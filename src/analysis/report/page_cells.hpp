// The small forms in which the HTML report's data go. Each figure is worded here, by the functions
// that the screen uses, and the page's scripts only lay the words out.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "render/json.hpp"
#include "render/margins.hpp"

namespace gpusim {

/// A table's cell: the number by which it sorts, and its text.
Json cell_of(double value, const std::string& text);
/// The text has the margin of an estimate.
Json cell_with_margin(const Figure& figure, const FigureFormat& format);
Json percent_cell(const Figure& percent);
/// A line of a list of bars: its label, and its percent as a cell.
Json share_row(std::string_view label, const Figure& percent);
/// The key, value and interval's ends of each estimate that may be above 0.
Json estimate_rows(const Metrics& metrics);
Json note_rows(const std::vector<Note>& notes);

}  // namespace gpusim
