#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "gpusim/validate.hpp"
#include "render/json.hpp"
#include "render/wording.hpp"

namespace gpusim {
namespace {

Json json_of(const KernelValidation& kernel) {
  Json metrics = Json::object();
  for (const CounterCheck& check : kernel.checks) {
    const MetricUnit unit = check.metric.unit;
    metrics[std::string(check.metric.key)] = {{"simulated", metric_value(unit, check.simulated)},
                                              {"measured", metric_value(unit, check.measured)},
                                              {"error", check.error},
                                              {"judged", check.judged}};
  }
  return {{"trace", kernel.trace},
          {"label", kernel.label},
          {"name", demangle(kernel.kernel.name)},
          {"number", kernel.kernel.number},
          {"group", name_of(kernel.group)},
          {"timing_dependent", kernel.timing_dependent},
          {"complete", !kernel.incomplete},
          {"metrics", metrics}};
}

Json json_of(const GroupSummary& group, const Tolerances& tolerances) {
  Json metrics = Json::object();
  for (const MetricSummary& summary : group.metrics) {
    const auto limit = [&](Tolerances::Kind kind) {
      return number_or_null(tolerances.limit(kind, summary.metric.key));
    };
    metrics[std::string(summary.metric.key)] = {
        {"kernels", summary.kernels},
        {"error_unit", summary.metric.unit == MetricUnit::Percent ? "points" : "percent"},
        {"mean_error", summary.mean_error},
        {"worst_error", summary.worst_error},
        {"worst_kernel", summary.worst_kernel},
        {"mean_tolerance", limit(Tolerances::Kind::Mean)},
        {"tolerance", limit(Tolerances::Kind::Worst)}};
  }
  return {{"kernels", group.kernels}, {"metrics", metrics}};
}

}  // namespace

std::string validation_as_json(const Validation& validation) {
  Json document = result_header(validation.config);
  document["caches"] = name_of(validation.caches);
  document["passed"] = validation.failures.empty();
  document["failures"] = validation.failures;
  document["warnings"] = validation.warnings;
  document["unpaired"] = validation.unpaired;
  for (const GroupSummary& group : validation.groups) {
    document["groups"][std::string(name_of(group.group))] = json_of(group, validation.tolerances);
  }
  for (const KernelValidation& kernel : validation.kernels) {
    document["kernels"].push_back(json_of(kernel));
  }
  return dump(document, 2) + "\n";
}

}  // namespace gpusim
