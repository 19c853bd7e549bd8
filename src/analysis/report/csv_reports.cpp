#include <fmt/core.h>

#include <ostream>
#include <utility>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "gpusim/report.hpp"
#include "render/csv.hpp"
#include "render/figures.hpp"
#include "render/program_time.hpp"
#include "render/wording.hpp"
#include "report/launch_names.hpp"
#include "report/step_estimates.hpp"

namespace gpusim {
namespace {

/// The cells of a row before its config, and those after it that only a sampled run has.
struct CsvRow {
  std::string figures;
  std::string intervals;
};

class CsvReport : public RunReport {
 public:
  using RowMaker = std::vector<CsvRow> (*)(const KernelResult&);

  CsvReport(std::ostream& out, const RunDescription& run, const CsvRow& headings, RowMaker rows)
      : out_(out),
        rows_(rows),
        is_sampled_(run.sampled),
        unwritten_headings_(line_of(headings, csv_config_headings())),
        config_cells_(csv_config_cells(run.config, run.caches)) {}

  void add(const KernelResult& result) override {
    for (const CsvRow& row : rows_(result)) {
      out_ << std::exchange(unwritten_headings_, "") << line_of(row, config_cells_);
    }
  }

  void finish() override { out_ << unwritten_headings_; }

 private:
  std::string line_of(const CsvRow& row, const std::string& config) const {
    return row.figures + config + (is_sampled_ ? row.intervals : "") + "\n";
  }

  std::ostream& out_;
  RowMaker rows_;
  bool is_sampled_;
  std::string unwritten_headings_;
  std::string config_cells_;
};

/// A step's start is known only once the program has ended, so every row is written then.
class StepCsvReport : public RunReport {
 public:
  StepCsvReport(std::ostream& out, const RunDescription& run) : out_(out), run_(run) {}

  void add(const KernelResult& result) override {
    names_.add(result);
    estimates_.add(result);
  }

  void add_program(const ProgramResult& program) override {
    out_ << "activity,number,kernel,engine,stream,priority,graph,programmatic,pageable,bytes,"
            "start_us,time_us,launch_us,beside_kernels_us,beside_copies_us,kernels_beside,"
            "dram_read_bytes,dram_write_bytes,complete"
         << csv_config_headings() << (run_.sampled ? interval_headings() : "") << '\n';
    const std::string config = csv_config_cells(run_.config, run_.caches);
    const std::vector<Overlap> overlaps = overlaps_of(program);
    const auto estimates =
        run_.sampled ? estimates_.of(program, overlaps) : std::vector<StepEstimates::Intervals>();
    std::size_t launches = 0;
    for (std::size_t place = 0; place < program.steps.size(); ++place) {
      const ProgramStep& step = program.steps[place];
      const bool is_kernel = step.activity == Activity::Kernel;
      const std::string name = is_kernel ? demangle(names_.recorded(launches++)) : "";
      out_ << cells_of(step, name, overlaps[place], !misses_work(program)) << config
           << (run_.sampled ? interval_cells(estimates[place]) : "") << '\n';
    }
  }

 private:
  static std::string interval_headings() {
    std::string cells;
    for (const StepEstimates::Member& member : StepEstimates::kMembers) {
      cells += csv_interval_headings(member.key);
    }
    return cells;
  }

  static std::string interval_cells(const StepEstimates::Intervals& intervals) {
    std::string cells;
    for (std::size_t place = 0; place < intervals.size(); ++place) {
      cells += csv_interval(intervals[place], StepEstimates::kMembers.at(place).unit);
    }
    return cells;
  }

  /// A step `is_placed` if it is known when it ran, and so what beside.
  static std::string cells_of(const ProgramStep& step, const std::string& name,
                              const Overlap& overlap, bool is_placed) {
    const std::string beside =
        fmt::format("{},{},{}", overlap.with_kernels_us, overlap.with_copies_us, overlap.kernels);
    return fmt::format(
        "{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}", name_of(step.activity), step.kernel,
        csv_cell(name), name_of(step.engine), step.stream, step.priority, step.graph,
        step.programmatic, step.pageable, step.bytes, is_placed ? csv_number(step.start_us) : "",
        step.complete ? csv_number(step.time_us) : "", step.launch_us, is_placed ? beside : ",,",
        step.dram_read_bytes, step.dram_write_bytes, step.complete);
  }

  std::ostream& out_;
  const RunDescription& run_;
  LaunchNames names_;
  StepEstimates estimates_;
};

std::vector<CsvRow> kernel_rows(const KernelResult& result) {
  return {{csv_kernel_cells(result), csv_sampling_cells(result)}};
}

std::vector<CsvRow> instruction_rows(const KernelResult& result) {
  const std::string launch = csv_launch_cells(result.kernel);
  return transformed(result.instructions, [&launch](const InstructionResult& each) {
    return CsvRow{fmt::format("{},{},{},{},{},{}{}", launch, format_pc(each.pc),
                              csv_cell(each.text), each.space, csv_cell(each.source_file),
                              each.source_line, csv_values(each.metrics)),
                  csv_intervals(instruction_metrics(), each.metrics)};
  });
}

}  // namespace

std::unique_ptr<RunReport> kernel_csv_report(std::ostream& out, const RunDescription& run) {
  const CsvRow headings{csv_kernel_headings(), csv_sampling_headings()};
  return std::make_unique<CsvReport>(out, run, headings, kernel_rows);
}

std::unique_ptr<RunReport> instruction_csv_report(std::ostream& out, const RunDescription& run) {
  const CsvRow headings{
      "number,kernel,pc,text,space,source_file,source_line" + csv_headings(instruction_metrics()),
      csv_interval_headings(instruction_metrics())};
  return std::make_unique<CsvReport>(out, run, headings, instruction_rows);
}

std::unique_ptr<RunReport> step_csv_report(std::ostream& out, const RunDescription& run) {
  return std::make_unique<StepCsvReport>(out, run);
}

}  // namespace gpusim
