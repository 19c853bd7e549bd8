#include "report/kernel_screen.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/kernel_name.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "render/energy_text.hpp"
#include "render/figures.hpp"
#include "render/layout.hpp"
#include "render/margins.hpp"
#include "render/wording.hpp"
#include "report/instruction_figures.hpp"
#include "report/level_traffic.hpp"
#include "report/link_traffic.hpp"
#include "rules/sectors.hpp"
#include "sites/waste.hpp"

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

std::string one_decimal(double value) {
  return fmt::format("{:.1f}", value);
}

std::string describe_time(const Metrics& metrics, const Style& style) {
  // Work on the tensor cores lowers the clock.
  const std::string clock =
      metrics["use.tensor"] > 0
          ? " at " + marked(figure_of(metrics, "clock_mhz"), format_count) + " MHz"
          : "";
  return fmt::format("{}: {} cycles{}, of which {} are launch overhead",
                     with_margin(figure_of(metrics, "time_us"), format_time, style),
                     marked(figure_of(metrics, "cycles"), format_count), clock,
                     format_count(metrics["cycles"] - metrics["active_cycles"]));
}

std::string describe_work(const Metrics& metrics, bool has_time, const Style& style) {
  const Figure rate = figure_of(metrics, "instructions_per_cycle");
  return fmt::format(
      "{}, {}with {} lanes active on average",
      count_of(static_cast<std::uint64_t>(metrics["instructions"]), "warp instruction"),
      has_time ? with_margin(rate, one_decimal, style) + " a cycle, " : "",
      with_margin(figure_of(metrics, "lanes_per_instruction"), one_decimal, style));
}

std::string verdict(const KernelResult& result, const Style& style) {
  if (!result.bottleneck || is_incomplete(result)) {
    return labelled("Bottleneck", "no verdict, since the trace misses some of this kernel's work");
  }
  const std::string name = result.bottleneck->name;
  std::string lines = labelled("Bottleneck", name + ". " + explain_bottleneck(result));
  return lines.replace(0, kLabelWidth + name.size(),
                       style.strong(lines.substr(0, kLabelWidth + name.size())));
}

/// A line for each of the largest shares, all of one width.
std::vector<std::string> share_lines(const std::vector<Share>& shares, const Metrics& metrics,
                                     const TerminalOptions& options, std::size_t width,
                                     Margins& margins) {
  constexpr std::size_t kBarWidth = 10;
  const bool has_estimates = !metrics.intervals().empty();
  const std::size_t figure_width = has_estimates ? 5 : 4;
  const std::size_t label_width = width - kBarWidth - figure_width - 2;
  std::vector<std::string> lines;
  for (const Share& share : shares) {
    if (share.percent > 0 && lines.size() < options.rows) {
      const Figure percent{share.percent,
                           has_estimates ? metrics.interval(share.key) : std::nullopt};
      lines.push_back(fmt::format("{:>{}} {} {}", margins.percent(percent), figure_width,
                                  options.style.bar(share.percent, kBarWidth),
                                  fit(share.label, label_width)));
    }
  }
  return lines;
}

std::string shares_side_by_side(const KernelResult& result, const TerminalOptions& options) {
  constexpr std::size_t kLeftWidth = 46;
  Margins margins;
  std::vector<std::string> left =
      share_lines(result.resources, result.metrics, options, kLeftWidth - 2, margins);
  std::vector<std::string> right =
      share_lines(result.stalls, result.metrics, options, kScreenWidth - kLeftWidth, margins);
  const std::size_t height = std::max(left.size(), right.size());
  left.resize(height);
  right.resize(height);
  std::string text =
      options.style.strong(pad("Use of peak", kLeftWidth) + "Where the warps' time went") + "\n";
  for (std::size_t row = 0; row < height; ++row) {
    text += (right[row].empty() ? left[row] : pad(left[row], kLeftWidth) + right[row]) + "\n";
  }
  return height == 0 ? "" : text + margins.footnote(options.style);
}

using enum Table::Align;

/// A kind of access. Its metrics are "<prefix>.requests", "<prefix>.<unit>" and so on.
struct AccessKind {
  std::string_view prefix;
  std::string_view unit;
  bool has_ideal = false;
  bool has_hits = false;
};

constexpr std::array kAccessKinds = std::to_array<AccessKind>({
    {"global.load", "sectors", true, true},
    {"global.store", "sectors", true},
    {"global.atomic", "sectors"},
    {"local.load", "sectors", false, true},
    {"local.store", "sectors"},
    {"shared.load", "wavefronts", true},
    {"shared.store", "wavefronts", true},
    {"shared.atomic", "wavefronts"},
    {"constant", "wavefronts"},
    {"texture", "sectors", false, true},
});

std::string share_of(const Figure& part, const Figure& whole, Margins& margins) {
  return whole.value > 0 ? margins.percent(percent_of(part, whole)) : "";
}

