#pragma once

#include <functional>
#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

#include "gpusim/simulate.hpp"
#include "render/style.hpp"

namespace gpusim {

/// What is known of a run before its first result.
struct RunDescription {
  std::string trace;  ///< As the user named it.
  std::string format;
  std::vector<Note> notes;
  std::size_t kernels_in_trace = 0;
  std::size_t kernels_chosen = 0;
  Config config;
  Caches caches = Caches::Cold;

  /// If not, the question is about the chosen kernels, and the whole program's time is not shown.
  bool is_of_whole_trace() const { return kernels_chosen == kernels_in_trace; }
};

/// One form of a run's results. It writes each kernel as it comes and keeps little, so that memory
/// does not grow with the number of launches. Nothing is written before the first kernel.
class RunReport {
 public:
  RunReport() = default;
  RunReport(const RunReport&) = delete;
  RunReport& operator=(const RunReport&) = delete;
  virtual ~RunReport() = default;

  virtual void add(const KernelResult& result) = 0;
  /// After the last kernel.
  virtual void add_program(const ProgramResult& /*program*/) {}
  virtual void finish() {}
};

struct TerminalOptions {
  Style style;
  std::size_t rows = 6;      ///< Of each ranked list: resources, stalls, instructions, allocations.
  bool each_kernel = false;  ///< A screen for every launch, however many there are.
};

/// What the HTML report reads besides the results.
struct HtmlSources {
  Trace trace;
  std::vector<std::size_t> kernels;            ///< The place in the trace of each result to come.
  std::vector<std::filesystem::path> folders;  ///< Where the kernels' source code may be.

  /// The source files that the report may quote.
  std::vector<std::filesystem::path> quoted_files() const;
};

// The stream and the description must outlive the report.
std::unique_ptr<RunReport> terminal_report(std::ostream& out, const RunDescription& run,
                                           const TerminalOptions& options);
std::unique_ptr<RunReport> json_report(std::ostream& out, const RunDescription& run);
std::unique_ptr<RunReport> kernel_csv_report(std::ostream& out, const RunDescription& run);
std::unique_ptr<RunReport> instruction_csv_report(std::ostream& out, const RunDescription& run);
/// The results need their timelines. It keeps a line for each launch until the end.
std::unique_ptr<RunReport> html_report(std::ostream& out, const RunDescription& run,
                                       HtmlSources sources);
/// A Chrome trace. The results need their timelines and blocks, of which it keeps a bounded amount
/// until the program comes; `warn` hears if that leaves some out.
std::unique_ptr<RunReport> timeline_report(std::ostream& out, const RunDescription& run,
                                           std::function<void(const std::string&)> warn);

}  // namespace gpusim
