#include "compare/sides.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/kernel_name.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "render/figures.hpp"

namespace gpusim::what_if {
namespace {

class LaunchPairer {
 public:
  using NameOf = std::string (*)(const std::string&);

  LaunchPairer(const std::vector<KernelInfo>& a, const std::vector<KernelInfo>& b)
      : launches_{a, b} {
    for (std::size_t place = 0; place < a.size(); ++place) {
      pairs_[0].push_back({.a = place});
    }
    for (std::size_t place = 0; place < b.size(); ++place) {
      pairs_[1].push_back({.b = place});
    }
  }

  /// Launches of one name pair in order. If one side has more of them, those of equal shape pair
  /// first, so that an added launch does not shift the others.
  void pair_by_name(NameOf name_of, PairedBy how) {
    const auto name = [&](unsigned side, std::size_t place) {
      return name_of(launches_[side][place].name);
    };
    const auto name_and_shape = [&](unsigned side, std::size_t place) {
      const KernelInfo& kernel = launches_[side][place];
      return fmt::format("{} {} {}", name(side, place), format_shape(kernel.grid),
                         format_shape(kernel.block));
    };
    pair_alike(name, Counts::MustMatch, how);
    pair_alike(name_and_shape, Counts::MayDiffer, how);
    pair_alike(name, Counts::MayDiffer, how);
  }

  /// Finds renamed kernels: equally many launches on each side that follow the same pair, and
  /// whose names the other side lacks.
  void pair_by_position() {
    const Both<std::set<std::string>> names = {base_names(0), base_names(1)};
    const Both<std::vector<std::size_t>> gaps = {gaps_of(0), gaps_of(1)};
    const auto gap = [&](unsigned side, std::size_t place) {
      const bool renamed = !names[1 - side].contains(base_kernel_name(launches_[side][place].name));
      return renamed ? std::to_string(gaps[side][place]) : fmt::format("only on side {}", side);
    };
    pair_alike(gap, Counts::MustMatch, PairedBy::Position);
  }

  std::vector<LaunchPair> finish() {
    std::ranges::copy_if(pairs_[1], std::back_inserter(pairs_[0]), is_unpaired);
    return std::move(pairs_[0]);
  }

 private:
  enum class Counts : std::uint8_t { MustMatch, MayDiffer };

  static bool is_unpaired(const LaunchPair& pair) { return pair.paired_by == PairedBy::Nothing; }

  /// Pairs, in order, the unpaired launches for which `key_of(side, place)` is the same.
  template <typename KeyOf>
  void pair_alike(KeyOf key_of, Counts counts, PairedBy how) {
    std::map<std::string, Both<std::vector<std::size_t>>> alike;
    for (unsigned side = 0; side < 2; ++side) {
      for (std::size_t place = 0; place < launches_[side].size(); ++place) {
        if (is_unpaired(pairs_[side][place])) {
          alike[key_of(side, place)][side].push_back(place);
        }
      }
    }
    for (const auto& [key, places] : alike) {
      const auto& [in_a, in_b] = places;
      if (counts == Counts::MustMatch && in_a.size() != in_b.size()) {
        continue;
      }
      for (std::size_t turn = 0; turn < std::min(in_a.size(), in_b.size()); ++turn) {
        pairs_[0][in_a[turn]] = pairs_[1][in_b[turn]] = {in_a[turn], in_b[turn], how};
      }
    }
  }

  std::set<std::string> base_names(unsigned side) const {
    std::set<std::string> names;
    for (const KernelInfo& kernel : launches_[side]) {
      names.insert(base_kernel_name(kernel.name));
    }
    return names;
  }

  /// For each launch, the place in B that follows the last pair up to it.
  std::vector<std::size_t> gaps_of(unsigned side) const {
    std::size_t gap = 0;
    return transformed(pairs_[side], [&gap](const LaunchPair& pair) {
      return gap = pair.a && pair.b ? *pair.b + 1 : gap;
    });
  }

  Both<std::span<const KernelInfo>> launches_;
  Both<std::vector<LaunchPair>> pairs_;  ///< For each launch, the pair that it is in.
};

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

std::vector<LaunchPair> pair_launches(const std::vector<KernelInfo>& a,
                                      const std::vector<KernelInfo>& b) {
  LaunchPairer pairer(a, b);
  pairer.pair_by_name(demangle, PairedBy::Name);
  pairer.pair_by_name(short_kernel_name, PairedBy::SimilarName);
  pairer.pair_by_name(base_kernel_name, PairedBy::SimilarName);
  pairer.pair_by_position();
  return pairer.finish();
}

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
