#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "compare/reports.hpp"
#include "config/document.hpp"
#include "render/json.hpp"
#include "render/wording.hpp"

namespace gpusim::what_if {
namespace {

/// What a result of `gpusim run` starts with, so that `--config` reads it in the same way.
Json header_of(const Subject& subject, const std::vector<Note>& warnings) {
  Json header = result_header(subject.simulation.config);
  header["caches"] = name_of(subject.simulation.options.caches);
  header["trace"] = {{"path", subject.path}, {"format", subject.simulation.trace.format()}};
  header["warnings"] = gpusim::json_of(warnings);
  return header;
}

Json json_of(const WorkloadTotals& totals) {
  return {{"bottleneck", totals.bottleneck.empty() ? Json() : Json(totals.bottleneck)},
          {"metrics", json_of(totals.metrics)}};
}

Json json_of(const Launches& launches) {
  Json json = {{"name", demangle(launches.first.name)}, {"launches", launches.numbers}};
  json.update(json_of(launches.totals));
  return json;
}

Json json_of(const std::optional<Site>& site) {
  if (!site) {
    return nullptr;
  }
  const auto count = [](double value) { return metric_value(MetricUnit::Count, value); };
  return {{"opcode", site->opcode},
          {"source_file", site->source_file},
          {"source_line", site->source_line},
          {"pc", site->pc},
          {"places", site->places},
          {"time_us", site->time_us},
          {"instructions", count(site->instructions)},
          {"sectors", count(site->sectors)},
          {"wavefronts", count(site->wavefronts)},
          {"l2.sectors", count(site->l2_sectors)},
          {"dram.load.bytes", count(site->dram_bytes)}};
}

Json json_of(const KernelComparison& kernel) {
  constexpr std::array kPairings = {"name", "similar_name", "position"};
  const auto& [a, b] = kernel.sides;
  Json parts = Json::array();
  for (const TimePart& part : kernel.parts) {
    parts.push_back({{"key", part.key}, {"a_us", part.time_us[0]}, {"b_us", part.time_us[1]}});
  }
  Json sites = Json::array();
  for (const SitePair& pair : kernel.sites) {
    sites.push_back({{"a", json_of(pair.a)}, {"b", json_of(pair.b)}});
  }
  return {{"paired_by", kPairings.at(static_cast<std::size_t>(kernel.paired_by))},
          {"speedup", speedup_of(a.totals, b.totals)},
          {"a", json_of(a)},
          {"b", json_of(b)},
          {"time_parts", parts},
          {"instructions", sites}};
}

Json json_of(const Trial& trial, const WorkloadTotals& baseline) {
  Json json = {{"resource", trial.resource->name},
               {"change", trial.change == Change::Doubled ? "doubled" : "ideal"},
               {"description", trial.description()}};
  if (!trial.totals) {
    json["reason"] = trial.reason;
    return json;
  }
  json["speedup"] = speedup_of(baseline, *trial.totals);
  json["set"] = trial.assignments;
  json.update(json_of(*trial.totals));
  return json;
}

}  // namespace

std::string comparison_as_json(const Comparison& comparison) {
  const auto& [program_a, program_b] = comparison.programs;
  Json document = {{"schema", kResultSchema},
                   {"speedup", speedup_of(comparison.totals[0], comparison.totals[1])},
                   {"program_speedup", speedup_of(program_a.time_us, program_b.time_us)},
                   {"config_differences", Json::array()},
                   {"kernels", Json::array()},
                   {"unpaired", Json::array()}};
  for (const auto& [key, values] : comparison.config_differences) {
    document["config_differences"].push_back({{"key", key}, {"a", values[0]}, {"b", values[1]}});
  }
  for (const KernelComparison& kernel : comparison.kernels) {
    document["kernels"].push_back(json_of(kernel));
  }
  for (const auto& [side, launches] : comparison.unpaired) {
    Json json = {{"side", to_lower(kSideNames[side])}};
    json.update(json_of(launches));
    document["unpaired"].push_back(json);
  }
  for (unsigned side = 0; side < 2; ++side) {
    Json json = header_of(comparison.subjects[side], comparison.warnings[side]);
    json.update(json_of(comparison.totals[side]));
    json["program"] = gpusim::json_of(comparison.programs[side]);
    document[to_lower(kSideNames[side])] = json;
  }
  return dump(document, 2) + "\n";
}

std::string sensitivity_as_json(const Sensitivity& sensitivity) {
  Json document = header_of(sensitivity.subject, sensitivity.warnings);
  document["baseline"] = json_of(sensitivity.baseline);
  document["ranking"] = Json::array();
  document["not_tried"] = Json::array();
  for (const Trial& trial : sensitivity.trials) {
    document[trial.totals ? "ranking" : "not_tried"].push_back(
        json_of(trial, sensitivity.baseline));
  }
  return dump(document, 2) + "\n";
}

}  // namespace gpusim::what_if
