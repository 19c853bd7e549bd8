#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ostream>
#include <utility>

#include "base/kernel_name.hpp"
#include "base/text.hpp"
#include "gpusim/report.hpp"
#include "render/figures.hpp"
#include "render/layout.hpp"
#include "render/margins.hpp"
#include "render/program_estimates.hpp"
#include "render/program_screen.hpp"
#include "render/wording.hpp"
#include "report/kernel_screen.hpp"
#include "report/launch_schedule.hpp"
#include "report/launch_totals.hpp"

namespace gpusim {
namespace {

/// With more launches than this, a screen for each would bury what matters.
constexpr std::size_t kMostScreens = 4;
constexpr std::size_t kLeastSummaryRows = 20;

/// A row for each of the `rows` costliest names, one for the rest, and the total.
FigureTable totals_table(const TotalsByName& by_name, std::size_t rows) {
  const LaunchTotals all = by_name.all();
  FigureTable table({{"Kernel", Table::Align::Shrink},
                     {"Launches"},
                     {"Time"},
                     {"Share"},
                     {"Inherited"},
                     {"DRAM"},
                     {"Longest"},
                     {"Bottleneck", Table::Align::Left}});
  Margins& margins = table.margins;
  const Figure whole = all.microseconds();
  const auto add_row = [&](std::string name, const LaunchTotals& totals, std::string bottleneck) {
    const Figure time = totals.microseconds();
    table.add_row(
        {std::move(name), with_thousands(totals.launches),
         totals.incomplete ? kUnknownTime : margins.amount(time, format_time),
         all.incomplete ? "" : margins.percent(percent_of_time(time, whole)),
         all.inherited_bytes.value > 0 ? margins.amount(totals.inherited_bytes, format_bytes) : "",
         margins.amount(totals.dram_bytes, format_bytes),
         totals.incomplete ? "" : fmt::format("#{}", totals.longest_number),
         std::move(bottleneck)});
  };
  const std::vector<const TotalsByName::Entry*> ranked = by_name.ranked();
  LaunchTotals others;
  for (std::size_t rank = 0; rank < ranked.size(); ++rank) {
    const auto& [name, totals] = *ranked[rank];
    if (rank < rows) {
      add_row(printable(short_kernel_name(name)), totals, totals.bottleneck());
    } else {
      others.add(totals);
    }
  }
  if (others.launches > 0) {
    add_row("(" + count_of(ranked.size() - rows, "other name") + ")", others,
            others.incomplete ? others.bottleneck() : "");
  }
  add_row("Total", all, "");
  return table;
}

/// The notes of many launches, each said once, the gravest first.
class LaunchNotes {
 public:
  void add(const Note& note, std::uint64_t number) {
    constexpr std::size_t kMostOfOneLevel = 5;
    std::vector<Repeated>& known = by_level_[note.level];
    if (const auto same = std::ranges::find(known, note, &Repeated::note); same != known.end()) {
      ++same->repeats;
    } else if (known.size() < kMostOfOneLevel) {
      known.push_back({note, number});
    } else {
      ++left_out_;
    }
  }

  std::string render(const Style& style) const {
    std::string text;
    for (const auto& [level, notes] : by_level_) {
      for (const auto& [note, first, repeats] : notes) {
        const std::string more = repeats > 0 ? " and " + with_thousands(repeats) + " more" : "";
        text += format_note({level, fmt::format("Kernel {}{}: {}", first, more, note.text)}, style);
      }
    }
    if (left_out_ > 0) {
      text += labelled("Note", fmt::format("--each or --json shows the rest: {} on other launches.",
                                           count_of(left_out_, "note")));
    }
    return text;
  }

 private:
  struct Repeated {
    Note note;
    std::uint64_t first_number = 0;
    std::uint64_t repeats = 0;
  };

  std::map<Note::Level, std::vector<Repeated>, std::greater<>> by_level_;
  std::uint64_t left_out_ = 0;
};

class TerminalReport : public RunReport {
 public:
  TerminalReport(std::ostream& out, const RunDescription& run, const TerminalOptions& options)
      : out_(out), run_(run), options_(options) {}

  void add(const KernelResult& result) override {
    if (!longest_) {
      write_header();
    }
    const std::size_t launch = names_.size();
    names_.add(result);
    // An incomplete launch's length is unknown, so it is shown only if all are incomplete.
    const auto length = [](const KernelResult& each) {
      return is_incomplete(each) ? -1 : each.metrics["cycles"];
    };
    if (!longest_ || length(result) > length(longest_->result)) {
      longest_ = {result, launch};
    }
    by_name_.add(result);
    count_sampling(result, sampling_);
    for (const Note& note : result.notes) {
      notes_.add(note, result.kernel.number);
    }
    if (holds_screens()) {
      held_.push_back({result, launch});
    } else if (shows_each_kernel()) {
      out_ << '\n' << kernel_screen(result, options_) << std::flush;
    }
  }

