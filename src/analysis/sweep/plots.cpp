#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "base/lists.hpp"
#include "gpusim/sweep.hpp"
#include "render/chart/chart.hpp"
#include "sweep/axis_words.hpp"
#include "sweep/speedups.hpp"

namespace gpusim::sweep {
namespace {

using chart::Chart;
using chart::Datum;
using chart::Series;

constexpr std::string_view kMeanName = "geometric mean";
constexpr std::size_t kMostBars = 8;

const MetricDefinition& definition_of(std::string_view metric) {
  return *std::ranges::find(kernel_metrics(), metric, &MetricDefinition::key);
}

/// At most `most` of an axis' amounts, evenly spread, the baseline's among them. Names are all
/// kept, since none stands for its neighbours.
std::vector<std::size_t> some_levels(const Plan& plan, std::size_t axis, std::size_t most) {
  std::vector<std::size_t> all = levels_in_order(plan.axes[axis]);
  if (all.size() <= most || !plan.axes[axis].has_scale()) {
    return all;
  }
  const std::size_t baseline = plan.points[plan.baseline].levels[axis];
  const std::size_t place = std::ranges::find(all, baseline) - all.begin();
  const std::size_t last = all.size() - 1;
  std::vector<std::size_t> some;
  for (std::size_t taken = 0; taken < most; ++taken) {
    some.push_back(all[(taken * last + (most - 1) / 2) / (most - 1)]);
  }
  some[(place * (most - 1) + last / 2) / last] = baseline;
  return some;
}

class PlotMaker {
 public:
  explicit PlotMaker(const Results& results)
      : results_(results),
        plan_(results.plan()),
        words_(transformed(plan_.axes, words_of)),
        baseline_(baseline_in_words(results)),
        metrics_(plotted_metrics(results)) {}

  std::vector<Plot> make() {
    std::vector<std::size_t> axes;
    for (std::size_t axis = 0; axis < plan_.axes.size(); ++axis) {
      if (plan_.axes[axis].levels.size() > 1) {
        axes.push_back(axis);
      }
    }
    // A heat map of two numeric axes says the most, so those axes come first.
    std::stable_partition(axes.begin(), axes.end(),
                          [this](std::size_t axis) { return plan_.axes[axis].has_scale(); });
    for (auto first = axes.begin(); first != axes.end(); ++first) {
      std::for_each(first + 1, axes.end(), [&](std::size_t second) { add_pair(second, *first); });
    }
    for (const std::size_t axis : axes) {
      // With one trace, the lines are free to show another axis.
      const bool shows_other = plan_.workloads.size() == 1 && axes.size() > 1;
      add_axis(axis, shows_other ? std::optional(axes[axis == axes[0] ? 1 : 0]) : std::nullopt);
    }
    return std::move(plots_);
  }

 private:
  /// A workload, or with none their mean, at each level of the chart's axis from one point.
  struct Line {
    std::string name;
    std::optional<std::size_t> workload;
    std::size_t point = 0;
  };
  /// What a chart is of.
  struct View {
    std::size_t axis = 0;
    std::vector<std::size_t> levels;
    std::vector<Line> lines;
    std::optional<std::size_t> line_axis;  ///< If the lines are an axis' levels.
    std::string subject;                   ///< What the lines have in common, if that is a trace.
  };

  View by_workload(std::size_t axis) const {
    View view{axis, levels_in_order(plan_.axes[axis])};
    for (std::size_t workload = 0; workload < plan_.workloads.size(); ++workload) {
      view.lines.push_back({plan_.workloads[workload].name, workload, plan_.baseline});
    }
    return view;
  }

  View with_mean(View view) const {
    if (plan_.workloads.size() > 1) {
      view.lines.push_back({std::string(kMeanName), std::nullopt, plan_.baseline});
    }
    return view;
  }

