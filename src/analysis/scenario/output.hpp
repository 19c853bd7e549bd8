// The pieces that the text and the JSON of compare and sensitivity share.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "render/json.hpp"
#include "render/layout.hpp"
#include "scenario/scenario.hpp"

namespace gpusim::what_if {

/// No line is wider.
constexpr std::size_t kWidth = 80;

/// A label in the left margin, and its text wrapped beside it.
inline std::string entry(std::string_view label, std::string_view text) {
  return labelled(label, text, kWidth);
}

/// "app.gtrace", or "app.gtrace (2 of 40 launches)".
std::string describe_selection(const Scenario& scenario);
/// A line or two, under the label of its level.
std::string note_entry(const Note& note, std::string_view lead, const Style& style);
/// A note on what the L2 lacks if earlier launches were not chosen; else empty.
std::string starting_state_entry(const Scenario& scenario);

/// What a result of `gpusim run` starts with, so that `--config` reads it in the same way.
Json header_of(const Scenario& scenario, const std::vector<Note>& warnings);
/// Adds "complete", "bottleneck" and "metrics", and what a sampled run says of them.
void add_totals(Json& object, const WorkloadTotals& totals);
/// Then neither is known to be faster.
bool either_is_incomplete(const std::array<WorkloadTotals, 2>& totals);

}  // namespace gpusim::what_if