  void add_program(const ProgramResult& program) override {
    const LaunchSchedule schedule(program, names_);
    by_name_.add_spans(schedule, names_);
    for (Screen& screen : held_) {
      screen.overlap = schedule.describe_overlap(screen.launch);
    }
    if (longest_) {
      longest_->overlap = schedule.describe_overlap(longest_->launch);
    }
    if (shows_each_kernel() && !holds_screens()) {
      write_overlaps(schedule);
    }
    if (kernel_time_counted_again(program) > 0 && !misses_work(program)) {
      overlap_footnote_ = fmt::format(
          "Each time is that in which any such launch is under way. They overlap, and add up to "
          "{}.\n",
          marked(kernel_sum_of(program), format_time));
    }
    if (run_.is_of_whole_trace() && is_more_than_a_kernel(program)) {
      program_screen_ = "\n" + program_screen(program, options_.style);
    }
    // The reader need not wait for advice to be simulated.
    write_results();
  }

  void add_advice(const RunAdvice& advice) override {
    write_results();
    const std::string text = advice_as_text(advice, options_.style);
    out_ << (text.empty() ? "" : "\n") << text;
  }

  void finish() override { write_results(); }

 private:
  void write_results() {
    if (std::exchange(results_written_, true)) {
      return;
    }
    for (const Screen& screen : held_) {
      out_ << '\n' << kernel_screen(screen.result, options_, screen.overlap);
    }
    if (!longest_) {
      write_header();
    } else if (run_.kernels_chosen > 1) {
      write_launches(*longest_);
    }
    out_ << program_screen_ << std::flush;
  }

  /// A kernel whose screen is written at the end.
  struct Screen {
    KernelResult result;
    std::size_t launch = 0;
    std::string overlap;
  };

  /// For screens that were written before it was known what their kernels ran beside.
  void write_overlaps(const LaunchSchedule& schedule) {
    std::string heading = "\n" + options_.style.heading("Launches that overlap");
    for (std::size_t launch = 0; launch < names_.size(); ++launch) {
      if (const std::string overlap = schedule.describe_overlap(launch); !overlap.empty()) {
        out_ << std::exchange(heading, "")
             << labelled(fmt::format("#{}", schedule.step(launch).kernel), overlap);
      }
    }
  }

  void write_launches(const Screen& longest) {
    const Style& style = options_.style;
    if (!shows_each_kernel()) {
      const bool all_known = !by_name_.all().incomplete;
      out_ << (all_known                       ? "\nThe longest launch:\n"
               : is_incomplete(longest.result) ? "\nThe first launch:\n"
                                               : "\nThe longest complete launch:\n")
           << kernel_screen(longest.result, options_, longest.overlap);
    }
    out_ << '\n'
         << style.heading("All launches, by kernel name")
         << totals_table(by_name_, std::max(options_.rows, kLeastSummaryRows)).with_margins(style);
    out_ << overlap_footnote_;
    if (sampling_) {
      out_ << '\n' << labelled("Sampled", describe(*sampling_));
    }
    if (!shows_each_kernel()) {
      out_ << '\n' << notes_.render(style) << hint();
    }
  }

  std::string_view hint() const {
    return run_.caches == Caches::Cold
               ? "For one launch's screen, add --kernel NUMBER or --kernel NAME; for all, --each.\n"
               : "For every launch's screen, add --each. --kernel NUMBER or NAME runs some without "
                 "the rest.\n";
  }

  bool shows_each_kernel() const {
    return options_.each_kernel || run_.kernels_chosen <= kMostScreens;
  }

  /// What a kernel ran beside is known only once the program has ended. A few screens wait for
  /// that, but many would take too much memory.
  bool holds_screens() const {
    return run_.caches == Caches::Carried && run_.kernels_chosen <= kMostScreens;
  }

  void write_header() {
    const std::string chosen =
        run_.is_of_whole_trace() ? "" : with_thousands(run_.kernels_chosen) + " of ";
    out_ << labelled("Trace",
                     fmt::format("{} ({}, {}{})",
                                 run_.trace == "-" ? "standard input" : printable(run_.trace),
                                 run_.format, chosen, count_of(run_.kernels_in_trace, "kernel")))
         << labelled("GPU", describe(run_.config))
         << labelled("Caches", describe(run_.caches, run_.serialized));
    out_ << (run_.sampled ? labelled("Sampled", kEstimateLegend) : "");
    for (const Note& note : notes_of(run_.config)) {
      out_ << format_note(note, options_.style);
    }
    for (const Note& note : run_.notes) {
      out_ << format_note(note, options_.style);
    }
  }

  std::ostream& out_;
  const RunDescription& run_;
  TerminalOptions options_;
  TotalsByName by_name_;
  std::optional<SamplingTotals> sampling_;
  LaunchNotes notes_;
  LaunchNames names_;
  std::optional<Screen> longest_;
  std::vector<Screen> held_;
  std::string overlap_footnote_;
  std::string program_screen_;
  bool results_written_ = false;
};

}  // namespace

std::unique_ptr<RunReport> terminal_report(std::ostream& out, const RunDescription& run,
                                           const TerminalOptions& options) {
  return std::make_unique<TerminalReport>(out, run, options);
}

}  // namespace gpusim