/// The `rows` items with the largest weights above 0. Ties keep their order.
template <typename Item, typename Weigh>
std::vector<const Item*> heaviest(const std::vector<Item>& items, std::size_t rows, Weigh weigh) {
  std::vector<std::pair<double, const Item*>> ranked;
  for (const Item& item : items) {
    if (const double weight = weigh(item.metrics); weight > 0) {
      ranked.emplace_back(-weight, &item);
    }
  }
  std::sort(ranked.begin(), ranked.end());
  ranked.resize(std::min(rows, ranked.size()));
  return transformed(ranked, [](const auto& entry) { return entry.second; });
}

/// Drops the descriptor operand, which newer GPUs have in every global access and which adds noise.
std::string brief_text(const InstructionResult& instruction) {
  std::string text = printable(instruction.text);
  const std::size_t start = text.find("desc[");
  const std::size_t end = text.find("][", start);
  return end == std::string::npos ? text : text.erase(start, end + 1 - start);
}

/// The requests to each memory space, with their coalescing or bank conflicts.
FigureTable access_table(const Metrics& metrics) {
  FigureTable table({{"Access", Left},
                     {"Requests"},
                     {"Took"},
                     {"", Left},
                     {"Per request"},
                     {"At best"},
                     {"L1 hits"}});
  Margins& margins = table.margins;
  for (const AccessKind& kind : kAccessKinds) {
    const auto metric = [&](std::string_view stem, std::string_view unit = "") {
      return figure_of(metrics, fmt::format("{}.{}{}", kind.prefix, stem, unit));
    };
    const Figure requests = metric("requests");
    if (requests.value == 0) {
      continue;
    }
    const Figure taken = metric(kind.unit);
    std::string label(kind.prefix);
    std::replace(label.begin(), label.end(), '.', ' ');
    table.add_row({
        label,
        margins.amount(requests, format_count),
        margins.amount(taken, format_count),
        std::string(kind.unit),
        margins.amount(taken / requests, one_decimal),
        kind.has_ideal ? margins.amount(metric("ideal_", kind.unit) / requests, one_decimal) : "",
        kind.has_hits ? share_of(metric("l1_hit_sectors"), taken, margins) : "",
    });
  }
  return table;
}

/// The bytes through L1, the TMA, L2 and DRAM, and the hit rates.
FigureTable level_table(const KernelResult& result) {
  FigureTable table({{"Level", Left}, {"Read"}, {"Written"}, {"Bandwidth"}, {"", Left}});
  Margins& margins = table.margins;
  const TrafficByLevel traffic = traffic_by_level(result, margins);
  const auto add = [&](const LevelTraffic& level) {
    table.add_row({std::string(level.name), margins.amount(level.read, format_bytes),
                   margins.amount(level.written, format_bytes),
                   level.bandwidth ? margins.amount(*level.bandwidth, format_bandwidth) : "",
                   level.remark_figure.empty()
                       ? ""
                       : fmt::format("{:>4} {}", level.remark_figure, level.remark)});
  };
  for (const LevelTraffic& level : {traffic.l1, traffic.tma}) {
    if (level.is_used()) {
      add(level);
    }
  }
  if (table.empty() && result.metrics["tma.prefetch.bytes"] == 0) {
    // With no rows, the remarks' margins would make a footnote to nothing.
    margins = {};
    return table;
  }
  add(traffic.l2);
  add(traffic.dram);
  return table;
}

/// The instructions that cost the warps most time or, if that is unknown, that access most.
FigureTable instruction_table(const KernelResult& result, std::size_t rows) {
  FigureTable table({{"Cost"},
                     {"PC"},
                     {"Instruction", Shrink},
                     {"Source", Left},
                     {"Executed"},
                     {"Sectors (best)"},
                     {"Conflict"}});
  const auto weight = [has_time = !is_incomplete(result)](const Metrics& metrics) {
    return has_time ? metrics["warp_cycles"] : metrics["sectors"] + metrics["wavefronts"];
  };
  for (const InstructionResult* instruction : heaviest(result.instructions, rows, weight)) {
    const Metrics& metrics = instruction->metrics;
    const std::optional<Figure> cost = percent_of_warp_time(*instruction, result);
    table.add_row({cost ? table.margins.percent(*cost) : "", format_pc(instruction->pc),
                   brief_text(*instruction), source_of(*instruction),
                   table.margins.amount(figure_of(metrics, "instructions"), format_count),
                   sectors_per_request(*instruction), conflict_degree(*instruction)});
  }
  return table;
}

/// The allocations with the most traffic.
FigureTable allocation_table(const KernelResult& result, std::size_t rows) {
  FigureTable table(
      {{"Allocation", Shrink}, {"Size"}, {"Read"}, {"Written"}, {"From DRAM"}, {"To DRAM"}});
  const auto traffic = [](const Metrics& metrics) {
    return metrics["read.sectors"] + metrics["write.sectors"];
  };
  for (const AllocationResult* allocation : heaviest(result.allocations, rows, traffic)) {
    const auto bytes = [&](std::string_view key, double bytes_each) {
      return table.margins.amount(figure_of(allocation->metrics, key) * bytes_each, format_bytes);
    };
    table.add_row({allocation->name.empty() ? fmt::format("{:#x}", allocation->address)
                                            : printable(allocation->name),
                   format_bytes(static_cast<double>(allocation->bytes)),
                   bytes("read.sectors", kSectorBytes), bytes("write.sectors", kSectorBytes),
                   bytes("dram.read.bytes", 1), bytes("dram.write.bytes", 1)});
  }
  return table;
}

}  // namespace

