#include "report/level_traffic.hpp"

#include "render/figures.hpp"
#include "render/wording.hpp"
#include "rules/sectors.hpp"

namespace gpusim {

TrafficByLevel traffic_by_level(const KernelResult& result, Margins& margins) {
  const auto figure = [&result](std::string_view key) { return figure_of(result.metrics, key); };
  const auto level = [&](std::string_view name, const Figure& read, const Figure& written,
                         std::string remark_figure, std::string_view remark) {
    LevelTraffic traffic{name, read, written, std::nullopt, std::move(remark_figure), remark};
    if (!is_incomplete(result)) {
      traffic.bandwidth = bandwidth_of(read + written, figure("time_us"));
    }
    return traffic;
  };
  const auto cache = [&](std::string_view name, const Figure& read, const Figure& hits,
                         const Figure& written) {
    return level(name, read * kSectorBytes, written * kSectorBytes,
                 read.value > 0 ? margins.percent(percent_of(hits, read)) : "", "of reads hit");
  };
  const Figure copied = figure("tma.multicast.bytes");
  return {
      .l1 = cache(
          "L1",
          figure("global.load.sectors") + figure("local.load.sectors") + figure("texture.sectors"),
          figure("global.load.l1_hit_sectors") + figure("local.load.l1_hit_sectors") +
              figure("texture.l1_hit_sectors"),
          figure("global.store.sectors") + figure("local.store.sectors") +
              figure("global.atomic.sectors")),
      .tma = level(
          "TMA", figure("tma.load.bytes"), figure("tma.store.bytes") + figure("tma.reduce.bytes"),
          copied.value > 0 ? margins.amount(copied, format_bytes) : "", "more by multicast"),
      .l2 = cache("L2", figure("l2.read.sectors"), figure("l2.read.hit_sectors"),
                  figure("l2.write.sectors") + figure("l2.atomic.sectors")),
      .dram = level(
          "DRAM", figure("dram.read.bytes"), figure("dram.write.bytes"),
          figure("dram.accesses").value > 0 ? margins.percent(figure("dram.row_hit_rate")) : "",
          "of accesses found their row open")};
}

}  // namespace gpusim
