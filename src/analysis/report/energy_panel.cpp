#include "report/energy_panel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/lists.hpp"
#include "render/energy_text.hpp"
#include "render/figures.hpp"
#include "render/margins.hpp"
#include "report/page_cells.hpp"
#include "stats/roofline.hpp"

namespace gpusim {

std::optional<chart::SplitSvg> draw_kernel_roofline(const Metrics& metrics, const GpuConfig& gpu) {
  const Figure rate = figure_of(metrics, "roofline.gflops");
  if (!(rate.value > 0)) {
    return std::nullopt;
  }
  constexpr double kGiga = 1e9;
  const Roofs roofs = roofs_of(gpu);
  chart::Roofline roofline;
  for (const Precision precision : enum_values<Precision>()) {
    if (const PrecisionName& name = name_of(precision); metrics[name.key] > 0) {
      const double peak = roofs.gflops[precision];
      roofline.ceilings.push_back(
          {fmt::format("{}, {}", name.label, format_flop_rate(peak)), kGiga * peak});
    }
  }
  for (const MemoryLevel level : enum_values<MemoryLevel>()) {
    const MemoryLevelName& name = name_of(level);
    const double peak = roofs.gigabytes_a_second[level];
    chart::Roofline::Slope slope{fmt::format("{}, {}", name.label, format_bandwidth(peak)),
                                 kGiga * peak};
    if (const Figure intensity = figure_of(metrics, name.intensity); intensity.value > 0) {
      slope.kernel = {
          intensity.value, kGiga * rate.value,
          fmt::format("{}: {} flop/B at {}", name.label, marked(intensity, format_intensity),
                      marked(rate, format_flop_rate))};
    }
    roofline.slopes.push_back(std::move(slope));
  }
  return chart::draw_roofline(roofline);
}

Json energy_panel_of(const Metrics& metrics) {
  Json panel = {{"roofline", describe_roofline(metrics)}};
  if (std::isnan(metrics["energy_uj"])) {
    return panel;
  }
  const auto rows = [&metrics](std::span<const EnergyPart> parts) {
    constexpr std::size_t kMostRows = 7;
    std::vector<EnergyShare> shares = shares_of_energy(parts, metrics);
    shares.resize(std::min(shares.size(), kMostRows));
    return transformed(
        shares, [](const EnergyShare& share) { return share_row(share.label, share.percent); });
  };
  panel.update({{"energy", describe_energy(metrics, kPageStyle)},
                {"levels", rows(energy_levels())},
                {"classes", rows(energy_classes())}});
  return panel;
}

}  // namespace gpusim
