#include <fmt/core.h>

#include <ostream>
#include <utility>

#include "base/lists.hpp"
#include "gpusim/report.hpp"
#include "render/csv.hpp"
#include "render/figures.hpp"

namespace gpusim {
namespace {

class CsvReport : public RunReport {
 public:
  using RowMaker = std::vector<std::string> (*)(const KernelResult&);

  CsvReport(std::ostream& out, const RunDescription& run, const std::string& headings,
            RowMaker rows)
      : out_(out),
        rows_(rows),
        unwritten_headings_(headings + csv_config_headings() + "\n"),
        row_end_(csv_config_cells(run.config, run.caches) + "\n") {}

  void add(const KernelResult& result) override {
    for (const std::string& row : rows_(result)) {
      out_ << std::exchange(unwritten_headings_, "") << row << row_end_;
    }
  }

  void finish() override { out_ << unwritten_headings_; }

 private:
  std::ostream& out_;
  RowMaker rows_;
  std::string unwritten_headings_;
  std::string row_end_;
};

std::vector<std::string> instruction_rows(const KernelResult& result) {
  const std::string launch = csv_launch_cells(result.kernel);
  return transformed(result.instructions, [&launch](const InstructionResult& each) {
    return fmt::format("{},{},{},{},{},{}{}", launch, format_pc(each.pc), csv_cell(each.text),
                       each.space, csv_cell(each.source_file), each.source_line,
                       csv_values(each.metrics));
  });
}

}  // namespace

std::unique_ptr<RunReport> kernel_csv_report(std::ostream& out, const RunDescription& run) {
  const auto row = [](const KernelResult& result) { return std::vector{csv_kernel_cells(result)}; };
  return std::make_unique<CsvReport>(out, run, csv_kernel_headings(), row);
}

std::unique_ptr<RunReport> instruction_csv_report(std::ostream& out, const RunDescription& run) {
  const std::string headings =
      "number,kernel,pc,text,space,source_file,source_line" + csv_headings(instruction_metrics());
  return std::make_unique<CsvReport>(out, run, headings, instruction_rows);
}

}  // namespace gpusim
