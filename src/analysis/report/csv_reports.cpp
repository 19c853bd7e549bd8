#include <fmt/core.h>

#include <ostream>

#include "gpusim/report.hpp"
#include "render/csv.hpp"
#include "render/figures.hpp"

namespace gpusim {
namespace {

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
    const std::string launch = csv_launch_cells(result.kernel);
    for (const InstructionResult& instruction : result.instructions) {
      write_row(fmt::format("{},{},{},{},{},{}{}", launch, format_pc(instruction.pc),
                            csv_cell(instruction.text), instruction.space,
                            csv_cell(instruction.source_file), instruction.source_line,
                            csv_values(instruction.metrics)));
    }
  }
};

}  // namespace

std::unique_ptr<RunReport> kernel_csv_report(std::ostream& out, const RunDescription& run) {
  return std::make_unique<KernelCsv>(out, run);
}

std::unique_ptr<RunReport> instruction_csv_report(std::ostream& out, const RunDescription& run) {
  return std::make_unique<InstructionCsv>(out, run);
}

}  // namespace gpusim