std::string describe_launch(const KernelInfo& kernel) {
  std::string text = shape_of(kernel.grid, "block") + " of " + shape_of(kernel.block, "thread");
  if (kernel.cluster != Dim3{}) {
    text += " in clusters of " + format_shape(kernel.cluster);
  }
  if (kernel.registers_per_thread > 0) {
    text += fmt::format(", {} a thread", count_of(kernel.registers_per_thread, "register"));
  }
  if (kernel.shared_bytes > 0) {
    text += fmt::format(", {} shared a block", format_bytes(kernel.shared_bytes));
  }
  return text;
}

std::string explain_bottleneck(const KernelResult& result) {
  std::string text = result.bottleneck.value_or(Bottleneck{}).explanation;
  if (!result.metrics.interval("active_cycles")) {
    return text;
  }
  // Its percentages are shares of the estimated time.
  for (std::size_t end = text.find('%'); end != std::string::npos; end = text.find('%', end + 2)) {
    text.insert(text.find_last_not_of("0123456789.", end - 1) + 1, "~");
  }
  return text;
}

std::string describe_occupancy(const KernelResult& result) {
  const Occupancy& occupancy = result.occupancy;
  const Figure percent = figure_of(result.metrics, "occupancy.achieved");
  const auto in_tenths = [](double value) { return format_metric(MetricUnit::Percent, value); };
  const std::string figure =
      percent.is_estimate() ? with_range(percent, in_tenths) : format_percent(percent.value);
  const std::string achieved = is_incomplete(result) ? "" : figure + " achieved, ";
  return fmt::format("{}{} possible: {} ({} of {} warps) an SM, limited by {}", achieved,
                     format_percent(result.metrics["occupancy.theoretical"]),
                     count_of(occupancy.blocks_per_sm, "block"), occupancy.warps_per_sm,
                     occupancy.max_warps_per_sm, occupancy.limit);
}

std::string describe_inheritance(const Metrics& metrics, const Style& style) {
  std::vector<std::string> parts;
  if (const Figure read = figure_of(metrics, "l2.inherited.read_bytes"); read.value > 0) {
    parts.push_back(with_margin(read, format_bytes, style) + " that it read was already in the L2");
  }
  if (const Figure dirty = figure_of(metrics, "l2.inherited.write_back_bytes"); dirty.value > 0) {
    parts.push_back(with_margin(dirty, format_bytes, style) +
                    " of its DRAM writes is dirty data that others left" +
                    (parts.empty() ? " in the L2" : ""));
  }
  return join(parts, "; ");
}

std::string kernel_screen(const KernelResult& result, const TerminalOptions& options,
                          const std::string& overlap) {
  const Style& style = options.style;
  std::string alarms;
  std::string notes;
  for (const Note& note : result.notes) {
    (note.level == Note::Level::Incomplete ? alarms : notes) += format_note(note, style);
  }
  std::string screen = style.heading(title(result.kernel)) + alarms;
  const bool has_time = !is_incomplete(result);
  screen += labelled("Time", has_time ? describe_time(result.metrics, style) : kWhyTimeIsUnknown);
  screen += result.sampling ? labelled("Sampled", describe(*result.sampling, result.kernel)) : "";
  screen += verdict(result, style);
  for (const std::string& sentence : describe_waste(result)) {
    screen += labelled("Wasted", sentence);
  }
  screen += overlap.empty() || !has_time ? "" : labelled("Overlap", overlap);
  const std::string inheritance = describe_inheritance(result.metrics, style);
  screen += inheritance.empty() ? "" : labelled("Inherited", inheritance);
  screen += labelled("Launch", describe_launch(result.kernel));
  screen += labelled("Occupancy", describe_occupancy(result));
  screen += labelled("Work", describe_work(result.metrics, has_time, style));
  const std::string roofline = describe_roofline(result.metrics);
  screen += roofline.empty() ? "" : labelled("Roofline", roofline);
  screen += has_time ? labelled("Energy", describe_energy(result.metrics, style)) : "";
  if (const Figure bytes = figure_of(result.metrics, "cluster.bytes"); bytes.value > 0) {
    screen += labelled("Clusters", with_margin(bytes, format_bytes, style) +
                                       " moved between the SMs' shared memories");
  }
  const std::string crossed = describe_link_traffic(result, style);
  screen += crossed.empty() ? "" : labelled("Links", crossed);
  screen += notes;
  for (const std::string& section : {
           access_table(result.metrics).with_margins(style),
           level_table(result).with_margins(style),
           link_traffic_table(result, style),
           has_time ? shares_side_by_side(result, options) : "",
           instruction_table(result, options.rows).with_margins(style),
           allocation_table(result, options.rows).with_margins(style),
       }) {
    screen += section.empty() ? "" : "\n" + section;
  }
  return screen;
}

}  // namespace gpusim
