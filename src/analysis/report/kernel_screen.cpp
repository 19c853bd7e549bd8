#include "report/kernel_screen.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/kernel_name.hpp"
#include "base/text.hpp"
#include "render/figures.hpp"
#include "render/layout.hpp"
#include "render/wording.hpp"
#include "report/kernel_tables.hpp"
#include "report/waste.hpp"

namespace gpusim {
namespace {

std::string title(const KernelInfo& kernel) {
  constexpr std::size_t kLongestWhole = 76;
  const std::string whole = printable(demangle(kernel.name));
  return fmt::format(
      "Kernel {}: {}", kernel.number,
      width_of(whole) <= kLongestWhole ? whole : printable(short_kernel_name(kernel.name)));
}

std::string shape_of(const Dim3& shape, std::string_view noun) {
  return fmt::format("{} {}{}", format_shape(shape), noun, shape.volume() == 1 ? "" : "s");
}

std::string describe_time(const Metrics& metrics) {
  return fmt::format("{}: {} cycles, of which {} are launch overhead",
                     format_time(metrics["time_us"]), format_count(metrics["cycles"]),
                     format_count(metrics["cycles"] - metrics["active_cycles"]));
}

std::string describe_work(const Metrics& metrics) {
  return fmt::format(
      "{}, {:.1f} a cycle, with {:.1f} lanes active on average",
      count_of(static_cast<std::uint64_t>(metrics["instructions"]), "warp instruction"),
      metrics["instructions_per_cycle"], metrics["lanes_per_instruction"]);
}

std::string verdict(const KernelResult& result, const Style& style) {
  if (!result.bottleneck || is_incomplete(result)) {
    return labelled("Bottleneck", "no verdict, since the trace misses some of this kernel's work");
  }
  const std::string name = result.bottleneck->name;
  std::string lines = labelled("Bottleneck", name + ". " + result.bottleneck->explanation);
  return lines.replace(0, kLabelWidth + name.size(),
                       style.strong(lines.substr(0, kLabelWidth + name.size())));
}

/// A line for each of the largest shares, all of one width.
std::vector<std::string> share_lines(const std::vector<Share>& shares,
                                     const TerminalOptions& options, std::size_t width) {
  constexpr std::size_t kBarWidth = 10;
  constexpr std::size_t kFigureWidth = 4;
  const std::size_t label_width = width - kBarWidth - kFigureWidth - 2;
  std::vector<std::string> lines;
  for (const Share& share : shares) {
    if (share.percent > 0 && lines.size() < options.rows) {
      lines.push_back(fmt::format("{:>{}} {} {}", format_percent(share.percent), kFigureWidth,
                                  options.style.bar(share.percent, kBarWidth),
                                  fit(share.label, label_width)));
    }
  }
  return lines;
}

std::string shares_side_by_side(const KernelResult& result, const TerminalOptions& options) {
  constexpr std::size_t kLeftWidth = 46;
  std::vector<std::string> left = share_lines(result.resources, options, kLeftWidth - 2);
  std::vector<std::string> right = share_lines(result.stalls, options, kScreenWidth - kLeftWidth);
  const std::size_t height = std::max(left.size(), right.size());
  if (height == 0) {
    return "";
  }
  left.resize(height);
  right.resize(height);
  std::string text =
      options.style.strong(pad("Use of peak", kLeftWidth) + "Where the warps' time went") + "\n";
  for (std::size_t row = 0; row < height; ++row) {
    text += (right[row].empty() ? left[row] : pad(left[row], kLeftWidth) + right[row]) + "\n";
  }
  return text;
}

}  // namespace

std::string describe_launch(const KernelInfo& kernel) {
  std::string text = shape_of(kernel.grid, "block") + " of " + shape_of(kernel.block, "thread");
  if (kernel.registers_per_thread > 0) {
    text += fmt::format(", {} a thread", count_of(kernel.registers_per_thread, "register"));
  }
  if (kernel.shared_bytes > 0) {
    text += fmt::format(", {} shared a block", format_bytes(kernel.shared_bytes));
  }
  return text;
}

std::string describe_occupancy(const KernelResult& result) {
  const Occupancy& occupancy = result.occupancy;
  return fmt::format("{} achieved, {} possible: {} ({} of {} warps) an SM, limited by {}",
                     format_percent(result.metrics["occupancy.achieved"]),
                     format_percent(result.metrics["occupancy.theoretical"]),
                     count_of(occupancy.blocks_per_sm, "block"), occupancy.warps_per_sm,
                     occupancy.max_warps_per_sm, occupancy.limit);
}

std::string kernel_screen(const KernelResult& result, const TerminalOptions& options) {
  const Style& style = options.style;
  std::string alarms;
  std::string notes;
  for (const Note& note : result.notes) {
    (note.level == Note::Level::Incomplete ? alarms : notes) += format_note(note, style);
  }
  std::string screen = style.heading(title(result.kernel)) + alarms;
  screen += labelled("Time", describe_time(result.metrics));
  screen += verdict(result, style);
  for (const std::string& sentence : describe_waste(result)) {
    screen += labelled("Wasted", sentence);
  }
  screen += labelled("Launch", describe_launch(result.kernel));
  screen += labelled("Occupancy", describe_occupancy(result));
  screen += labelled("Work", describe_work(result.metrics));
  screen += notes;
  for (const std::string& section : {
           access_table(result.metrics).render(style),
           level_table(result.metrics).render(style),
           shares_side_by_side(result, options),
           instruction_table(result, options.rows).render(style),
           allocation_table(result, options.rows).render(style),
       }) {
    screen += section.empty() ? "" : "\n" + section;
  }
  return screen;
}

}  // namespace gpusim
