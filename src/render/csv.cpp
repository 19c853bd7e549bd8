#include "render/csv.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/text.hpp"
#include "render/figures.hpp"
#include "render/wording.hpp"

namespace gpusim {

std::string csv_cell(std::string_view text) {
  const std::string shown = printable(text);
  const bool is_formula = trim(shown).find_first_of("=+-@") == 0;
  std::string cell = is_formula ? "'" : "";
  for (const char character : shown) {
    cell.append(character == '"' ? 2 : 1, character);
  }
  return cell.find_first_of(",;\"") == std::string::npos ? cell : '"' + cell + '"';
}

std::string csv_number(double value) {
  return std::isnan(value) ? "" : fmt::format("{}", value);
}

std::string csv_headings(std::span<const MetricDefinition> definitions) {
  std::string cells;
  for (const MetricDefinition& metric : definitions) {
    cells.append(",").append(metric.key);
  }
  return cells;
}

std::string csv_values(const Metrics& metrics) {
  std::string cells;
  for (std::size_t place = 0; place < metrics.values().size(); ++place) {
    const double value = metrics.values()[place];
    const bool is_integer = is_whole(metrics.definitions()[place].unit) && !std::isnan(value);
    cells += "," + (is_integer ? std::to_string(std::llround(value)) : csv_number(value));
  }
  return cells;
}

std::string csv_launch_cells(const KernelInfo& kernel) {
  return fmt::format("{},{}", kernel.number, csv_cell(demangle(kernel.name)));
}

std::string csv_kernel_headings() {
  return "number,kernel,grid,block,complete,occupancy_limit,bottleneck" +
         csv_headings(kernel_metrics());
}

std::string csv_kernel_cells(const KernelResult& result) {
  const auto shape = [](const Dim3& size) {
    return fmt::format("{}x{}x{}", size.x, size.y, size.z);
  };
  return fmt::format(
      "{},{},{},{},{},{}{}", csv_launch_cells(result.kernel), shape(result.kernel.grid),
      shape(result.kernel.block), !is_incomplete(result), csv_cell(result.occupancy.limit),
      csv_cell(result.bottleneck ? result.bottleneck->name : ""), csv_values(result.metrics));
}

std::string csv_config_headings() {
  return ",preset_status,preset,overrides,caches";
}

std::string csv_config_cells(const Config& config, Caches caches) {
  return fmt::format(",{},{},{},{}", preset_status(config), config.preset(),
                     csv_cell(join(overrides_of(config), " ")), name_of(caches));
}

}  // namespace gpusim
