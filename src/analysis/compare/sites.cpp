#include "compare/sites.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "render/wording.hpp"

namespace gpusim::what_if {
namespace {

Site site_of(const InstructionResult& instruction, double microseconds_per_warp_cycle) {
  const Metrics& metrics = instruction.metrics;
  return {.opcode = opcode_of(instruction),
          .source_file = instruction.source_file,
          .source_line = instruction.source_line,
          .pc = instruction.pc,
          .time_us = metrics["warp_cycles"] * microseconds_per_warp_cycle,
          .instructions = metrics["instructions"],
          .sectors = metrics["sectors"],
          .wavefronts = metrics["wavefronts"],
          .l2_sectors = metrics["l2.read.sectors"] + metrics["l2.write.sectors"] +
                        metrics["l2.atomic.sectors"],
          .dram_bytes = metrics["dram.load.bytes"]};
}

Site as_one(const std::vector<Site>& sites) {
  Site whole = sites.front();
  for (std::size_t place = 1; place < sites.size(); ++place) {
    whole.add_figures(sites[place]);
  }
  whole.places = sites.size();
  return whole;
}

/// Moves the sites that are on the same line in both from the lists to `pairs`.
void pair_by_line(std::vector<Site>& a, std::vector<Site>& b, std::vector<SitePair>& pairs) {
  std::vector<Site> left;
  for (const Site& site : a) {
    const auto twin = std::ranges::find(b, site.source_line, &Site::source_line);
    if (site.source_line == 0 || twin == b.end()) {
      left.push_back(site);
    } else {
      pairs.push_back({site, *twin});
      b.erase(twin);
    }
  }
  a = std::move(left);
}

void pair_one_opcode(std::vector<Site> a, std::vector<Site> b, std::vector<SitePair>& pairs) {
  if (a.size() != b.size()) {
    pair_by_line(a, b, pairs);
  }
  if (a.size() != b.size() && !a.empty() && !b.empty()) {
    pairs.push_back({as_one(a), as_one(b)});
    return;
  }
  for (std::size_t place = 0; place < std::max(a.size(), b.size()); ++place) {
    pairs.push_back({a.empty() ? std::nullopt : std::optional(a[place]),
                     b.empty() ? std::nullopt : std::optional(b[place])});
  }
}

}  // namespace

void Site::add_figures(const Site& more) {
  time_us += more.time_us;
  instructions += more.instructions;
  sectors += more.sectors;
  wavefronts += more.wavefronts;
  l2_sectors += more.l2_sectors;
  dram_bytes += more.dram_bytes;
}

double running_time_us(const Metrics& metrics) {
  const double cycles = metrics["cycles"];
  return cycles > 0 ? metrics["time_us"] * metrics["active_cycles"] / cycles : 0;
}

void Sites::add(const KernelResult& result) {
  const double warp_cycles = result.metrics["warp_cycles"];
  const double scale = warp_cycles > 0 ? running_time_us(result.metrics) / warp_cycles : 0;
  for (const InstructionResult& instruction : result.instructions) {
    const Site site = site_of(instruction, scale);
    const auto [entry, is_new] = sites_.try_emplace(
        {site.source_file, site.source_line, site.source_line == 0 ? site.pc : 0, site.opcode},
        site);
    if (!is_new) {
      entry->second.add_figures(site);
    }
  }
}

std::vector<Site> Sites::list() const {
  std::vector<Site> list;
  list.reserve(sites_.size());
  for (const auto& [place, site] : sites_) {
    list.push_back(site);
  }
  return list;
}

std::vector<SitePair> pair_sites(const std::vector<Site>& a, const std::vector<Site>& b) {
  std::map<std::string, std::array<std::vector<Site>, 2>> by_opcode;
  for (const Site& site : a) {
    by_opcode[site.opcode][0].push_back(site);
  }
  for (const Site& site : b) {
    by_opcode[site.opcode][1].push_back(site);
  }
  std::vector<SitePair> pairs;
  for (const auto& [opcode, sites] : by_opcode) {
    pair_one_opcode(sites[0], sites[1], pairs);
  }
  std::ranges::stable_sort(pairs, std::greater(),
                           [](const SitePair& pair) { return std::abs(pair.change_us()); });
  return pairs;
}

}  // namespace gpusim::what_if
