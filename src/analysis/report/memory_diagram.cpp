#include "report/memory_diagram.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "base/lists.hpp"
#include "render/figures.hpp"
#include "render/wording.hpp"
#include "report/level_traffic.hpp"
#include "report/page_cells.hpp"
#include "rules/sectors.hpp"
#include "sites/waste.hpp"

namespace gpusim {
namespace {

class MemoryDiagram {
 public:
  explicit MemoryDiagram(const KernelResult& result) : result_(result) {
    // The page lists every interval, so it needs no footnote.
    Margins margins;
    levels_ = traffic_by_level(result, margins);
  }

  Json draw() const {
    Json in_sm = Json::array({l1(), shared(), constant()});
    if (figure("tma.copies").value > 0) {
      in_sm.push_back(tma());
    }
    return {{"warps", kept({use("use.issue", "issue"), use("use.register_banks", "banks")})},
            {"inSm", in_sm},
            {"below", Json::array({l2(), dram()})}};
  }

 private:
  /// An empty line stands for one that does not apply.
  using Lines = std::vector<std::string>;

  static Json kept(Lines lines) {
    std::erase(lines, "");
    return lines;
  }

  static std::string amount(const Figure& figure, const FigureFormat& format,
                            std::string_view what) {
    return figure.value > 0 ? fmt::format("{} {}", marked(figure, format), what) : "";
  }

  static Lines traffic_of(const LevelTraffic& level) {
    return {amount(level.read, format_bytes, "read"),
            amount(level.written, format_bytes, "written"),
            level.is_used() && level.bandwidth ? marked(*level.bandwidth, format_bandwidth) : ""};
  }

  static std::string remark_on(const LevelTraffic& level) {
    return level.remark_figure.empty() ? ""
                                       : fmt::format("{} {}", level.remark_figure, level.remark);
  }

  Figure figure(std::string_view key) const { return figure_of(result_.metrics, key); }

  std::string bytes(std::string_view key, std::string_view what) const {
    return amount(figure(key), format_bytes, what);
  }

  /// An incomplete kernel has no time, and so no rates.
  std::string use(std::string_view key, std::string_view what) const {
    return is_incomplete(result_) || figure(key).value == 0
               ? ""
               : fmt::format("{} at {} of peak", what, marked(figure(key), format_percent));
  }

  /// The link's use is the largest of `use_keys`.
  Json part(std::string_view name, Lines traffic, std::initializer_list<std::string_view> use_keys,
            Lines facts) const {
    Figure busiest;
    for (const std::string_view key : use_keys) {
      busiest = figure(key).value > busiest.value ? figure(key) : busiest;
    }
    return Json::array({name, kept(std::move(facts)), kept(std::move(traffic)),
                        is_incomplete(result_) ? Json() : percent_cell(busiest)});
  }

  Json l1() const {
    return part(levels_.l1.name, traffic_of(levels_.l1), {"use.l1_tags", "use.texture"},
                {remark_on(levels_.l1),
                 amount(figure("texture.sectors") * kSectorBytes, format_bytes, "of textures"),
                 use("use.texture", "their units")});
  }

  Json shared() const {
    const Waste waste = waste_in(result_, "shared");
    const Figure wavefronts = figure("shared.load.wavefronts") + figure("shared.store.wavefronts") +
                              figure("shared.atomic.wavefronts") + figure("shared.copy.wavefronts");
    return part(
        "Shared",
        {amount(wavefronts, format_count, "wavefronts"), bytes("wgmma.operand.bytes", "for wgmma")},
        {"use.data_path"},
        {waste.taken > 0 ? format_percent(waste.percent()) + " lost to conflicts" : "",
         bytes("cluster.bytes", "between SMs"), use("use.sm_network", "their network")});
  }

  Json constant() const {
    return part("Constant", {amount(figure("constant.wavefronts"), format_count, "wavefronts")},
                {"use.constant"},
                {amount(figure("constant.misses"), format_count, "lines missed")});
  }

  Json tma() const {
    Lines facts = traffic_of(levels_.tma);
    append_range(facts,
                 {bytes("tma.reduce.bytes", "written by reduction"), remark_on(levels_.tma)});
    return part(levels_.tma.name, {amount(figure("tma.copies"), format_count, "copies")},
                {"use.tma"}, facts);
  }

  /// Says why the SMs receive more than the L2 is asked for, if they do.
  std::string describe_merging() const {
    const Figure merged = figure("merged.load.sectors") * kSectorBytes;
    return merged.value > 0
               ? fmt::format(
                     "the SMs receive {}: {} more, as loads of several SMs merge into one "
                     "read",
                     marked(levels_.l2.read + merged, format_bytes), marked(merged, format_bytes))
               : "";
  }

  Json l2() const {
    const std::string crossed = bytes("l2.link.bytes", "between partitions");
    return part(levels_.l2.name, traffic_of(levels_.l2),
                {"use.crossbar_replies", "use.crossbar_requests", "use.cluster_ports"},
                {remark_on(levels_.l2), use("use.l2", "slices"), crossed,
                 use("use.l2_link", "their link"), describe_merging()});
  }

  Json dram() const {
    return part(levels_.dram.name, traffic_of(levels_.dram), {"use.dram"},
                {remark_on(levels_.dram)});
  }

  const KernelResult& result_;
  TrafficByLevel levels_;
};

}  // namespace

Json memory_diagram_of(const KernelResult& result) {
  return MemoryDiagram(result).draw();
}

}  // namespace gpusim