  View by_level(std::size_t axis, std::size_t line_axis, std::size_t most_lines,
                std::optional<std::size_t> workload) const {
    View view{.axis = axis, .levels = levels_in_order(plan_.axes[axis]), .line_axis = line_axis};
    view.subject = workload ? plan_.workloads[*workload].name : std::string(kMeanName);
    for (const std::size_t level : some_levels(plan_, line_axis, most_lines)) {
      const std::size_t point = plan_.moved(plan_.baseline, line_axis, level);
      view.lines.push_back({words_[line_axis].levels[level], workload, point});
    }
    return view;
  }

  View for_bars(View view) const {
    view.levels = some_levels(plan_, view.axis, kMostBars);
    return view;
  }

  /// `metric` is null for the speed-up.
  Datum datum_at(const Line& line, std::size_t point, const MetricDefinition* metric) const {
    if (!line.workload) {
      const std::optional<Figure> mean = mean_speedup_at(results_, point);
      return {value_of(mean), "", interval_of(mean)};
    }
    const Outcome& outcome = results_.at(*line.workload, point);
    if (outcome.status != Status::Done || !outcome.complete) {
      return {};
    }
    const std::optional<Figure> figure = metric != nullptr
                                             ? figure_of(outcome.totals.metrics, metric->key)
                                             : speedup_at(results_, *line.workload, point);
    return {value_of(figure), outcome.totals.bottleneck, interval_of(figure)};
  }

  /// Empty if the axis has no more than `shown` levels.
  std::string remark_on_levels(std::size_t axis, std::size_t shown) const {
    const std::size_t all = plan_.axes[axis].levels.size();
    return shown < all ? fmt::format(" {} of the {} values of {} are shown.", shown, all,
                                     words_[axis].label.words)
                       : "";
  }

  std::vector<std::string> remarks_on(const View& view) const {
    std::string remark = "Baseline: " + baseline_ + ".";
    const std::string fixed =
        baseline_in_words(plan_, {view.axis, view.line_axis.value_or(view.axis)});
    remark += fixed.empty() ? "" : " Held at " + fixed + ".";
    remark += remark_on_levels(view.axis, view.levels.size());
    remark += view.line_axis ? remark_on_levels(*view.line_axis, view.lines.size()) : "";
    remark += plan_.study.sample ? " Sampled: ~ or an error bar marks an estimate." : "";
    return {remark, results_.unvalidated_presets()};
  }

  Chart chart_of(const View& view, std::string_view what,
                 const MetricDefinition* metric = nullptr) const {
    const Axis& axis = plan_.axes[view.axis];
    Chart chart{.title = fmt::format("{} by {}", what, subject_of(view)),
                .remarks = remarks_on(view),
                .x_title = words_[view.axis].label,
                .series_title = view.line_axis ? words_[*view.line_axis].label : Label{},
                .metric = metric};
    for (const std::size_t level : view.levels) {
      chart.labels.push_back(words_[view.axis].levels[level]);
      chart.positions.push_back(axis.levels[level].amount.value_or(0));
    }
    for (const Line& line : view.lines) {
      Series series{.name = line.name, .is_mean = !line.workload && !view.line_axis};
      for (const std::size_t level : view.levels) {
        series.data.push_back(datum_at(line, plan_.moved(line.point, view.axis, level), metric));
      }
      chart.series.push_back(std::move(series));
    }
    return chart;
  }

  /// "L2 size", "L2 size and DRAM channels".
  std::string axes_in(const View& view) const {
    return words_[view.axis].label.words +
           (view.line_axis ? " and " + words_[*view.line_axis].label.words : "");
  }

  std::string subject_of(const View& view) const {
    return axes_in(view) + (view.line_axis ? ": " + view.subject : "");
  }

  /// A narrow list cuts off the end, so what differs most between the choices comes first.
  std::string choice_of(const View& view) const { return view.subject + ": " + axes_in(view); }

  void add(std::string_view kind, std::string stem, std::string label, std::string svg) {
    constexpr std::size_t kLongestStem = 200;
    stem.resize(std::min(stem.size(), kLongestStem));
    std::ranges::replace_if(
        stem, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '-'; }, '_');
    std::string file = stem + ".svg";
    for (int copy = 2; !files_.insert(file).second; ++copy) {
      file = fmt::format("{}-{}.svg", stem, copy);
    }
    plots_.push_back({kind, file, std::move(label), std::move(svg)});
  }

