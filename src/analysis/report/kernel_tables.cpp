#include "report/kernel_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "render/figures.hpp"
#include "render/wording.hpp"
#include "rules/sectors.hpp"

namespace gpusim {
namespace {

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
  std::vector<const Item*> chosen;
  for (std::size_t rank = 0; rank < std::min(rows, ranked.size()); ++rank) {
    chosen.push_back(ranked[rank].second);
  }
  return chosen;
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

}  // namespace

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

Table level_table(const Metrics& metrics) {
  Table table({{"Level", Left}, {"Read"}, {"Written"}, {"Bandwidth"}, {"", Left}});
  const auto add = [&](std::string level, double read, double written, const std::string& hits,
                       std::string_view what_hit) {
    table.add_row({std::move(level), format_bytes(read), format_bytes(written),
                   format_bandwidth(read + written, metrics["time_us"]),
                   hits.empty() ? "" : fmt::format("{:>4} {}", hits, what_hit)});
  };
  const double l1_read =
      metrics["global.load.sectors"] + metrics["local.load.sectors"] + metrics["texture.sectors"];
  const double l1_hits = metrics["global.load.l1_hit_sectors"] +
                         metrics["local.load.l1_hit_sectors"] + metrics["texture.l1_hit_sectors"];
  const double l1_written = metrics["global.store.sectors"] + metrics["local.store.sectors"] +
                            metrics["global.atomic.sectors"];
  if (l1_read + l1_written == 0) {
    return table;
  }
  add("L1", l1_read * kSectorBytes, l1_written * kSectorBytes, share_of(l1_hits, l1_read),
      "of reads hit");
  add("L2", metrics["l2.read.sectors"] * kSectorBytes,
      (metrics["l2.write.sectors"] + metrics["l2.atomic.sectors"]) * kSectorBytes,
      share_of(metrics["l2.read.hit_sectors"], metrics["l2.read.sectors"]), "of reads hit");
  add("DRAM", metrics["dram.read.bytes"], metrics["dram.write.bytes"],
      metrics["dram.accesses"] > 0 ? format_percent(metrics["dram.row_hit_rate"]) : "",
      "of accesses found their row open");
  return table;
}

Table instruction_table(const KernelResult& result, std::size_t rows) {
  Table table({{"Cost"},
               {"PC"},
               {"Instruction", Shrink},
               {"Source", Left},
               {"Executed"},
               {"Sectors (best)"},
               {"Conflict"}});
  const auto cost = [](const Metrics& metrics) { return metrics["warp_cycles"]; };
  for (const InstructionResult* instruction : heaviest(result.instructions, rows, cost)) {
    const Metrics& metrics = instruction->metrics;
    table.add_row({share_of(cost(metrics), cost(result.metrics)), format_pc(instruction->pc),
                   brief_text(*instruction), source_of(*instruction),
                   format_count(metrics["instructions"]), sectors_per_request(metrics),
                   conflict_degree(metrics)});
  }
  return table;
}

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

}  // namespace gpusim
