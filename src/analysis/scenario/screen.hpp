// The pieces that the terminal reports of compare and sensitivity share.
#pragma once

#include <string>
#include <string_view>

#include "render/layout.hpp"
#include "scenario/scenario.hpp"

namespace gpusim::what_if {

/// No line is wider.
constexpr std::size_t kWidth = 80;

/// A label in the left margin, and its text wrapped beside it.
std::string entry(std::string_view label, std::string_view text);
/// A blank line and the table; nothing if it has no rows.
std::string section(const Table& table, const Style& style);

/// "app.gtrace", or "app.gtrace (2 of 40 launches)".
std::string describe_selection(const Scenario& scenario);
/// A line or two, under the label of its level.
std::string note_entry(const Note& note, std::string_view lead, const Style& style);
/// Its name, or "no verdict".
std::string bottleneck_of(const WorkloadTotals& totals);

}  // namespace gpusim::what_if