  void add_axis(std::size_t axis, std::optional<std::size_t> other) {
    const std::string& key = plan_.axes[axis].name;
    const std::string choice = words_[axis].label.heading();
    const bool has_scale = plan_.axes[axis].has_scale();
    const View each = other ? by_level(axis, *other, chart::kMostColours, 0) : by_workload(axis);
    const View all = with_mean(each);
    if (has_scale) {
      add("speedup", "speedup-" + key, choice, draw_curves(chart_of(all, "Speed-up")));
    }
    add("bars", "bars-" + key, choice, draw_bars(chart_of(for_bars(all), "Speed-up")));
    if (!other) {
      add("heat", "heat-" + key, choice, draw_heat_map(chart_of(all, "Speed-up")));
    }
    add("bottleneck", "bottleneck-" + key, choice,
        draw_bottleneck_map(chart_of(by_workload(axis), "Bottleneck")));
    for (const std::string& name : metrics_) {
      const MetricDefinition* const metric = &definition_of(name);
      const std::string what = label_of(*metric).label.heading();
      add("metric", name + "-" + key, what + " by " + words_[axis].label.words,
          has_scale ? draw_curves(chart_of(each, what, metric))
                    : draw_bars(chart_of(for_bars(each), what, metric)));
    }
  }

  void add_pair(std::size_t axis, std::size_t line_axis) {
    const std::string keys = plan_.axes[axis].name + "-" + plan_.axes[line_axis].name;
    const std::size_t all = plan_.axes[line_axis].levels.size();
    if (plan_.workloads.size() > 1) {
      const View view = by_level(axis, line_axis, all, std::nullopt);
      add("heat", "heat-" + keys, choice_of(view), draw_heat_map(chart_of(view, "Speed-up")));
    }
    for (std::size_t workload = 0; workload < plan_.workloads.size(); ++workload) {
      const View view = by_level(axis, line_axis, all, workload);
      const std::string stem = keys + "-" + view.subject;
      add("heat", "heat-" + stem, choice_of(view), draw_heat_map(chart_of(view, "Speed-up")));
      add("bottleneck", "bottleneck-" + stem, choice_of(view),
          draw_bottleneck_map(chart_of(view, "Bottleneck")));
    }
  }

  const Results& results_;
  const Plan& plan_;
  std::vector<AxisWords> words_;  ///< For each axis.
  std::string baseline_;
  std::vector<std::string> metrics_;
  std::vector<Plot> plots_;
  std::set<std::string> files_;
};

/// Whether some run differs from its baseline by over 2%, or for a percentage by 2 points.
bool moves_visibly(const Results& results, std::string_view metric) {
  constexpr double kVisible = 0.02;
  const bool is_percentage = definition_of(metric).unit == MetricUnit::Percent;
  return std::ranges::any_of(results.plan().runs, [&](const Run& run) {
    const Outcome& baseline = results.at(run.workload, results.plan().baseline);
    if (baseline.status != Status::Done || results.at(run).status != Status::Done) {
      return false;
    }
    const double before = baseline.totals.metrics[metric];
    const double after = results.at(run).totals.metrics[metric];
    return std::abs(after - before) > kVisible * (is_percentage ? 100 : before);
  });
}

}  // namespace

std::vector<Plot> plots_of(const Results& results) {
  return PlotMaker(results).make();
}

std::vector<std::string> plotted_metrics(const Results& results) {
  std::vector<std::string> metrics = results.plan().study.plotted;
  if (metrics.empty()) {
    metrics = {"energy_uj", "l2.read.hit_rate",       "global.load.l1_hit_rate", "dram.read.bytes",
               "use.dram",  "shared.load.wavefronts", "occupancy.achieved"};
    std::erase_if(metrics, [&](const std::string& key) { return !moves_visibly(results, key); });
  }
  return metrics;
}

}  // namespace gpusim::sweep
