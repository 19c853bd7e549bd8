#include "report/launch_summary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/kernel_name.hpp"
#include "base/text.hpp"
#include "render/figures.hpp"
#include "render/layout.hpp"
#include "render/wording.hpp"

namespace gpusim {

void LaunchSummary::Totals::add(const Totals& more) {
  launches += more.launches;
  microseconds += more.microseconds;
  dram_bytes += more.dram_bytes;
  incomplete = incomplete || more.incomplete;
  if (more.longest_microseconds > longest_microseconds) {
    longest_microseconds = more.longest_microseconds;
    longest_number = more.longest_number;
  }
  for (const auto& [name, time] : more.time_by_bottleneck) {
    time_by_bottleneck[name] += time;
  }
}

std::string LaunchSummary::Totals::bottleneck() const {
  if (incomplete || time_by_bottleneck.empty()) {
    return "INCOMPLETE";
  }
  return std::ranges::max_element(time_by_bottleneck, {}, [](auto& entry) { return entry.second; })
      ->first;
}

void LaunchSummary::add(const KernelResult& result) {
  const double time = result.metrics["time_us"];
  Totals launch{
      .launches = 1,
      .longest_number = result.kernel.number,
      .longest_microseconds = time,
      .microseconds = time,
      .dram_bytes = result.metrics["dram.read.bytes"] + result.metrics["dram.write.bytes"],
      .incomplete = is_incomplete(result),
  };
  if (result.bottleneck) {
    launch.time_by_bottleneck[result.bottleneck->name] = time;
  }
  by_name_[result.kernel.name].add(launch);
  for (const Note& note : result.notes) {
    remember(note, result.kernel.number);
  }
}

void LaunchSummary::remember(const Note& note, std::uint64_t number) {
  constexpr int kMostOfOneLevel = 5;
  int of_its_level = 0;
  for (Repeated& known : notes_) {
    if (known.note == note) {
      ++known.launches;
      return;
    }
    of_its_level += known.note.level == note.level ? 1 : 0;
  }
  if (of_its_level < kMostOfOneLevel) {
    notes_.push_back({note, number, 1});
  } else {
    ++notes_left_out_;
  }
}

std::string LaunchSummary::table(std::size_t rows, const Style& style) const {
  std::vector<std::pair<std::string, Totals>> ranked(by_name_.begin(), by_name_.end());
  std::stable_sort(ranked.begin(), ranked.end(), [](const auto& left, const auto& right) {
    return left.second.microseconds > right.second.microseconds;
  });
  Totals all;
  Totals others;
  for (std::size_t rank = 0; rank < ranked.size(); ++rank) {
    all.add(ranked[rank].second);
    others.add(rank < rows ? Totals{} : ranked[rank].second);
  }

  Table table({{"Kernel", Table::Align::Shrink},
               {"Launches"},
               {"Time"},
               {"Share"},
               {"DRAM"},
               {"Longest"},
               {"Bottleneck", Table::Align::Left}});
  const auto add_row = [&](std::string name, const Totals& totals, std::string bottleneck) {
    table.add_row(
        {std::move(name), with_thousands(totals.launches), format_time(totals.microseconds),
         format_percent(all.microseconds > 0 ? 100 * (totals.microseconds / all.microseconds) : 0),
         format_bytes(totals.dram_bytes), fmt::format("#{}", totals.longest_number),
         std::move(bottleneck)});
  };
  for (std::size_t rank = 0; rank < std::min(rows, ranked.size()); ++rank) {
    const auto& [name, totals] = ranked[rank];
    add_row(printable(short_kernel_name(name)), totals, totals.bottleneck());
  }
  if (others.launches > 0) {
    add_row("(" + count_of(ranked.size() - rows, "other name") + ")", others,
            others.incomplete ? others.bottleneck() : "");
  }
  add_row("Total", all, "");
  return table.render(style);
}

std::string LaunchSummary::notes(const Style& style) const {
  std::string text;
  for (const auto level :
       {Note::Level::Incomplete, Note::Level::Warning, Note::Level::Assumption}) {
    for (const Repeated& known : notes_) {
      if (known.note.level == level) {
        const std::string others =
            known.launches > 1 ? fmt::format(" and {} more", with_thousands(known.launches - 1))
                               : "";
        text += format_note(
            {level, fmt::format("Kernel {}{}: {}", known.first_number, others, known.note.text)},
            style);
      }
    }
  }
  if (notes_left_out_ > 0) {
    text += labelled("Note", fmt::format("--each or --json shows the rest: {} on other launches.",
                                         count_of(notes_left_out_, "note")));
  }
  return text;
}

}  // namespace gpusim
