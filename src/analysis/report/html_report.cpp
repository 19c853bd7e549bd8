// The data that page/run.js lays out.
#include <fmt/core.h>

#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <ostream>
#include <set>

#include "advice/output.hpp"
#include "base/lists.hpp"
#include "explain/explanation.hpp"
#include "gpusim/report.hpp"
#include "render/figures.hpp"
#include "render/page.hpp"
#include "render/program_screen.hpp"
#include "render/source_lines.hpp"
#include "render/wording.hpp"
#include "report/kernel_panel.hpp"
#include "report/launch_lists.hpp"
#include "report/page/files.hpp"
#include "report/page_cells.hpp"
#include "report/program_panel.hpp"
#include "trace/trace_file.hpp"

namespace gpusim {
namespace {

// The time that a browser takes to open a page grows with its size, and launches that inherit or
// overlap all differ. So once the page has these sizes, further launches get less.
constexpr std::size_t kBytesOfWholePanels = 24 << 20;
constexpr std::size_t kBytesOfFigures = 28 << 20;
/// More room, in which the longest launch of each name gets its whole panel after all.
constexpr std::size_t kBytesForTheLongest = 16 << 20;

PanelDepth depth_at(std::size_t page_bytes) {
  if (page_bytes < kBytesOfWholePanels) {
    return PanelDepth::Whole;
  }
  return page_bytes < kBytesOfFigures ? PanelDepth::Figures : PanelDepth::Words;
}

Json card_of(const Remedy& remedy) {
  return {{"kernel", remedy.kernel.number},
          {"pc", remedy.pc ? format_pc(*remedy.pc) : ""},
          {"headline", advice::headline_of(remedy)},
          {"source", remedy.source_text},
          {"saving", advice::describe_saving(remedy, kPageStyle)},
          {"percent", remedy.percent_saved},
          {"change", remedy.change},
          {"finding", remedy.finding},
          {"simulated", remedy.simulated}};
}

/// The trace's own name, without the folders above it.
std::string title_of(const std::filesystem::path& trace) {
  const std::filesystem::path whole = trace.has_filename() ? trace : trace.parent_path();
  return trace == "-" ? "Standard input" : whole.filename().string();
}

class HtmlReport : public RunReport {
 public:
  HtmlReport(std::ostream& out, const RunDescription& run, HtmlSources sources)
      : out_(out),
        run_(run),
        sources_(std::move(sources)),
        store_(out),
        panels_(sources_, run.config, store_) {}

  void add(const KernelResult& result) override {
    open();
    const std::size_t launch = lists_.names().size();
    const PanelDepth depth = depth_at(store_.bytes());
    const LaunchTotals& totals = lists_.add(result, panels_.add(result, launch, depth));
    count_sampling(result, sampling_);
    if (depth != PanelDepth::Whole && totals.longest_number == result.kernel.number) {
      Held& held = longest_by_name_[result.kernel.name];
      held = {result, launch};
      held.result.blocks = std::vector<BlockSpan>();
    }
  }

  void add_program(const ProgramResult& program) override {
    const LaunchSchedule schedule(program, lists_.names());
    lists_.add_program(program, schedule);
    if (run_.is_of_whole_trace() && is_more_than_a_kernel(program)) {
      program_ = program_panel_of(program, schedule);
    }
  }

  void add_advice(const RunAdvice& advice) override {
    advice_ = {{"remedies", transformed(advice.remedies, card_of)},
               {"remark", advice::closing_remark(advice)}};
  }

  void finish() override {
    open();
    complete_the_longest();
    store_.finish();
    std::vector<Note> notes = notes_of(run_.config);
    append_range(notes, run_.notes);
    Json run = lists_.as_json();
    run.update(
        {{"sampled", sampling_ ? fmt::format("{} {}.", describe(*sampling_), kEstimateLegend) : ""},
         {"notes", note_rows(notes)},
         {"advice", advice_},
         {"missingFiles", panels_.missing_files()},
         {"explainCommand", sources_.explain_command},
         {"program", program_}});
    out_ << page_data("run", dump(run)) << page_closing({picture_page_files(), run_page_files()});
  }

 private:
  struct Held {
    KernelResult result;
    std::size_t launch = 0;
  };

  void open() {
    if (!std::exchange(opened_, true)) {
      out_ << page_opening(title_of(run_.trace),
                           fmt::format("Simulated on {}. Caches {}.", describe(run_.config),
                                       describe(run_.caches, run_.serialized)),
                           {picture_page_files(), run_page_files()});
    }
  }

  /// Advice and the totals lead to the longest launch of a name, and the page opens on the longest
  /// of all. So the longest go first.
  void complete_the_longest() {
    std::multimap<double, const Held*, std::greater<>> by_time;
    for (const auto& [name, held] : longest_by_name_) {
      by_time.emplace(totals_of(held.result).sum_us.value, &held);
    }
    const std::size_t most_bytes = store_.bytes() + kBytesForTheLongest;
    for (const auto& [time, held] : by_time) {
      if (store_.bytes() < most_bytes) {
        lists_.replace_panel(held->launch,
                             panels_.add(held->result, held->launch, PanelDepth::Whole));
      }
    }
  }

  std::ostream& out_;
  const RunDescription& run_;
  HtmlSources sources_;
  PageStore store_;
  KernelPanels panels_;
  LaunchLists lists_;
  /// Only those that have not had a whole panel.
  std::map<std::string, Held> longest_by_name_;
  bool opened_ = false;
  std::optional<SamplingTotals> sampling_;
  Json program_;
  Json advice_;
};

}  // namespace

std::vector<std::filesystem::path> HtmlSources::quoted_files() const {
  std::set<std::string> recorded;
  for (const std::size_t place : kernels) {
    const KernelReader kernel = trace.file().open_kernel(place);
    recorded.insert(kernel.code().source_files.begin(), kernel.code().source_files.end());
  }
  const SourceLines lines(folders);
  auto files =
      transformed(recorded, [&lines](const std::string& name) { return lines.find(name); });
  std::erase(files, std::filesystem::path());
  return files;
}

std::unique_ptr<RunReport> html_report(std::ostream& out, const RunDescription& run,
                                       HtmlSources sources) {
  return std::make_unique<HtmlReport>(out, run, std::move(sources));
}

}  // namespace gpusim
