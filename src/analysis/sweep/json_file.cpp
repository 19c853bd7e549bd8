#include <nlohmann/json.hpp>
#include <ostream>
#include <utility>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "gpusim/sweep.hpp"
#include "render/json.hpp"
#include "render/wording.hpp"
#include "sweep/speedups.hpp"

namespace gpusim::sweep {
namespace {

Json values_at(const Plan& plan, std::size_t point) {
  Json values = Json::object();
  for (std::size_t axis = 0; axis < plan.axes.size(); ++axis) {
    values[plan.axes[axis].name] = plan.label(point, axis);
  }
  return values;
}

Json points_of(const Results& results) {
  const Plan& plan = results.plan();
  Json points = Json::array();
  for (std::size_t point = 0; point < plan.points.size(); ++point) {
    const Config& config = plan.points[point].config;
    const std::optional<Figure> energy = mean_energy_ratio_at(results, point);
    points.push_back({{"values", values_at(plan, point)},
                      {"preset", config.preset()},
                      {"preset_status", config.status()},
                      {"overrides", overrides_of(config)},
                      {"config_remarks", remarks_as_json(config)},
                      {"mean_speedup", number_or_null(results.mean_speedup(point))},
                      {"mean_energy_ratio", number_or_null(value_of(energy))}});
    add_interval(points.back(), "mean_energy_ratio", interval_of(energy));
    add_speedup_interval(points.back(), "mean_speedup", results.mean_speedup_interval(point));
  }
  return points;
}

Json moves_of(const Results& results) {
  const Plan& plan = results.plan();
  Json moves = Json::array();
  for (const BottleneckMove& move : results.bottleneck_moves()) {
    const auto end_at = [&](std::size_t point) -> Json {
      return {{"point", point},
              {"value", plan.label(point, move.axis)},
              {"bottleneck", results.at(move.workload, point).totals.bottleneck}};
    };
    moves.push_back({{"trace", plan.workloads[move.workload].source.written},
                     {"key", plan.axes[move.axis].name},
                     {"from", end_at(move.from)},
                     {"to", end_at(move.to)}});
  }
  return moves;
}

Json named(const std::string& bottleneck, const std::vector<std::string>& close) {
  return bottleneck.empty() ? Json() : Json{{"name", bottleneck}, {"close", close}};
}

Json kernel_of(const KernelRow& row) {
  const KernelResult& result = row.result;
  Json json = {
      {"name", demangle(result.kernel.name)},
      {"number", result.kernel.number},
      {"complete", !is_incomplete(result)},
      {"speedup", number_or_null(row.speedup)},
      {"bottleneck",
       result.bottleneck ? named(result.bottleneck->name, result.bottleneck->close) : Json()},
      {"metrics", json_of(result.metrics)}};
  if (result.sampling) {
    json["sampling"] = json_of(*result.sampling);
  }
  add_speedup_interval(json, "speedup", row.speedup_interval);
  add_intervals(json, result.metrics);
  return json;
}

Json run_of(const Results& results, const Run& run) {
  const Outcome& outcome = results.at(run);
  const bool done = outcome.status == Status::Done;
  Json json = {{"trace", results.plan().workloads[run.workload].source.written},
               {"point", run.point},
               {"values", values_at(results.plan(), run.point)},
               {"status", name_of(outcome.status)},
               {"error", outcome.error.empty() ? Json() : Json(outcome.error)},
               {"complete", done ? Json(outcome.complete) : Json()},
               {"speedup", number_or_null(results.speedup(run.workload, run.point))},
               {"bottleneck", named(outcome.totals.bottleneck, outcome.totals.close_bottlenecks)},
               {"program_time_us", done ? Json(outcome.program_time_us) : Json()},
               {"program_energy_uj", done ? Json(outcome.program_energy_uj) : Json()},
               {"metrics", done ? json_of(outcome.totals.metrics) : Json()},
               {"kernels", transformed(results.kernels(run), kernel_of)}};
  if (outcome.totals.sampling) {
    json["sampling"] = json_of(*outcome.totals.sampling);
  }
  add_speedup_interval(json, "speedup", results.speedup_interval(run.workload, run.point));
  add_interval(json, "program_time_us", outcome.program_time_interval);
  add_intervals(json, outcome.totals.metrics);
  return json;
}

}  // namespace

void write_json(std::ostream& out, const Results& results) {
  const Plan& plan = results.plan();
  Json document = result_header(plan.points[plan.baseline].config);
  document["caches"] = gpusim::name_of(plan.study.caches);
  if (plan.study.sample) {
    document["sampled"] = true;
  }
  document["time"] = name_of(plan.study.timing);
  document["title"] = plan.study.title;
  document["warnings"] = results.warnings();
  document["baseline"] = plan.baseline;
  document["points"] = points_of(results);
  document["bottleneck_moves"] = moves_of(results);
  document["runs"] = Json::array();
  // The runs are written one at a time, into the list that ends the document.
  const std::string opening = dump(document, 2);
  out << opening.substr(0, opening.rfind(']'));
  const char* separator = "";
  for (const Run& run : plan.runs) {
    if (results.at(run).status != Status::OtherShard) {
      out << std::exchange(separator, ",") << "\n    " << dump(run_of(results, run));
    }
  }
  out << "\n  ]\n}\n";
}

}  // namespace gpusim::sweep
