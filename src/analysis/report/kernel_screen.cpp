#include "report/kernel_screen.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/kernel_name.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "render/figures.hpp"
#include "render/layout.hpp"
#include "render/wording.hpp"
#include "rules/sectors.hpp"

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
  // Work on the tensor cores lowers the clock.
  const std::string clock =
      metrics["use.tensor"] > 0 ? " at " + format_count(metrics["clock_mhz"]) + " MHz" : "";
  return fmt::format("{}: {} cycles{}, of which {} are launch overhead",
                     format_time(metrics["time_us"]), format_count(metrics["cycles"]), clock,
                     format_count(metrics["cycles"] - metrics["active_cycles"]));
}

std::string describe_work(const Metrics& metrics, bool has_time) {
  return fmt::format(
      "{}, {}with {:.1f} lanes active on average",
      count_of(static_cast<std::uint64_t>(metrics["instructions"]), "warp instruction"),
      has_time ? fmt::format("{:.1f} a cycle, ", metrics["instructions_per_cycle"]) : "",
      metrics["lanes_per_instruction"]);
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
  left.resize(height);
  right.resize(height);
  std::string text =
      options.style.strong(pad("Use of peak", kLeftWidth) + "Where the warps' time went") + "\n";
  for (std::size_t row = 0; row < height; ++row) {
    text += (right[row].empty() ? left[row] : pad(left[row], kLeftWidth) + right[row]) + "\n";
  }
  return height == 0 ? "" : text;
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

std::string share_of(double part, double whole) {
  return whole > 0 ? format_percent(100 * part / whole) : "";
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

std::string sectors_per_request(const Metrics& metrics) {
  if (metrics["sectors"] == 0) {
    return "";
  }
  return fmt::format("{:.1f} ({:.1f})", metrics["sectors_per_request"],
                     metrics["ideal_sectors"] / metrics["requests"]);
}

std::string conflict_degree(const Metrics& metrics) {
  if (metrics["wavefronts"] == 0) {
    return "";
  }
  const double degree = metrics["conflict_degree"];
  return degree <= 1 ? "none" : fmt::format("{:.3g}-way", degree);
}

/// The requests to each memory space, with their coalescing or bank conflicts.
Table access_table(const Metrics& metrics) {
  Table table({{"Access", Left},
               {"Requests"},
               {"Took"},
               {"", Left},
               {"Per request"},
               {"At best"},
               {"L1 hits"}});
  for (const AccessKind& kind : kAccessKinds) {
    const auto metric = [&](std::string_view stem, std::string_view unit = "") {
      return metrics[fmt::format("{}.{}{}", kind.prefix, stem, unit)];
    };
    const double requests = metric("requests");
    if (requests == 0) {
      continue;
    }
    const double taken = metric(kind.unit);
    std::string label(kind.prefix);
    std::replace(label.begin(), label.end(), '.', ' ');
    table.add_row({
        label,
        format_count(requests),
        format_count(taken),
        std::string(kind.unit),
        fmt::format("{:.1f}", taken / requests),
        kind.has_ideal ? fmt::format("{:.1f}", metric("ideal_", kind.unit) / requests) : "",
        kind.has_hits ? share_of(metric("l1_hit_sectors"), taken) : "",
    });
  }
  return table;
}

/// The bytes through L1, the TMA, L2 and DRAM, and the hit rates.
Table level_table(const Metrics& metrics, bool has_time) {
  Table table({{"Level", Left}, {"Read"}, {"Written"}, {"Bandwidth"}, {"", Left}});
  const auto add = [&](std::string level, double read, double written, const std::string& hits,
                       std::string_view what_hit) {
    table.add_row({std::move(level), format_bytes(read), format_bytes(written),
                   has_time ? format_bandwidth(read + written, metrics["time_us"]) : "",
                   hits.empty() ? "" : fmt::format("{:>4} {}", hits, what_hit)});
  };
  const double l1_read =
      metrics["global.load.sectors"] + metrics["local.load.sectors"] + metrics["texture.sectors"];
  const double l1_hits = metrics["global.load.l1_hit_sectors"] +
                         metrics["local.load.l1_hit_sectors"] + metrics["texture.l1_hit_sectors"];
  const double l1_written = metrics["global.store.sectors"] + metrics["local.store.sectors"] +
                            metrics["global.atomic.sectors"];
  const double tma_read = metrics["tma.load.bytes"];
  const double tma_written = metrics["tma.store.bytes"] + metrics["tma.reduce.bytes"];
  if (l1_read + l1_written > 0) {
    add("L1", l1_read * kSectorBytes, l1_written * kSectorBytes, share_of(l1_hits, l1_read),
        "of reads hit");
  }
  if (tma_read + tma_written > 0) {
    const double copied = metrics["tma.multicast.bytes"];
    add("TMA", tma_read, tma_written, copied > 0 ? format_bytes(copied) : "", "more by multicast");
  }
  if (table.empty() && metrics["tma.prefetch.bytes"] == 0) {
    return table;
  }
  add("L2", metrics["l2.read.sectors"] * kSectorBytes,
      (metrics["l2.write.sectors"] + metrics["l2.atomic.sectors"]) * kSectorBytes,
      share_of(metrics["l2.read.hit_sectors"], metrics["l2.read.sectors"]), "of reads hit");
  add("DRAM", metrics["dram.read.bytes"], metrics["dram.write.bytes"],
      metrics["dram.accesses"] > 0 ? format_percent(metrics["dram.row_hit_rate"]) : "",
      "of accesses found their row open");
  return table;
}

/// The instructions that cost the warps most time or, if that is unknown, that access most.
Table instruction_table(const KernelResult& result, std::size_t rows) {
  Table table({{"Cost"},
               {"PC"},
               {"Instruction", Shrink},
               {"Source", Left},
               {"Executed"},
               {"Sectors (best)"},
               {"Conflict"}});
  const auto cost = [](const Metrics& metrics) { return metrics["warp_cycles"]; };
  const auto weight = [&cost, has_time = !is_incomplete(result)](const Metrics& metrics) {
    return has_time ? cost(metrics) : metrics["sectors"] + metrics["wavefronts"];
  };
  for (const InstructionResult* instruction : heaviest(result.instructions, rows, weight)) {
    const Metrics& metrics = instruction->metrics;
    table.add_row({share_of(cost(metrics), cost(result.metrics)), format_pc(instruction->pc),
                   brief_text(*instruction), source_of(*instruction),
                   format_count(metrics["instructions"]), sectors_per_request(metrics),
                   conflict_degree(metrics)});
  }
  return table;
}

/// The allocations with the most traffic.
Table allocation_table(const KernelResult& result, std::size_t rows) {
  Table table(
      {{"Allocation", Shrink}, {"Size"}, {"Read"}, {"Written"}, {"From DRAM"}, {"To DRAM"}});
  const auto traffic = [](const Metrics& metrics) {
    return metrics["read.sectors"] + metrics["write.sectors"];
  };
  for (const AllocationResult* allocation : heaviest(result.allocations, rows, traffic)) {
    const Metrics& metrics = allocation->metrics;
    table.add_row({allocation->name.empty() ? fmt::format("{:#x}", allocation->address)
                                            : printable(allocation->name),
                   format_bytes(static_cast<double>(allocation->bytes)),
                   format_bytes(metrics["read.sectors"] * kSectorBytes),
                   format_bytes(metrics["write.sectors"] * kSectorBytes),
                   format_bytes(metrics["dram.read.bytes"]),
                   format_bytes(metrics["dram.write.bytes"])});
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

std::string describe_occupancy(const KernelResult& result) {
  const Occupancy& occupancy = result.occupancy;
  const std::string achieved =
      is_incomplete(result) ? ""
                            : format_percent(result.metrics["occupancy.achieved"]) + " achieved, ";
  return fmt::format("{}{} possible: {} ({} of {} warps) an SM, limited by {}", achieved,
                     format_percent(result.metrics["occupancy.theoretical"]),
                     count_of(occupancy.blocks_per_sm, "block"), occupancy.warps_per_sm,
                     occupancy.max_warps_per_sm, occupancy.limit);
}

std::string describe_inheritance(const Metrics& metrics) {
  std::vector<std::string> parts;
  if (const double read = metrics["l2.inherited.read_bytes"]; read > 0) {
    parts.push_back(format_bytes(read) + " that it read was already in the L2");
  }
  if (const double dirty = metrics["l2.inherited.write_back_bytes"]; dirty > 0) {
    parts.push_back(format_bytes(dirty) + " of its DRAM writes is dirty data that others left" +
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
  screen += labelled("Time", has_time ? describe_time(result.metrics) : kWhyTimeIsUnknown);
  screen += verdict(result, style);
  for (const std::string& sentence : describe_waste(result)) {
    screen += labelled("Wasted", sentence);
  }
  screen += overlap.empty() || !has_time ? "" : labelled("Overlap", overlap);
  const std::string inheritance = describe_inheritance(result.metrics);
  screen += inheritance.empty() ? "" : labelled("Inherited", inheritance);
  screen += labelled("Launch", describe_launch(result.kernel));
  screen += labelled("Occupancy", describe_occupancy(result));
  screen += labelled("Work", describe_work(result.metrics, has_time));
  if (const double bytes = result.metrics["cluster.bytes"]; bytes > 0) {
    screen += labelled("Clusters", format_bytes(bytes) + " moved between the SMs' shared memories");
  }
  screen += notes;
  for (const std::string& section : {
           access_table(result.metrics).render(style),
           level_table(result.metrics, has_time).render(style),
           has_time ? shares_side_by_side(result, options) : "",
           instruction_table(result, options.rows).render(style),
           allocation_table(result, options.rows).render(style),
       }) {
    screen += section.empty() ? "" : "\n" + section;
  }
  return screen;
}

}  // namespace gpusim
