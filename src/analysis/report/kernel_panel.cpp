#include "report/kernel_panel.hpp"

#include <nlohmann/json.hpp>

#include "base/lists.hpp"
#include "render/figures.hpp"
#include "render/wording.hpp"
#include "report/energy_panel.hpp"
#include "report/kernel_screen.hpp"
#include "report/link_traffic.hpp"
#include "report/memory_diagram.hpp"
#include "report/page_cells.hpp"
#include "report/time_charts.hpp"
#include "sites/waste.hpp"

namespace gpusim {
namespace {

/// The cycles, the warp instructions and the occupancy. The time is in the list of launches.
Json headline_figures(const KernelResult& result) {
  const auto text = [&result](std::string_view key, const FigureFormat& format) {
    return marked(figure_of(result.metrics, key), format);
  };
  const std::string instructions = format_count(result.metrics["instructions"]);
  return is_incomplete(result) ? Json::array({kUnknownTime, instructions})
                               : Json::array({text("cycles", format_count), instructions,
                                              text("occupancy.achieved", format_percent)});
}

Json words_on(const KernelResult& result) {
  const bool has_verdict = result.bottleneck && !is_incomplete(result);
  return {{"headlines", headline_figures(result)},
          {"explanation", has_verdict ? explain_bottleneck(result)
                                      : "The trace misses some of this kernel's work."},
          {"waste", describe_waste(result)},
          {"launch", describe_launch(result.kernel)},
          {"sampled", result.sampling ? describe(*result.sampling, result.kernel) : ""},
          {"notes", note_rows(result.notes)}};
}

Json largest_shares(const std::vector<Share>& shares, const Metrics& metrics) {
  constexpr std::size_t kMostRows = 7;
  Json rows = Json::array();
  for (const Share& share : shares) {
    if (share.percent > 0 && rows.size() < kMostRows) {
      const bool is_exact = metrics.intervals().empty();
      rows.push_back(share_row(
          share.label, {share.percent, is_exact ? std::nullopt : metrics.interval(share.key)}));
    }
  }
  return rows;
}

/// What each partition sent to each other. With two partitions, the total says it all.
Json link_cells(const KernelResult& result) {
  if (result.link_bytes.size() <= 2) {
    return nullptr;
  }
  const Figure all = figure_of(result.metrics, "l2.link.bytes");
  const auto cell = [&all](std::uint64_t count) {
    const auto bytes = static_cast<double>(count);
    return cell_of(bytes, marked(scaled_to(all, bytes), format_bytes));
  };
  return transformed(result.link_bytes, [&](const auto& row) { return transformed(row, cell); });
}

Json figures_on(const KernelResult& result) {
  return {{"occupancy", describe_occupancy(result)},
          {"inherited", describe_inheritance(result.metrics, kPageStyle)},
          {"links", describe_link_traffic(result, kPageStyle)},
          {"linkBytes", link_cells(result)},
          {"estimates", estimate_rows(result.metrics)},
          {"diagram", memory_diagram_of(result)},
          {"resources", largest_shares(result.resources, result.metrics)},
          {"stalls", largest_shares(result.stalls, result.metrics)},
          {"energy", energy_panel_of(result.metrics)}};
}

}  // namespace

std::size_t KernelPanels::add(const KernelResult& result, std::size_t launch, PanelDepth depth) {
  Json panel = words_on(result);
  if (depth >= PanelDepth::Figures) {
    panel["figures"] = store_.add(figures_on(result));
  }
  if (depth >= PanelDepth::Whole) {
    panel["charts"] = charts_of(result);
    panel["instructions"] = instructions_.panel_of(result, launch);
  }
  return store_.add(panel);
}

/// A chart is stored as its frame and its data, since most launches share their frames.
Json KernelPanels::charts_of(const KernelResult& result) {
  const auto parts_of = [this](const chart::SplitSvg& svg) {
    return Json::array({store_.add(svg.frame), store_.add(svg.data)});
  };
  const std::optional<chart::SplitSvg> roofline = draw_kernel_roofline(result.metrics, gpu_);
  return {{"roofline", roofline ? parts_of(*roofline) : Json()},
          {"overTime", transformed(draw_timeline(result.timeline, gpu_), parts_of)},
          {"haveLevelParts", figure_of(result.metrics, "time_us").is_estimate()}};
}

}  // namespace gpusim
