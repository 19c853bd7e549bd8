#include "compare/sides.hpp"

#include <algorithm>
#include <map>

namespace gpusim::what_if {
namespace {

CodeSite as_one(const std::vector<CodeSite>& sites) {
  CodeSite whole = sites.front();
  for (std::size_t place = 1; place < sites.size(); ++place) {
    whole.add(sites[place]);
  }
  whole.places = sites.size();
  return whole;
}

/// Moves the sites that are on the same line in both from the lists to `pairs`.
void pair_by_line(std::vector<CodeSite>& a, std::vector<CodeSite>& b,
                  std::vector<SitePair>& pairs) {
  std::vector<CodeSite> left;
  for (const CodeSite& site : a) {
    const auto twin = std::ranges::find(b, site.source_line, &CodeSite::source_line);
    if (site.source_line == 0 || twin == b.end()) {
      left.push_back(site);
    } else {
      pairs.push_back({site, *twin});
      b.erase(twin);
    }
  }
  a = std::move(left);
}

void pair_one_opcode(std::vector<CodeSite> a, std::vector<CodeSite> b,
                     std::vector<SitePair>& pairs) {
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

std::vector<SitePair> pair_sites(const std::vector<CodeSite>& a, const std::vector<CodeSite>& b) {
  std::map<std::string, Both<std::vector<CodeSite>>> by_opcode;
  for (const CodeSite& site : a) {
    by_opcode[site.opcode][0].push_back(site);
  }
  for (const CodeSite& site : b) {
    by_opcode[site.opcode][1].push_back(site);
  }
  std::vector<SitePair> pairs;
  for (const auto& [opcode, sites] : by_opcode) {
    pair_one_opcode(sites[0], sites[1], pairs);
  }
  sort_by_change(pairs);
  return pairs;
}

}  // namespace gpusim::what_if
