#include "capture/silent_paths.hpp"

#include <set>

namespace gpusim::capture {
namespace {

/// The first copies and products that can be reached from `start` before any record.
std::set<std::uint32_t> first_silent_work(const SlicedCode& code, const std::vector<Site>& sites,
                                          std::uint32_t start) {
  std::set<std::uint32_t> work;
  std::set<std::uint32_t> seen;
  for (std::vector<std::uint32_t> pending{start}; !pending.empty();) {
    const std::uint32_t place = pending.back();
    pending.pop_back();
    if (place >= sites.size() || !seen.insert(place).second) {
      continue;
    }
    const Flow& flow = code.listing.flow[place];
    if (code.dataflow[place].is_silent_work()) {
      work.insert(place);
    } else if (!sites[place].is_watched || flow.conditional) {
      for (const Edge& edge : flow.edges) {
        if (edge.kind != Edge::Kind::Return) {
          pending.push_back(edge.kind == Edge::Kind::Call ? place + 1 : edge.target);
        }
      }
    }
  }
  return work;
}

}  // namespace

bool decides_silent_work(const SlicedCode& code, const std::vector<Site>& sites,
                         std::uint32_t branch) {
  std::set<std::set<std::uint32_t>> outcomes;
  for (const Edge& edge : code.listing.flow[branch].edges) {
    if (edge.kind == Edge::Kind::Jump) {
      outcomes.insert(first_silent_work(code, sites, edge.target));
    }
  }
  return outcomes.size() > 1;
}

}  // namespace gpusim::capture
