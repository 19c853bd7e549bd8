// The TLBs. The driver does not report its page size, so the entries' reach is given in the base's
// pages. No probe outgrows the larger two, whose sizes stay estimates.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "calibrate/draft.hpp"
#include "config/key.hpp"

namespace gpusim {
namespace {

using Series = std::map<double, double>;

/// The first setting at which a series has made most of its rise from `floor` to its last value.
double end_of_rise(const Series& series, double floor) {
  constexpr double kMostOfIt = 0.75;
  const double threshold = floor + kMostOfIt * (series.rbegin()->second - floor);
  const auto has_risen = [&](const auto& point) { return point.second >= threshold; };
  return std::find_if(series.begin(), std::prev(series.end()), has_risen)->first;
}

/// A chase over more regions than there are entries misses once for each entry that it crosses.
void measure_sm_tlb(Draft& draft) {
  const auto by_regions = [&] {
    Series series = draft.rows().series("translation.latency", "stride_mib=64", "regions");
    if (series.rbegin()->second < series.begin()->second + 2) {
      throw InputError("its probe did not reach the limit");
    }
    return series;
  };
  const auto hit = [&] { return by_regions().begin()->second; };
  draft.measure("tlb.l1.entries", [&] {
    const Series series = by_regions();
    return std::prev(series.find(end_of_rise(series, hit())))->first;
  });
  const auto beyond_reach = [&] {
    return draft.rows().series("translation.latency", "regions=256", "stride_mib");
  };
  draft.measure("tlb.l1.pages",
                [&] { return end_of_rise(beyond_reach(), hit()) * kMiB / draft["tlb.page_size"]; });
  draft.measure("tlb.l2.latency", [&] { return beyond_reach().rbegin()->second - hit(); });
  draft.measure("tlb.l2.lookups", [&] {
    const Series rates =
        draft.rows().series("translation.cached_read_by_group", "group=gpc", "span_mib");
    return to_decimals(rates.rbegin()->second, 1);
  });
}

void measure_outer_tlbs(Draft& draft) {
  const auto first_touch = [&](std::string_view by) {
    return draft.rows().series("translation.first_touch", fmt::format("by={}", by), "stride_mib");
  };
  const auto pages = [&](std::string_view by) {
    return end_of_rise(first_touch(by), 0) * kMiB / draft["tlb.page_size"];
  };
  const auto miss = [&](std::string_view by) { return first_touch(by).rbegin()->second; };
  draft.measure("tlb.l2.pages", [&] { return pages("gpc"); });
  draft.measure("tlb.l3.pages", [&] { return pages("gpu"); });
  draft.measure("tlb.l3.latency", [&] { return to_decimals(miss("gpc"), -1); });
  draft.measure("tlb.walk_latency", [&] { return to_decimals(miss("gpu") - miss("gpc"), -1); });
  draft.measure("tlb.walkers",
                [&] { return draft["tlb.walk_latency"] / draft.row("translation.walk_interval"); });
}

}  // namespace

void derive_translation_values(Draft& draft) {
  measure_sm_tlb(draft);
  measure_outer_tlbs(draft);
}

}  // namespace gpusim
