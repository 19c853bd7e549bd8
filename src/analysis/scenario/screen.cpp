#include "scenario/screen.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace gpusim::what_if {

std::string entry(std::string_view label, std::string_view text) {
  return labelled(label, text, kWidth);
}

std::string section(const Table& table, const Style& style) {
  return table.empty() ? "" : "\n" + table.render(style, kWidth);
}

std::string describe_selection(const Scenario& scenario) {
  const std::vector<KernelInfo>& all = scenario.trace.kernels();
  const std::vector<std::size_t> chosen = kernels_of(scenario);
  std::string name = scenario.name == "-" ? "standard input" : printable(scenario.name);
  if (chosen.size() == all.size()) {
    return name;
  }
  return chosen.size() == 1
             ? fmt::format("{} (launch {})", name, all[chosen.front()].number)
             : fmt::format("{} ({} of {} launches)", name, with_thousands(chosen.size()),
                           with_thousands(all.size()));
}

std::string note_entry(const Note& note, std::string_view lead, const Style& style) {
  const std::string words = std::string(lead) + printable(note.text);
  if (note.level == Note::Level::Incomplete) {
    return style.alarm(entry("INCOMPLETE", words));
  }
  return entry(note.level == Note::Level::Warning ? "Warning" : "Note", words);
}

std::string bottleneck_of(const WorkloadTotals& totals) {
  return totals.bottleneck.empty() ? "no verdict" : totals.bottleneck;
}

}  // namespace gpusim::what_if
