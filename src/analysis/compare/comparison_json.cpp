#include <nlohmann/json.hpp>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "compare/sides.hpp"
#include "config/document.hpp"
#include "gpusim/compare.hpp"
#include "scenario/output.hpp"

namespace gpusim {
namespace {

using namespace what_if;

Json json_of(const LaunchGroup& launches) {
  Json json = {{"name", demangle(launches.first.name)}, {"launches", launches.numbers}};
  add_totals(json, launches.totals);
  return json;
}

Json json_of(const std::optional<CodeSite>& site) {
  if (!site) {
    return nullptr;
  }
  const auto count = [](double value) { return metric_value(MetricUnit::Count, value); };
  Json json = {{"opcode", site->opcode},
               {"source_file", site->source_file},
               {"source_line", site->source_line},
               {"pc", site->pc},
               {"places", site->places},
               {"time_us", site->time_us},
               {"instructions", site->instructions},
               {"sectors", site->sectors.taken},
               {"wavefronts", site->wavefronts.taken},
               {"l2.sectors", count(site->l2_sectors)},
               {"dram.load.bytes", count(site->dram_bytes)}};
  add_interval(json, "time_us", site->time_us_interval);
  add_interval(json, "l2.sectors", site->l2_sectors_interval, MetricUnit::Count);
  add_interval(json, "dram.load.bytes", site->dram_bytes_interval, MetricUnit::Bytes);
  return json;
}

Json kernel_json(const KernelComparison& kernel) {
  constexpr std::array kPairings = {"name", "similar_name", "position"};
  const auto& [a, b] = kernel.sides;
  Json parts = Json::array();
  for (const TimePart& part : kernel.parts) {
    parts.push_back({{"key", part.key}, {"a_us", part.time_us[0]}, {"b_us", part.time_us[1]}});
    add_interval(parts.back(), "a_us", part.intervals[0]);
    add_interval(parts.back(), "b_us", part.intervals[1]);
  }
  Json sites = Json::array();
  for (const SitePair& pair : kernel.sites) {
    sites.push_back({{"a", json_of(pair.a)}, {"b", json_of(pair.b)}});
  }
  Json json = {{"paired_by", kPairings.at(static_cast<std::size_t>(kernel.paired_by))},
               {"complete", !either_is_incomplete({a.totals, b.totals})},
               {"speedup", kernel.speedup},
               {"a", json_of(a)},
               {"b", json_of(b)},
               {"time_parts", parts},
               {"instructions", sites}};
  add_speedup_interval(json, "speedup", kernel.speedup_interval);
  return json;
}

}  // namespace

std::string comparison_as_json(const RunComparison& comparison) {
  Json document = {{"schema", kResultSchema},
                   {"complete", !either_is_incomplete(comparison.totals)},
                   {"speedup", comparison.speedup},
                   {"program_speedup", comparison.program_speedup},
                   {"config_differences", Json::array()},
                   {"kernels", transformed(comparison.kernels, kernel_json)},
                   {"unpaired", Json::array()}};
  add_speedup_interval(document, "speedup", comparison.speedup_interval);
  add_speedup_interval(document, "program_speedup", comparison.program_speedup_interval);
  for (const auto& [key, values] : comparison.config_differences) {
    document["config_differences"].push_back({{"key", key}, {"a", values[0]}, {"b", values[1]}});
  }
  for (const auto& [side, launches] : comparison.unpaired) {
    Json json = {{"side", to_lower(kSideNames[side])}};
    json.update(json_of(launches));
    document["unpaired"].push_back(json);
  }
  for (unsigned side = 0; side < 2; ++side) {
    Json json = header_of(comparison.scenarios[side], comparison.warnings[side]);
    add_totals(json, comparison.totals[side]);
    json["program"] = json_of(comparison.programs[side]);
    document[to_lower(kSideNames[side])] = json;
  }
  return dump(document, 2) + "\n";
}

}  // namespace gpusim
