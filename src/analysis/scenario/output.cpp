#include "scenario/output.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "render/wording.hpp"

namespace gpusim::what_if {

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
  const std::string text = entry(label_of(note.level), std::string(lead) + printable(note.text));
  return note.level == Note::Level::Incomplete ? style.alarm(text) : text;
}

std::string starting_state_entry(const Scenario& scenario) {
  const std::string text = describe_starting_state(scenario.caches, kernels_of(scenario));
  return text.empty() ? "" : entry("Note", text);
}

Json header_of(const Scenario& scenario, const std::vector<Note>& warnings) {
  Json header = result_header(scenario.config);
  header["caches"] = name_of(scenario.caches);
  if (scenario.sample) {
    header["sampled"] = true;
  }
  header["trace"] = {{"path", scenario.name}, {"format", scenario.trace.format()}};
  header["warnings"] = json_of(warnings);
  return header;
}

void add_totals(Json& object, const WorkloadTotals& totals) {
  object["complete"] = !is_incomplete(totals);
  object["bottleneck"] = totals.bottleneck.empty() ? Json() : Json(totals.bottleneck);
  object["close_bottlenecks"] = totals.close_bottlenecks;
  object["metrics"] = json_of(totals.metrics);
  add_intervals(object, totals.metrics);
  if (totals.sampling) {
    object["sampling"] = json_of(*totals.sampling);
  }
}

bool either_is_incomplete(const std::array<WorkloadTotals, 2>& totals) {
  return is_incomplete(totals[0]) || is_incomplete(totals[1]);
}

}  // namespace gpusim::what_if
