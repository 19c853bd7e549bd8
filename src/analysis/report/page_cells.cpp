#include "report/page_cells.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "render/figures.hpp"

namespace gpusim {
namespace {

/// A page has many thousands of numbers, so they have no more decimals than are needed.
Json rounded_to(double steps_in_one, double value) {
  const double rounded = std::round(value * steps_in_one) / steps_in_one;
  return rounded == std::floor(rounded) ? Json(std::llround(rounded)) : Json(rounded);
}

/// Enough to tell apart two times, in microseconds, that differ by a cycle.
Json rounded_finely(double value) {
  return rounded_to(1e4, value);
}

}  // namespace

Json cell_of(double value, const std::string& text) {
  return Json::array({rounded_finely(value), text});
}

Json cell_with_margin(const Figure& figure, const FigureFormat& format) {
  return cell_of(figure.value, with_margin(figure, format, kPageStyle));
}

Json percent_cell(const Figure& percent) {
  return Json::array({rounded_to(10, percent.value), marked(percent, format_percent)});
}

Json share_row(std::string_view label, const Figure& percent) {
  return Json::array({label, percent_cell(percent)});
}

Json estimate_rows(const Metrics& metrics) {
  Json rows = Json::array();
  for (std::size_t place = 0; place < metrics.intervals().size(); ++place) {
    if (const std::optional<Interval>& interval = metrics.intervals()[place];
        interval && interval->high > 0) {
      rows.push_back({metrics.definitions()[place].key, rounded_finely(metrics.values()[place]),
                      rounded_finely(interval->low), rounded_finely(interval->high)});
    }
  }
  return rows;
}

Json note_rows(const std::vector<Note>& notes) {
  return json_of(transformed(notes, [](const Note& note) {
    return Note{note.level, printable(note.text)};
  }));
}

}  // namespace gpusim
