#include "report/csv.hpp"

#include <fmt/core.h>

#include <cmath>
#include <ostream>

#include "base/text.hpp"
#include "render/figures.hpp"
#include "report/run_report.hpp"
#include "report/wording.hpp"

namespace gpusim {
namespace {

std::string launch_cells(const KernelInfo& kernel) {
  return fmt::format("{},{}", kernel.number, csv_cell(demangle(kernel.name)));
}

class CsvReport : public RunReport {
 public:
  CsvReport(std::ostream& out, const RunDescription& run, const std::string& headings)
      : out_(out),
        pending_(headings + csv_config_headings() + "\n"),
        row_end_(csv_config_cells(run.config, run.caches) + "\n") {}

  void finish() override { out_ << pending_; }

 protected:
  void write_row(const std::string& cells) {
    out_ << pending_ << cells << row_end_;
    pending_.clear();
  }

 private:
  std::ostream& out_;
  std::string pending_;  ///< The headings, until the first row.
  std::string row_end_;
};

class KernelCsv : public CsvReport {
 public:
  KernelCsv(std::ostream& out, const RunDescription& run)
      : CsvReport(out, run, csv_kernel_headings()) {}

  void add(const KernelResult& result) override { write_row(csv_kernel_cells(result)); }
};

class InstructionCsv : public CsvReport {
 public:
  InstructionCsv(std::ostream& out, const RunDescription& run)
      : CsvReport(out, run,
                  "number,kernel,pc,text,space,source_file,source_line" +
                      csv_headings(instruction_metrics())) {}

  void add(const KernelResult& result) override {
    const std::string launch = launch_cells(result.kernel);
    for (const InstructionResult& instruction : result.instructions) {
      write_row(fmt::format("{},{},{},{},{},{}{}", launch, format_pc(instruction.pc),
                            csv_cell(instruction.text), instruction.space,
                            csv_cell(instruction.source_file), instruction.source_line,
                            csv_values(instruction.metrics)));
    }
  }
};

}  // namespace

std::string csv_cell(std::string_view text) {
  const std::string shown = printable(text);
  const bool is_formula = trim(shown).find_first_of("=+-@") == 0;
  std::string cell = is_formula ? "'" : "";
  for (const char character : shown) {
    cell.append(character == '"' ? 2 : 1, character);
  }
  return cell.find_first_of(",;\"") == std::string::npos ? cell : '"' + cell + '"';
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
    cells += is_whole(metrics.definitions()[place].unit) ? fmt::format(",{}", std::llround(value))
                                                         : fmt::format(",{}", value);
  }
  return cells;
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
      "{},{},{},{},{},{}{}", launch_cells(result.kernel), shape(result.kernel.grid),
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

std::unique_ptr<RunReport> kernel_csv_report(std::ostream& out, const RunDescription& run) {
  return std::make_unique<KernelCsv>(out, run);
}

std::unique_ptr<RunReport> instruction_csv_report(std::ostream& out, const RunDescription& run) {
  return std::make_unique<InstructionCsv>(out, run);
}

}  // namespace gpusim
