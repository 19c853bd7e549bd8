#include <fmt/core.h>

#include <algorithm>
#include <ostream>

#include "base/text.hpp"
#include "gpusim/report.hpp"
#include "render/layout.hpp"
#include "render/program_screen.hpp"
#include "render/wording.hpp"
#include "report/kernel_screen.hpp"
#include "report/launch_summary.hpp"

namespace gpusim {
namespace {

/// With more launches than this, a screen for each would bury what matters.
constexpr std::size_t kMostScreens = 4;
constexpr std::size_t kLeastSummaryRows = 20;

class TerminalReport : public RunReport {
 public:
  TerminalReport(std::ostream& out, const RunDescription& run, const TerminalOptions& options)
      : out_(out), run_(run), options_(options) {}

  void add(const KernelResult& result) override {
    if (!longest_) {
      write_header();
    }
    if (!longest_ || result.metrics["cycles"] > longest_->metrics["cycles"]) {
      longest_ = result;
    }
    summary_.add(result);
    if (shows_each_kernel()) {
      out_ << '\n' << kernel_screen(result, options_) << std::flush;
    }
  }

  void add_program(const ProgramResult& program) override {
    if (run_.is_of_whole_trace() && is_more_than_its_kernels(program)) {
      program_screen_ = "\n" + program_screen(program, options_.style);
    }
  }

  void finish() override {
    if (!longest_) {
      write_header();
    } else if (run_.kernels_chosen > 1) {
      write_launches(*longest_);
    }
    out_ << program_screen_;
  }

 private:
  void write_launches(const KernelResult& longest) {
    const Style& style = options_.style;
    if (!shows_each_kernel()) {
      out_ << "\nThe longest launch:\n" << kernel_screen(longest, options_);
    }
    out_ << '\n'
         << style.heading("All launches, by kernel name")
         << summary_.table(std::max(options_.rows, kLeastSummaryRows), style);
    if (!shows_each_kernel()) {
      out_ << '\n'
           << summary_.notes(style)
           << "For one launch's screen, add --kernel NUMBER or --kernel NAME; for all, --each.\n";
    }
  }

  bool shows_each_kernel() const {
    return options_.each_kernel || run_.kernels_chosen <= kMostScreens;
  }

  void write_header() {
    const std::string chosen =
        run_.is_of_whole_trace() ? "" : with_thousands(run_.kernels_chosen) + " of ";
    out_ << labelled("Trace",
                     fmt::format("{} ({}, {}{})",
                                 run_.trace == "-" ? "standard input" : printable(run_.trace),
                                 run_.format, chosen, count_of(run_.kernels_in_trace, "kernel")))
         << labelled("GPU", describe(run_.config)) << labelled("Caches", describe(run_.caches));
    for (const Note& note : run_.notes) {
      out_ << format_note(note, options_.style);
    }
  }

  std::ostream& out_;
  const RunDescription& run_;
  TerminalOptions options_;
  LaunchSummary summary_;
  std::optional<KernelResult> longest_;
  std::string program_screen_;
};

}  // namespace

std::unique_ptr<RunReport> terminal_report(std::ostream& out, const RunDescription& run,
                                           const TerminalOptions& options) {
  return std::make_unique<TerminalReport>(out, run, options);
}

}  // namespace gpusim
