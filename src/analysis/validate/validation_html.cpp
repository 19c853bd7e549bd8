// The data and the plots that page/validation.js lays out.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "render/chart/chart.hpp"
#include "render/json.hpp"
#include "render/wording.hpp"
#include "validate/counter_check.hpp"
#include "validate/judgement.hpp"
#include "validate/page/files.hpp"

namespace gpusim {
namespace {

/// The kernels on which the metric is judged, with a series for each group.
std::string plot_of(const Validation& validation, const MetricDefinition& metric) {
  const Label label = label_of(metric).label;
  chart::XyChart plot = chart::parity_chart(label.heading(), label.unit);
  plot.x_title.key = plot.y_title.key = label.key;
  for (const GroupSummary& group : validation.groups) {
    std::vector<chart::Point> points;
    for (const KernelValidation& kernel : validation.kernels) {
      for (const CounterCheck& each : kernel.checks) {
        if (kernel.group == group.group && each.metric.key == metric.key && each.judged) {
          points.push_back({each.measured, each.simulated,
                            kernel.label + ": " + format_error(metric.unit, each.error, true)});
        }
      }
    }
    plot.series.push_back({std::string(name_of(group.group)), std::move(points)});
  }
  return draw_parity_plot(
      plot, metric.unit == MetricUnit::Percent ? chart::Scale::Percent : chart::Scale::Logarithmic);
}

}  // namespace

std::string validation_as_html(const Validation& validation) {
  Json plots = Json::object();
  for (const MetricDefinition& metric : compared_metrics()) {
    plots[std::string(metric.key)] = {
        {"errorUnit", metric.unit == MetricUnit::Percent ? " pt" : "%"},
        {"svg", plot_of(validation, metric)}};
  }
  const std::string subtitle =
      fmt::format("On {}. Caches {}.", describe(validation.config), describe_caches(validation));
  return page_opening("Simulated against measured", subtitle, {}) +
         page_data("validation", dump(Json::parse(validation_as_json(validation)))) +
         page_data("plots", dump(plots)) + page_closing({validation_page_files()});
}

}  // namespace gpusim
